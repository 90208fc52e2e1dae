"""Tells whether the scene's objects are still what a render has seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Depsgraph, Scene

_WITHOUT_SURFACE = ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER")


@dataclass
class Mark:
    """The state of a scene's objects at a render."""

    edits: int  # from `SceneEdits.watch`
    objects: int | None = None  # from `rendered_objects`


class SceneEdits:
    """Counts moves and changes of shape. It looks only until the first one after `watch`."""

    def __init__(self) -> None:
        self._count = 0
        self._is_watching = False

    def watch(self) -> int:
        """Start to look for an edit, and give the count so far."""
        self._is_watching = True
        return self._count

    def note(self, depsgraph: Depsgraph) -> None:
        if self._is_watching and any(map(_changes_surface, depsgraph.updates)):
            self._count, self._is_watching = self._count + 1, False

    def is_unchanged(self, scene: Scene, mark: Mark) -> bool:
        return mark.edits == self._count and mark.objects == rendered_objects(scene)


def rendered_objects(scene: Scene) -> int:
    """A hash of the changes that no update tells of.

    Those are which objects the scene renders, and where they stand that the viewport leaves out.
    """
    state: list[Any] = [
        (x.session_uid, x.hide_render, x.visible_camera, _place_of(x))
        for x in scene.objects
        if x.type not in _WITHOUT_SURFACE
    ]
    pending = [layer.layer_collection for layer in scene.view_layers]
    for each in pending:
        state.append((each.exclude, each.indirect_only, each.collection.hide_render))
        pending += each.children
    return hash(tuple(state))


def _place_of(each: Any) -> object:
    """The object's transform, unless moving in time changes that."""
    return None if each.animation_data else each.matrix_basis.copy().freeze()


def _changes_surface(update: Any) -> bool:
    is_surface = isinstance(update.id, bpy.types.Object) and update.id.type not in _WITHOUT_SURFACE
    return is_surface and (update.is_updated_transform or update.is_updated_geometry)
