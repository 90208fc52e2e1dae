"""Hides the objects of Screen Grab masks: no engine may see them, their shadows or reflections.

A viewport can't hide an object for one redraw. So the object's evaluated copy is changed, which
belongs to one scene's dependency graph, and is never saved, duplicated or rendered with F12.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Depsgraph, Scene

from ..effects import EFFECTS
from ..host import editors
from ..host.datablocks import find
from ..host.errors import PostFXError
from ..host.temp_data import assign
from ..pipeline import Mask
from ..pipeline.record.effect import Stack
from ..pipeline.record.masks import PARAMS
from ..scene.selections import members, screen_grab_members
from .fields.base import field_of
from .snapshot import read_layer

RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
UNSEEN = {f"visible_{ray}": False for ray in RAYS}

_HIDDEN = UNSEEN | {"display_type": "WIRE"}
_SAVED = "postfx_before_screen_grab"  # in autosaves of format 1: the values that hiding replaced
_OBJECTS = next(param for param in PARAMS if param.name == "objects")

_hidden: dict[int, set[str]] = {}  # the objects' names, by their scene's `session_uid`


def panes(scene: Scene) -> set[str]:
    """The objects of every screen-grab mask, also of effects that are off: a window stays one."""
    if not scene.postfx.enabled:
        return set()
    masks = [item.mask for item in scene.postfx.effects]
    for item in scene.postfx.effects:
        params = EFFECTS[item.type].params if item.type in EFFECTS else ()
        masks += [getattr(item.params, p.name) for p in params if isinstance(p, Mask)]
    grabs = (
        field_of(_OBJECTS).read(mask, _OBJECTS) for mask in masks if mask.type == "screen_grab"
    )
    return set().union(*map(members, grabs), *map(_panes_in_look, scene.postfx.effects))


def _panes_in_look(item: Any) -> frozenset[str]:
    try:
        looks = (read_layer(item, is_final=False),) if item.type == "look" else ()
    except PostFXError:  # its panel says why
        return frozenset()
    return screen_grab_members(Stack(looks).needs(even_if_neutral=True))


def poll() -> None:
    """Have Blender evaluate the objects again that have joined or left a mask."""
    for scene in editors.scenes_on_screen():
        _set_hidden(scene.session_uid, panes(scene))


def hide_in_viewport(scene: Scene, depsgraph: Depsgraph) -> None:
    """Hide the scene's panes, after an update that may have made new copies of them."""
    for name in _hidden.get(scene.session_uid, ()) if depsgraph.mode == "VIEWPORT" else ():
        pane = find(bpy.data.objects, name)
        if pane and (evaluated := pane.evaluated_get(depsgraph)).is_evaluated:
            assign(evaluated, _HIDDEN)


def after_load() -> None:
    _hidden.clear()
    for candidate in bpy.data.objects:
        if candidate.get(_SAVED) and not candidate.library:
            assign(candidate, candidate[_SAVED].to_dict())
            del candidate[_SAVED]


def unregister() -> None:
    for uid in list(_hidden):
        _set_hidden(uid, set())


def _set_hidden(scene_uid: int, names: set[str]) -> None:
    changed, _hidden[scene_uid] = names ^ _hidden.get(scene_uid, set()), names
    for name in changed:
        if pane := find(bpy.data.objects, name):
            pane.update_tag()
