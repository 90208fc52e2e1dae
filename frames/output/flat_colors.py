"""Finds where an effect has reduced a picture to flat colors, which dither must leave alone.

Dither hides the bands that rounding makes of fine shading. Where the colors near a pixel are either
its own or clearly others, there is no such shading. This is measured in the finished picture, so
it holds under a mask, after later effects, and for a user's shader.
"""

from __future__ import annotations

import numpy as np

from ...color import pixel_math
from ...host.arrays import PixelArray
from ..finish import FinishedFrame

# In pixels. The second reaches past a fine pattern, and the third along a slow gradient that was
# stored in half floats.
_DISTANCES = (1, 4, 32)
_SAME, _FINE = 0.002 / 255, 0.5 / 255  # a smaller gap is rounding, and a larger one an edge
_TOE = 0.0015  # with it, a square root has about the slope of the sRGB curve, also at black


def shaded(pixels: PixelArray) -> np.ndarray:
    """Whether each pixel has a color near it that differs, but by less than half an 8-bit step."""
    planes = np.moveaxis(pixel_math.straight(pixels)[..., :3], -1, 0)
    tones = np.sqrt(np.maximum(planes, 0, order="C") + np.float32(_TOE))
    found = np.zeros(pixels.shape[:2], dtype=bool)
    for distance in _DISTANCES:
        for first, second in (
            (np.s_[..., distance:], np.s_[..., :-distance]),
            (np.s_[..., distance:, :], np.s_[..., :-distance, :]),
        ):
            gap = np.abs(tones[first] - tones[second]).max(axis=0)
            is_fine = (gap > _SAME) & (gap < _FINE)
            found[first] |= is_fine
            found[second] |= is_fine
    return found


def is_all_flat(picture: FinishedFrame) -> bool:
    """Whether it needs no dither anywhere. Blender's own is on or off for a whole frame."""
    return picture.may_be_quantized and not any(shaded(x).any() for x in picture.views.values())
