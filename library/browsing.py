"""Tries looks one after another, and loses nothing on the way.

A look joins the list as one entry. What makes room for it is switched off, and is deleted only if
a click on its thumbnail would bring the same back.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Scene

from ..effects import EFFECTS
from ..host.blend_paths import relative
from ..host.errors import PostFXError
from ..pipeline import Phase
from ..scene import fcurves
from ..stack import look_controls, look_overrides, look_strips
from ..stack.edit import fcurve_snapshot, operations
from ..stack.snapshot import read_layer
from . import linked_file, sharing
from .catalog import Look, all_looks


def looks_in_use(scene: Scene) -> list[Any]:
    """Returns the list's looks that are on."""
    return [item for item in _looks(scene) if item.enabled]


def is_current(scene: Scene, look: Look) -> bool:
    """Whether the scene shows this look. An earlier version of it is known by its name."""
    return any(_is_named(x, look) or _holds(x, look) for x in looks_in_use(scene))


def choose(scene: Scene, look: Look, replaces: bool = True, is_linked: bool = False) -> Any:
    """Turns the look on and returns its item, which is the one from before if that has stayed."""
    (layer,) = sharing.reference_to_file(relative(look.path), is_linked).layers
    settings, data = scene.postfx, layer.values.file
    wanted = (data.digest, bool(data.path))
    same = (x for x in _looks(scene) if (x.look.file_digest, bool(x.look.file)) == wanted)
    item = max(same, key=lambda x: x.enabled, default=None)
    if item is None:
        operations.check_capacity(scene, 1)
    going = [x.uid for x in looks_in_use(scene) if replaces and x != item]
    if replaces and not looks_in_use(scene):
        for own in _own_look(scene):
            operations.set_aside(own)
    elif not replaces:
        sharing.turn_tone_maps_off(scene, layer.children())
    if item is None:
        place = operations.default_index(settings.effects, layer.effect)
        item = operations.insert(scene, replace(layer, name=look.title), place)
    _bring_back(item)
    uid = item.uid
    if going:
        index, place = _index(scene, uid), _index(scene, going[0])
        operations.move(scene, index, place - 1 if index < place else place)
    for each in going:
        _put_away(scene, _index(scene, each))
    settings.enabled = True
    return settings.effects[_index(scene, uid)]


def choose_none(scene: Scene) -> None:
    """Takes the looks away, and turns the effects on again that had made room for them."""
    for uid in [item.uid for item in looks_in_use(scene)]:
        _put_away(scene, _index(scene, uid))
    for item in scene.postfx.effects:
        if item.is_set_aside and item.type != "look":
            _bring_back(item)


def _looks(scene: Scene) -> list[Any]:
    items = look_strips.always_on(scene).values()
    return [item for item in items if item.type == "look" and item.look.file_digest and item.uid]


def _index(scene: Scene, uid: str) -> int:
    return [item.uid for item in scene.postfx.effects].index(uid)


def _is_named(item: Any, look: Look) -> bool:
    """Whether the item has the look's title, or that with the number of a second entry."""
    return look.title in (item.name, re.sub(r"\.\d{3}$", "", item.name))


def _holds(item: Any, look: Look) -> bool:
    data = linked_file.cached(look.path)
    return bool(data and data.digest == item.look.file_digest)


def _own_look(scene: Scene) -> list[Any]:
    """Returns the effects that amount to a look, if the list has a tone map as an unpacked one has.

    Those of the scene and the camera, such as fog and depth of field, belong to a look only if
    its controls move them.
    """
    items = [x for x in look_strips.always_on(scene).values() if x.enabled and x.type in EFFECTS]
    if not any(EFFECTS[item.type].tone_maps for item in items):
        return []
    moved = look_controls.moved_effects(scene)
    return [x for x in items if x.name in moved or EFFECTS[x.type].natural_phase >= Phase.GLARE]


def _bring_back(item: Any) -> None:
    if not item.enabled and item.type == "look":
        item.show_expanded = True
    item.enabled, item.is_set_aside = True, False


def _put_away(scene: Scene, index: int) -> None:
    if _is_unchanged(scene, index):
        operations.remove(scene, index)
    else:
        operations.set_aside(scene.postfx.effects[index])


def _is_unchanged(scene: Scene, index: int) -> bool:
    """Whether a click on the look's thumbnail would give the same entry, so that it can go."""
    item = scene.postfx.effects[index]
    owners: Any = bpy.data.objects
    if fcurve_snapshot.read(scene, index) or fcurves.readers(scene, index):
        return False
    if any(x.uid == item.uid for owner in owners for x in owner.postfx.effects):
        return False
    try:
        layer = read_layer(item, is_final=False)
    except PostFXError:
        return False
    has_values = layer.values.overrides or not layer.is_whole or layer.values.asset
    known = look_overrides.settings(layer.values)
    has_stale_overrides = any(key not in known for key in look_overrides.keys(item.params))
    if has_values or has_stale_overrides or not (layer.show_viewport and layer.show_render):
        return False
    return any(_is_named(item, look) and _holds(item, look) for look in all_looks())
