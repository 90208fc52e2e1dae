"""The grid of looks. Each thumbnail is a button."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context, Panel, UILayout

from ..library import browsing
from ..library.catalog import Look, all_looks
from . import look_thumbnails
from .widgets import button, underlay

_MOST_COLUMNS = 6
_SIZE, _CELL = 4.8, 16 / 3  # a thumbnail's side and a column's width, in rows' heights
_ROW = 22  # a row's height in pixels at scale 1, with room for the popover's margins


class POSTFX_PT_looks(Panel):
    """The popover with the bundled looks and the user's own."""

    bl_label = "Looks"
    bl_description = "Try finished looks on your shot. Your own effects and keyframes stay"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        look_thumbnails.start(context)
        self.layout.ui_units_x = _CELL * _columns(context)
        looks, row = all_looks(), self.layout.row()
        own = [look for look in looks if look.is_own]
        row.row().prop(_choice(), "mode", expand=True)
        if own:  # a bundled look is always copied
            row.prop(_choice(), "is_shared")
        _draw_grid(self.layout, context, [None, *(look for look in looks if not look.is_own)])
        if own:
            self.layout.label(text="Your Looks")
            _draw_grid(self.layout, context, [*own])


def _columns(context: Context) -> int:
    """Returns as many as fit, since Blender cuts a popover off at the window's side."""
    room = context.window.width / (_ROW * (context.preferences.system.ui_scale or 1))
    return min(max(int(room / _CELL), 2), _MOST_COLUMNS)


def _draw_grid(layout: UILayout, context: Context, looks: list[Look | None]) -> None:
    columns = _columns(context)
    for start in range(0, len(looks), columns):
        row = layout.split(factor=1 / columns)
        for index in range(start, start + columns):
            cell = row.column(align=True)
            if index < len(looks):
                _draw_look(cell, context, looks[index])
            else:
                cell.label()


def _draw_look(cell: UILayout, context: Context, look: Look | None) -> None:
    """Draws a thumbnail over a blank button, since a button's own icon can't be large."""
    chosen: dict[str, Any] = {}
    title: dict[str, Any] = {}
    if look:
        operator, is_current = "postfx.use_look", browsing.is_current(context.scene, look)
        chosen = {"name": look.path.stem, "mode": _choice().mode, "is_shared": _choice().is_shared}
        title = {"text": look.title, "text_ctxt": look.context}
    else:
        operator, is_current = "postfx.use_no_look", not browsing.looks_in_use(context.scene)
    button(underlay(cell, _SIZE), operator, {"text": " ", "depress": is_current}, **chosen)
    cell.template_icon(look_thumbnails.icon(look), scale=_SIZE)
    button(cell, operator, title | {"depress": is_current}, **chosen)


def _choice() -> Any:
    """Returns the operator's settings, which Blender keeps from one use to the next."""
    return bpy.context.window_manager.operator_properties_last("postfx.use_look")


def draw_button(layout: UILayout) -> None:
    layout.popover(POSTFX_PT_looks.__name__)


def register() -> None:
    look_thumbnails.register()
    bpy.utils.register_class(POSTFX_PT_looks)


def unregister() -> None:
    bpy.utils.unregister_class(POSTFX_PT_looks)
    look_thumbnails.unregister()
