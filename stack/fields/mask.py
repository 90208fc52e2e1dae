"""The field for a mask."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, PointerProperty
from bpy.types import Context, UILayout

from ...host.ui_text import setting
from ...pipeline import Mask, Space, Values
from ...pipeline.record import masks
from .base import (
    Field,
    draw_values,
    dump_values,
    parse_values,
    properties_of,
    read_values,
    write_values,
)

_ELLIPSE_FEATHER = 324.0  # 0.3 of the frame's height, and a number that hardly anyone types


class MaskSettings(bpy.types.PropertyGroup):
    """A mask's settings, which `mask_properties` generates."""


def mask_properties() -> dict[str, Any]:
    properties = properties_of(masks.PARAMS, Space.LINEAR)
    return properties | {"type": EnumProperty(**properties["type"].keywords, update=_suit_edge)}


def _suit_edge(mask: Any, context: Context) -> None:
    """Softens a newly chosen ellipse, and takes that back for other types. An own feather stays.

    A stored mask keeps its edge: loading a file calls no update, and `write` sets the type first.
    """
    if mask.type == "ellipse" and mask.feather == 0:
        mask.feather = _ELLIPSE_FEATHER
    elif mask.type != "ellipse" and mask.feather == _ELLIPSE_FEATHER:
        mask.feather = 0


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
