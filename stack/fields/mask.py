"""The field for a mask."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import UILayout

from ...host.ui_text import setting
from ...pipeline import Mask, Space, Values
from ...pipeline.record import masks
from .base import (
    Field,
    draw_values,
    dump_values,
    parse_values,
    read_values,
    write_values,
)


class MaskSettings(bpy.types.PropertyGroup):
    """A mask's settings. properties.py generates them from `masks.PARAMS`."""


class MaskField(Field):
    """A mask, stored as `MaskSettings`. A preset gets only the settings that its type uses."""

    kind = Mask

    def properties(self, param: Any, space: Space) -> dict[str, Any]:
        return {param.name: PointerProperty(type=MaskSettings, name=param.title)}

    def default(self, param: Any) -> Values:
        return masks.NO_MASK

    def read(self, group: Any, param: Any) -> Values:
        mask = getattr(group, param.name)
        return masks.NO_MASK if mask.type == "none" else read_values(mask, masks.PARAMS)

    def write(self, group: Any, param: Any, value: Values) -> None:
        write_values(getattr(group, param.name), masks.PARAMS, value)

    def parse(self, param: Any, given: Any, folder: Path) -> Values:
        return parse_values(masks.PARAMS, given, folder)

    def dump(self, param: Any, value: Values) -> dict[str, Any]:
        in_use = tuple(p for p in masks.PARAMS if p.shown is None or p.shown(value))
        return dump_values(in_use, value)

    def draw(self, layout: UILayout, group: Any, param: Any) -> None:
        mask = getattr(group, param.name)
        setting(layout, mask, "type", param.title)
        draw_values(layout, mask, masks.PARAMS[1:])
