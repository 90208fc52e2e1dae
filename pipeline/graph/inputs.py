"""The keys of the textures that a frame brings to the effects."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from enum import Enum

from .params import Values

COLOR = "color"  # the key of the picture itself
# The brightest input of an effect that spreads light. It fits a half float, even after rounding.
CEILING = 60000.0


class Input(Enum):
    """A pass that a frame can carry beside color. Depth can stand in for the other two."""

    DEPTH = "depth"
    NORMAL = "normals"
    VELOCITY = "velocity"


def mask_needs(mask: Values) -> list[Hashable]:
    """The `Input` or `Selection` that a frame must carry for this mask, if any."""
    if mask.type in ("objects", "screen_grab"):
        return [replace(mask.objects, is_screen_grab=mask.type == "screen_grab")]
    return [Input.DEPTH] if mask.type in ("background", "foreground", "depth") else []
