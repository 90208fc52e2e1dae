"""Hides the objects of Screen Grab masks: no engine may see them, their shadows or reflections.

A viewport can't hide an object for one redraw. So the object's evaluated copy is changed, which
belongs to one scene's dependency graph, and is never saved, duplicated or rendered with F12.
"""

from __future__ import annotations

from contextlib import suppress

import bpy
from bpy.types import Depsgraph, Scene

from ..host import editors
from ..host.datablocks import find
from ..host.errors import PostFXError
from ..host.temp_data import assign
from ..pipeline.record.effect import Stack
from ..scene.selections import screen_grab_members
from .snapshot import snapshot

RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
INVISIBLE = {f"visible_{ray}": False for ray in RAYS}

_HIDDEN = INVISIBLE | {"display_type": "WIRE"}
_SAVED = "postfx_before_screen_grab"  # in autosaves of format 1: the values that hiding replaced

_hidden: dict[int, frozenset[str]] = {}  # the objects' names, by their scene's `session_uid`


def objects_of(stack: Stack) -> frozenset[str]:
    """The objects of the stack's Screen Grab masks. One whose effect is neutral stays hidden."""
    return screen_grab_members(stack.needs(even_if_neutral=True))


def poll() -> None:
    """Have Blender evaluate the objects again that have joined or left a mask."""
    for scene in editors.scenes_on_screen():
        with suppress(PostFXError):  # the panel says why
            _set_hidden(scene.session_uid, objects_of(snapshot(scene, is_final=False)))


def hide_in_viewport(scene: Scene, depsgraph: Depsgraph) -> None:
    """Hide the scene's Screen Grab objects, after an update that may have copied them anew."""
    for name in _hidden.get(scene.session_uid, ()) if depsgraph.mode == "VIEWPORT" else ():
        member = find(bpy.data.objects, name)
        if member and (evaluated := member.evaluated_get(depsgraph)).is_evaluated:
            assign(evaluated, _HIDDEN)


def after_load() -> None:
    _hidden.clear()
    for candidate in bpy.data.objects:
        if candidate.get(_SAVED) and not candidate.library:
            assign(candidate, candidate[_SAVED].to_dict())
            del candidate[_SAVED]


def unregister() -> None:
    for uid in list(_hidden):
        _set_hidden(uid, frozenset())


def _set_hidden(scene_uid: int, names: frozenset[str]) -> None:
    changed, _hidden[scene_uid] = names ^ _hidden.get(scene_uid, frozenset()), names
    for name in changed:
        if member := find(bpy.data.objects, name):
            member.update_tag()
