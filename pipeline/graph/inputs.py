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
    """A pass that a frame can carry beside color. Depth can stand in for the others."""

    DEPTH = "depth"
    NORMAL = "normals"
    VELOCITY = "velocity"
    LAYERS = "depth layers"  # as lib/depth_layers.glsl describes them
    BLUR = "blur"  # the radius in pixels of the engine's own depth of field and motion blur


# A final frame may bring these with its depth, though no effect has asked for them.
WITH_DEPTH = (Input.LAYERS, Input.BLUR, Input.NORMAL)


def mask_needs(mask: Values) -> list[Hashable]:
    """The `Input` or `Selection` that a frame must carry for this mask, if any."""
    if mask.type in ("objects", "screen_grab"):
        return [replace(mask.objects, is_screen_grab=mask.type == "screen_grab")]
    return [Input.DEPTH] if mask.type in ("background", "foreground", "depth") else []
