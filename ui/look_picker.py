"""The grid of looks. Each thumbnail is a button."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy.types import Context, Panel, UILayout

from ..frames.output import thumbnails
from ..host.errors import PostFXError
from ..library import preset_files
from ..library.catalog import Look, all_looks
from ..scene.view_transform import ViewSettings
from .widgets import button, underlay

_COLUMNS, _SIZE = 5, 5.4  # in rows' heights
_previews: list[Any] = []
_pending: list[Look] = []  # own looks that have no thumbnail yet
_tried: set[Path] = set()


class POSTFX_PT_looks(Panel):
    """The popover with the bundled looks and the user's own."""

    bl_label = "Looks"
    bl_description = "Start from a finished look. It replaces the list, or joins it"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 30

    def draw(self, context: Context) -> None:
        looks, row = all_looks(), self.layout.row()
        row.row().prop(_choice(), "mode", expand=True)
        row.prop(_choice(), "is_shared")
        _draw_grid(self.layout, [look for look in looks if not look.is_own])
        if own := [look for look in looks if look.is_own]:
            self.layout.label(text="Your Looks")
            _draw_grid(self.layout, own)
        _ask_for_thumbnails(looks)


def _draw_grid(layout: UILayout, looks: list[Look]) -> None:
    for start in range(0, len(looks), _COLUMNS):
        row = layout.split(factor=1 / _COLUMNS)
        for look in (*looks[start:], *[None] * _COLUMNS)[:_COLUMNS]:
            cell = row.column(align=True)
            if look:
                _draw_look(cell, look)
            else:
                cell.label()


def _draw_look(cell: UILayout, look: Look) -> None:
    """Draws a thumbnail over a blank button, since a button's own icon can't be large."""
    chosen = {"name": look.path.stem, "mode": _choice().mode, "is_shared": _choice().is_shared}
    button(underlay(cell, _SIZE), "postfx.use_look", {"text": " "}, **chosen)
    cell.template_icon(_icon(look), scale=_SIZE)
    button(cell, "postfx.use_look", {"text": look.title, "translate": False}, **chosen)


def _choice() -> Any:
    """Returns the operator's settings, which Blender keeps from one use to the next."""
    return bpy.context.window_manager.operator_properties_last("postfx.use_look")


def _icon(look: Look) -> int:
    try:
        key = f"{look.thumbnail} {look.thumbnail.stat().st_mtime_ns}"
    except OSError:
        layouts: Any = UILayout.bl_rna
        return int(layouts.functions["label"].parameters["icon"].enum_items["PRESET"].value)
    previews = _previews[0]
    if key not in previews:
        # Asking for its size loads it now, not after the popover has drawn.
        len(previews.load(key, str(look.thumbnail), "IMAGE").image_size)
    return int(previews[key].icon_id)


def draw_button(layout: UILayout) -> None:
    layout.popover(POSTFX_PT_looks.__name__)
    if not _tried:  # so that they are there when it first opens
        _ask_for_thumbnails(all_looks())


def _ask_for_thumbnails(looks: list[Look]) -> None:
    """Queues missing thumbnails for the poll timer, since a panel's draw must not render them."""
    untried = [look for look in looks if look.path not in _tried]
    _tried.update(look.path for look in untried)
    _pending.extend(look for look in untried if look.is_own and not look.thumbnail.exists())


def make_next_thumbnail() -> None:
    if _pending:
        look, colors = _pending.pop(), ViewSettings.of(bpy.context.scene)
        with suppress(PostFXError, OSError):  # using the look says what is wrong with it
            thumbnails.write(preset_files.read(look.path).stack, colors, look.thumbnail)


def register() -> None:
    _previews.append(bpy.utils.previews.new())
    bpy.utils.register_class(POSTFX_PT_looks)


def unregister() -> None:
    bpy.utils.unregister_class(POSTFX_PT_looks)
    bpy.utils.previews.remove(_previews.pop())
