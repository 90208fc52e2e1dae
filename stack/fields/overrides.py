"""The field for a shared look's overrides."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bpy.props import PointerProperty
from bpy.types import UILayout

from ...pipeline.record.nested_stack import LookOverrides
from . import id_properties
from .base import Field, refuse
from .plain import shortest_decimal


class OverridesField(Field):
    """Holds the overrides. `look_overrides.py` reads and writes them, as that takes the look."""

    kind = LookOverrides

    def properties(self, param: Any, space: Any) -> dict[str, Any]:
        return {"uniforms": PointerProperty(type=id_properties.ShaderUniforms)}

    def read(self, group: Any, param: Any) -> dict[str, Any]:
        return {}

    def write(self, group: Any, param: Any, value: Any) -> None:
        pass

    def parse(self, param: Any, given: Any, folder: Path) -> Any:
        if not isinstance(given, dict):
            refuse(param, "an object with named values", given)
        return given

    def dump(self, param: Any, value: dict[str, Any]) -> dict[str, Any]:
        return {key: dumped(x) for key, x in value.items()}

    def draw(self, layout: UILayout, group: Any, param: Any) -> None:
        """Nothing: ui/shared_look.py draws the overrides."""


def dumped(value: Any) -> Any:
    """Returns a plain value as JSON, with no more digits than a .blend keeps."""
    if isinstance(value, tuple):
        return [dumped(part) for part in value]
    return shortest_decimal(value) if isinstance(value, float) else value
