"""Draws an effect's header. In a narrow panel, it drops the buttons that its menu has too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bpy.types import Context, UILayout

from ..effects import EFFECTS
from ..host.ui_text import panel_width, text_width
from ..operators.gestures import POSTFX_OT_drag
from ..operators.hover import GRIP
from .widgets import CATEGORY_ICONS, button, underlay, viewport_settings

# Pixels at an interface scale of 1.
_ALWAYS = 103  # the arrow, the checkbox, the name's margins, the menu and the grip
_BUTTON, _TIME = 20, 58


def spare_width(items: Any, has_times: bool) -> float:
    """Returns the width left beside the longest name, so that all headers get the same buttons."""
    longest = max((text_width(item.name) for item in items), default=0)
    return panel_width() - _ALWAYS - longest - (_TIME if has_times else 0)


@dataclass(frozen=True)
class EffectHeader:
    """The row with an effect's switches, name, time, menu and grip."""

    spare: float
    milliseconds: float | None

    def draw(self, layout: UILayout, context: Context, item: Any, index: int) -> None:
        layout.use_property_split = False
        layout.context_pointer_set("postfx_item", item)
        layout.prop(item, "enabled", text="")
        self._draw_icon(layout, context, item)
        row = layout.row(align=True)
        row.active = item.enabled
        row.prop(item, "name", text="")
        if (cost := self.milliseconds) is not None:
            label = row.row()
            label.ui_units_x, label.alignment = _TIME / _BUTTON, "RIGHT"
            label.label(text=f"{cost:.{2 if cost < 10 else 0}f} ms", translate=False)
        for switch, icon in (("show_viewport", "VIEW"), ("show_render", "RENDER")):
            is_on = getattr(item, switch)
            if self.spare >= 3 * _BUTTON or not is_on:
                row.prop(item, switch, text="", icon=f"RESTRICT_{icon}_{'OFF' if is_on else 'ON'}")
        row.menu("POSTFX_MT_effect", text="", icon="DOWNARROW_HLT")
        ends = layout.row(align=True)
        if self.spare >= _BUTTON:
            button(ends, "postfx.remove", {"text": "", "icon": "X", "emboss": False}, index=index)
        if item.uid and item.uid == POSTFX_OT_drag.dragged:
            style = {"text": "", "icon": "GRIP", "depress": True}
            button(ends, "postfx.move", style, index=index, to=index)
        else:
            _draw_grip(ends, context, index)

    def _draw_icon(self, layout: UILayout, context: Context, item: Any) -> None:
        settings, effect = viewport_settings(context), EFFECTS.get(item.type)
        if settings and settings.solo_uid and settings.solo_uid == item.uid:
            style = {"text": "", "icon": "SOLO_ON", "emboss": False}
            button(layout, "postfx.solo", style, uid=item.uid)
        elif effect is None:
            layout.label(icon="ERROR")
        elif self.spare >= 4.5 * _BUTTON:
            layout.label(icon=CATEGORY_ICONS[effect.category])


def _draw_grip(layout: UILayout, context: Context, index: int) -> None:
    """Draws the drag handle on a disabled button, which passes the mouse press to the keymap."""
    cell = layout.column(align=True)
    cell.ui_units_x = 1
    target = underlay(cell, 1)
    target.enabled = False
    target.prop(context.scene.postfx, GRIP, index=index, text="", icon="BLANK1", emboss=False)
    cell.label(icon="GRIP")
