"""Volumes and cameras that override the scene's values, as in Unity and Unreal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mathutils import Vector

from ..errors import PostFXError
from ..pipeline import Bool, Choice, Color, Effect, Float, Param, Values
from ..pipeline.effect import Layer, Stack
from ..pipeline.params import Number
from . import animation
from .fields.base import check_keys, field_of
from .values import declared_effect

MIX = Float("mix", 1.0, "How much of the effect shows", limits=(0, 1))


def overridable(effect: Effect) -> dict[str, Param]:
    plain = (p for p in effect.params if isinstance(p, Number | Color | Bool | Choice))
    return {param.name: param for param in (MIX, *plain)}


def holder(item: Any, param: Param) -> Any:
    """The property group that has this setting."""
    return item if param is MIX else item.params


def overridden(owner: Any, item: Any) -> list[Param]:
    """The settings that `item`, one of the owner's, overrides."""
    params = overridable(declared_effect(item)).values()
    return [param for param in params if f"{item.uid}/{param.name}" in owner.postfx.overridden]


def set_overrides(owner: Any, target: Any, values: Mapping[str, Any]) -> Any:
    params = overridable(declared_effect(target))
    check_keys(dict(values), list(params))
    parsed = {n: field_of(params[n]).parse(params[n], v, Path()) for n, v in values.items()}
    settings = owner.postfx
    item = next((item for item in settings.effects if item.uid == target.uid), None)
    if item is None:
        item = settings.effects.add()
        item.type, item.name, item.uid = target.type, target.name, target.uid
    for name, value in parsed.items():
        field_of(params[name]).write(holder(item, params[name]), params[name], value)
        if f"{item.uid}/{name}" not in settings.overridden:
            settings.overridden.add().name = f"{item.uid}/{name}"
    return item


def remove_override(owner: Any, key: str) -> None:
    settings = owner.postfx
    settings.overridden.remove(settings.overridden.find(key))
    uid = key.partition("/")[0]
    if not any(other.name.startswith(f"{uid}/") for other in settings.overridden):
        uids = [item.uid for item in settings.effects]
        index = uids.index(uid)
        settings.effects.remove(index)
        animation.close_gap(owner, index, len(uids))


def find_volumes(scene: Any) -> list[Any]:
    return [owner for owner in scene.original.objects if owner.postfx.shape != "none"]


def blend(
    stack: Stack, volumes: Iterable[Any], camera: Any, position: Vector, depsgraph: Any = None
) -> Stack:
    """`stack` as seen from `position`: volumes by rising priority, then the camera's own values."""
    owners = [volume.evaluated_get(depsgraph) if depsgraph else volume for volume in volumes]
    owners.sort(key=lambda volume: (volume.postfx.priority, volume.name))
    weighted = [(volume, _presence(volume, position)) for volume in owners]
    if camera is not None and camera.postfx.shape == "none":
        weighted.append((camera, 1.0))
    layers = {layer.uid: layer for layer in stack.layers}
    for owner, presence in weighted:
        weight = presence * owner.postfx.weight
        for item in owner.postfx.effects if weight > 0 else ():
            if item.uid in layers:
                layers[item.uid] = _overridden_layer(layers[item.uid], owner, item, weight)
    return replace(stack, layers=tuple(layers.values()))


def _overridden_layer(layer: Layer, owner: Any, item: Any, weight: float) -> Layer:
    values = Values(layer.values, mix=layer.mix)
    for param in overridden(owner, item):
        try:
            target = field_of(param).read(holder(item, param), param)
        except PostFXError as error:
            raise PostFXError(f"{owner.name}: {error}") from error
        values[param.name] = _between(values[param.name], target, weight)
    mix = values.pop("mix")
    declared = declared_effect(item)
    effect = declared.specialize(values) if declared.specialize else layer.effect
    return replace(layer, effect=effect, values=values, mix=mix)


def _between(start: Any, end: Any, weight: float) -> Any:
    if isinstance(start, tuple):
        return tuple(_between(a, b, weight) for a, b in zip(start, end, strict=True))
    if isinstance(start, bool | str):
        return end if weight >= 0.5 else start
    value = start + (end - start) * weight
    return round(value) if isinstance(start, int) else value


def _presence(volume: Any, position: Vector) -> float:
    """1 inside, easing to 0 at the blend distance from its surface."""
    radii: Any
    if volume.type == "EMPTY":
        center, radii = Vector(), Vector((volume.empty_display_size,) * 3)
    else:
        low, high = Vector(volume.bound_box[0]), Vector(volume.bound_box[6])
        center, radii = (low + high) / 2, (high - low) / 2
    offset: Any = volume.matrix_world.inverted_safe() @ position - center
    if volume.postfx.shape == "box":
        nearest = Vector([max(-r, min(r, x)) for x, r in zip(offset, radii, strict=True)])
    else:
        reach = Vector([x / max(r, 1e-9) for x, r in zip(offset, radii, strict=True)]).length
        nearest = offset / max(reach, 1.0)
    distance = (volume.matrix_world.to_3x3() @ (offset - nearest)).length
    t = 1 - min(distance / max(volume.postfx.blend_distance, 1e-6), 1.0)
    return t * t * (3 - 2 * t)
