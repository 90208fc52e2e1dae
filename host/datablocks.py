"""Finds data-blocks by `name_full`, which tells a linked one from a local namesake."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Scene


def scene_with_uid(uid: int) -> Scene | None:
    """The scene of that `session_uid`, which outlasts renaming and undo. None if it is gone."""
    return next((x for x in bpy.data.scenes if x.session_uid == uid), None)


def find(blocks: Any, full_name: str) -> Any:
    """The block of that name, or None. A bare name finds a linked one if no local one has it."""
    found = blocks.get(full_name) if full_name else None
    if full_name and (found is None or found.library):
        return next((block for block in blocks if block.name_full == full_name), found)
    return found
