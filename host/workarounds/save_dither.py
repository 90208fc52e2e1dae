"""Keeps the dither of Save As from changing a picture's 8-bit values.

Blender dithers every pass of a Render Result that has alpha. From 4.4 on, its noise is an integer
hash of the pixel's place, so it can be foreseen.
"""

from __future__ import annotations

import bpy
import numpy as np

from ..arrays import PixelArray

_AMPLITUDE = 0.0033 * 255  # in 8-bit steps, at an intensity of 1
_SAFE = 0.4  # a value this near to a step is rounded to it


def is_foreseeable() -> bool:
    return bpy.app.version >= (4, 4)


def countered(shown: PixelArray, intensity: float) -> PixelArray:
    """Premultiplied display values, moved just enough to round as they would without the noise."""
    scale = np.where(shown[..., 3:] == 0, 1, shown[..., 3:]) / 255
    levels = shown[..., :3] / scale
    error = levels - levels.round() + intensity * _noise(*shown.shape[:2])[..., None]
    result = shown.copy()
    result[..., :3] -= (error - error.clip(-_SAFE, _SAFE)) * scale
    return result


def _noise(height: int, width: int) -> PixelArray:
    """The hash iqint3 of "Hash Functions for GPU Rendering", with a triangular distribution."""
    y, x = np.indices((height, width), dtype=np.uint32)
    factor = np.uint32(1103515245)
    hashed = factor * (factor * (x >> 1 ^ y) ^ factor * (y >> 1 ^ x) >> 3)
    even = hashed.astype(np.float32) / 2**31 - 1
    return _AMPLITUDE * np.sign(even) * (1 - np.sqrt(1 - np.abs(even)))
