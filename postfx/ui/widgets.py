"""Small pieces that several panels draw."""

from __future__ import annotations

import textwrap
from typing import Any

from ..pipeline import Category

CATEGORY_ICONS = {
    Category.SCENE: "SCENE_DATA",
    Category.BLUR: "MOD_FLUIDSIM",
    Category.LIGHT: "LIGHT_SUN",
    Category.TIME: "TIME",
    Category.LENS: "CAMERA_DATA",
    Category.COLOR: "COLOR",
    Category.IMAGE: "IMAGE_DATA",
    Category.STYLE: "BRUSH_DATA",
    Category.CUSTOM: "SCRIPT",
}

_LETTER_WIDTH = 6.5  # pixels at an interface scale of 1


def message(layout: Any, context: Any, text: str, icon: str = "ERROR") -> Any:
    """A box with wrapped text. Returns its column, for a button that mends the matter."""
    letters = context.region.width / (context.preferences.system.ui_scale or 1) / _LETTER_WIDTH
    column = layout.box().column(align=True)
    lines = column.column(align=True)
    lines.alert, lines.scale_y = icon == "ERROR", 0.9
    for number, line in enumerate(textwrap.wrap(text, max(16, int(letters) - 13), max_lines=12)):
        lines.label(text=line, icon="BLANK1" if number else icon, translate=False)
    return column


def viewport_settings(context: Any) -> Any:
    """None in the Properties editor."""
    space = context.space_data
    return space.shading.postfx if space and space.type == "VIEW_3D" else None


def button(layout: Any, operator: str, look: dict[str, Any], **properties: Any) -> None:
    made = layout.operator(operator, **look)
    for name, value in properties.items():
        setattr(made, name, value)
