"""Copies effects with their keyframes, drivers and overrides, within a scene or to another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bpy.types import Scene

from ...pipeline.record import masks, nested_stack
from ...pipeline.record.effect import Layer, Stack
from .. import look_strips, volumes
from ..snapshot import read_layer
from . import fcurve_snapshot, operations, override_remap


@dataclass(frozen=True)
class CopiedEffect:
    """An effect with its animation, as plain values that outlive the item."""

    layer: Layer
    index: int = -1  # of the original item, as is `uid`
    uid: str = ""
    is_expanded: bool = True
    curves: list[fcurve_snapshot.SavedFCurve] = field(default_factory=list)
    reference_height: int = 0  # of its sizes; 0 leaves them as they are


def copy_items(scene: Scene, indices: Iterable[int]) -> list[CopiedEffect]:
    def copy_of(index: int, item: Any) -> CopiedEffect:
        curves, height = fcurve_snapshot.read(scene, index), scene.postfx.reference_height
        return CopiedEffect(read_layer(item), index, item.uid, item.show_expanded, curves, height)

    return [copy_of(index, scene.postfx.effects[index]) for index in indices]


def paste_items(scene: Scene, copies: Sequence[CopiedEffect], index: int) -> None:
    """Inserts the copies at `index`.

    A copy keeps its uid if that is free, so overrides of volumes and cameras find it in any scene.
    """
    operations.check_capacity(scene, len(copies))
    copies = [_rescaled(copy, scene.postfx.reference_height) for copy in copies]
    for place, copy in enumerate(copies, index):
        is_free = all(item.uid != copy.uid for item in scene.postfx.effects)
        item = operations.insert(scene, copy.layer, place)
        item.show_expanded = copy.is_expanded
        if copy.uid and is_free:
            item.uid, item.on_strips = copy.uid, bool(look_strips.strips_of(scene, copy.uid))
        elif copy.uid:
            for owner in overriding_objects(scene, [copy]):
                _copy_overrides(owner, copy.uid, item)
            for strip in look_strips.strips_of(scene, copy.uid):
                first, after = look_strips.span(strip)
                look_strips.add(scene, item, first, after - 1, look_strips.channel_path(strip)[0])
    places = {copy.index: place for place, copy in enumerate(copies, index)}
    fcurve_snapshot.write(scene, [curve for copy in copies for curve in copy.curves], places)


def duplicate(scene: Scene, index: int) -> None:
    paste_items(scene, copy_items(scene, [index]), index + 1)


def check_target_capacity(copy: CopiedEffect, target: Scene) -> None:
    """Raises if `copy_one_to_scene` would overfill `target`. Call it before any scene changes."""
    if all(item.uid != copy.uid for item in target.postfx.effects):
        operations.check_capacity(target, 1)


def copy_one_to_scene(copy: CopiedEffect, target: Scene) -> None:
    """Adds the effect to `target`, or replaces an earlier copy of it there."""
    items = target.postfx.effects
    index = next((i for i, item in enumerate(items) if copy.uid and item.uid == copy.uid), None)
    if index is None:
        index = operations.default_index(items, copy.layer.effect)
    else:
        operations.remove(target, index)
    paste_items(target, [copy], index)


def copy_all_to_scene(copies: Sequence[CopiedEffect], source: Scene, target: Scene) -> list[str]:
    """Replaces the list of `target`, and returns warnings. Effects on look strips stay put."""
    coming, going = look_strips.always_on(source), look_strips.always_on(target)
    copies = [copy for copy in copies if copy.index in coming]
    operations.check_capacity(target, len(copies) - len(going))
    notes: list[str] = []
    with override_remap.remapping(target, notes):
        for index in reversed(going):
            operations.remove(target, index)
        target.postfx.reference_height = source.postfx.reference_height
        paste_items(target, copies, 0)
    return notes


def overriding_objects(scene: Scene, copies: Sequence[CopiedEffect]) -> list[Any]:
    """Returns the scene's volumes and cameras that override any of these effects."""
    uids = {copy.uid for copy in copies}
    owners: Any = scene.objects
    return [owner for owner in owners if any(item.uid in uids for item in owner.postfx.effects)]


def _rescaled(copy: CopiedEffect, reference_height: int) -> CopiedEffect:
    own = Stack((copy.layer,), copy.reference_height)
    factor = nested_stack.scale_between(own, reference_height)
    params = (*copy.layer.effect.params, *masks.PARAMS)
    sizes = tuple(f".{param.name}" for param in params if nested_stack.is_size(param))
    curves = [
        fcurve_snapshot.scaled(x, factor) if x.path.endswith(sizes) else x for x in copy.curves
    ]
    return replace(
        copy, layer=nested_stack.rescaled(own, reference_height).layers[0], curves=curves
    )


def _copy_overrides(owner: Any, uid: str, target: Any) -> None:
    if owner.library:
        return
    items = owner.postfx.effects
    index = [item.uid for item in items].index(uid)
    params = volumes.overridden(owner, uid, volumes.effect_of(target))
    given = {param.name: volumes.read_setting(items[index], param) for param in params}
    if given:
        volumes.set_overrides(owner, target, given)
        fcurve_snapshot.write(owner, fcurve_snapshot.read(owner, index), {index: len(items) - 1})
