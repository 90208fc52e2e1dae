"""What a frame brings to the effects."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from enum import Enum

from .params import Values

COLOR = "color"  # the key of the picture itself
# What an effect that spreads light sees at most. It fits a half float with room for rounding.
CEILING = 60000.0


class Input(Enum):
    """What a frame can carry beside colour. Normals and velocity can be derived from depth."""

    DEPTH = "depth"
    NORMAL = "normals"
    VELOCITY = "velocity"


def mask_needs(mask: Values) -> list[Hashable]:
    if mask.type in ("objects", "screen_grab"):
        return [replace(mask.objects, is_screen_grab=mask.type == "screen_grab")]
    return [Input.DEPTH] if mask.type in ("background", "foreground", "depth") else []
