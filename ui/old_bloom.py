"""Offers Restore Bloom in the panel and in the status bar."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, UILayout

from ..host.ui_text import message
from ..library import old_bloom
from .widgets import button


def draw_in_panel(layout: UILayout, context: Context) -> None:
    if not old_bloom.is_on_offer(context.scene):
        return
    column = message(layout, "This scene had bloom before Blender 4.2", icon="INFO")
    column.separator()
    _draw_buttons(column)
    if len(old_bloom.scenes_on_offer()) > 1:
        button(column, "postfx.restore_bloom", {"text": "Restore in All Scenes"}, all_scenes=True)


def draw_in_status_bar(header: Any, context: Context) -> None:
    if old_bloom.is_on_offer(context.scene):
        _draw_buttons(header.layout)


def _draw_buttons(layout: UILayout) -> None:
    row = layout.row(align=True)
    row.operator("postfx.restore_bloom", icon="LIGHT_SUN")
    row.operator("postfx.dismiss_bloom", text="", icon="X")
