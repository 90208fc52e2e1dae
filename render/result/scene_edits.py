"""Tells whether the scene's objects are still what a render has seen."""

from __future__ import annotations

import bpy
from bpy.types import Depsgraph

_WITHOUT_SURFACE = ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER")


class SceneEdits:
    """Counts edits to objects. It looks at updates only until the first one after a `mark`."""

    def __init__(self) -> None:
        self._count = 0
        self._is_watching = False

    def mark(self) -> int:
        """A number for the objects as they are now."""
        self._is_watching = True
        return self._count

    def is_unchanged(self, mark: int) -> bool:
        return mark == self._count

    def note(self, depsgraph: Depsgraph) -> None:
        if self._is_watching and any(_changes_surfaces(x.id) for x in depsgraph.updates):
            self._count, self._is_watching = self._count + 1, False


def _changes_surfaces(block: bpy.types.ID) -> bool:
    if isinstance(block, bpy.types.Object):
        return block.type not in _WITHOUT_SURFACE
    return isinstance(block, bpy.types.Collection)
