"""Finds the effect under the mouse, for shortcuts and dragging as in the modifier stack.

Python can't ask where a panel lies, only which property's button the mouse is on. So a blank
button lies under each effect's labels, and its data path or array index gives the effect.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context, Event

from ..host.editors import scene_in
from ..scene import fcurves

GRIP, BACKDROP = "postfx_grip", "postfx_backdrop"


def hovered_property(context: Context) -> tuple[str, int]:
    """Returns the data path and the array index of the scene's property under the mouse."""
    owner, path, index = getattr(context, "property", None) or (None, "", -1)
    return (path, index) if owner and owner == scene_in(context) else ("", -1)


def is_over(context: Context, *names: str) -> bool:
    return hovered_property(context)[0].rpartition(".")[2] in names


def hovered(context: Context) -> int | None:
    """Returns the index of the effect under the mouse."""
    path, index = hovered_property(context)
    if not is_over(context, GRIP, BACKDROP):
        is_cut_short = path and "." not in path and bpy.app.version < (5, 0)
        index = fcurves.index_in(_copied_path(context) if is_cut_short else path)
    return index if 0 <= index < len(scene_in(context).postfx.effects) else None


def _copied_path(context: Context) -> str:
    """Gets the hovered data path through the clipboard, as Blender 4 gives only its last name."""
    manager = context.window_manager
    copy: Any = bpy.ops.ui.copy_data_path_button
    if not (scene_in(context).postfx.effects and copy.poll()):
        return ""
    kept = manager.clipboard
    copy()
    path, manager.clipboard = manager.clipboard, kept
    return str(path)


def target_index(context: Context) -> int | None:
    """Returns the index of the effect whose menu is open, or else of the one under the mouse."""
    item = getattr(context, "postfx_item", None)
    return list(item.id_data.postfx.effects).index(item) if item else hovered(context)


class UsesHoveredEffect:
    """Mix-in that defaults `index` to the hovered effect, and else lets the key pass through."""

    def invoke(self: Any, context: Context, event: Event) -> Any:
        if not self.properties.is_property_set("index"):
            index = target_index(context)
            if index is None:
                return {"PASS_THROUGH"}
            self.index = index
        return self.execute(context)
