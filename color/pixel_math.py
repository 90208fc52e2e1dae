"""Color arithmetic on NumPy pixels, between the pipeline and files.

No function changes its argument, but one may return it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..host.arrays import PixelArray

FAINT_LIGHT = 0.02  # as in shaders/lib/core.glsl

_HUGE = np.float32(1e30)


def srgb_to_linear(values: Any) -> PixelArray:
    curve = ((np.maximum(values, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(values > 0.04045, curve, values / 12.92).astype(np.float32, copy=False)


def linear_to_srgb(values: Any) -> PixelArray:
    curve = 1.055 * np.maximum(values, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(values > 0.0031308, curve, values * 12.92).astype(np.float32, copy=False)


def is_opaque(pixels: PixelArray) -> bool:
    return bool((pixels[..., 3] == 1).all())


def over_black(pixels: PixelArray) -> PixelArray:
    return pixels if is_opaque(pixels) else with_alpha(pixels, 1)


def with_alpha(pixels: PixelArray, alpha: Any) -> PixelArray:
    result = pixels.copy()
    result[..., 3] = alpha
    return result


def premultiplied(straight: PixelArray) -> PixelArray:
    return _scaled(straight, np.multiply, straight[..., 3:])


def straight(pixels: PixelArray) -> PixelArray:
    alpha = pixels[..., 3:]
    return _scaled(pixels, np.divide, np.where(alpha > 0, alpha, np.float32(1)))


def coverage(pixels: PixelArray) -> PixelArray:
    """`coverage` of shaders/lib/core.glsl, for linear light that a display shows."""
    alpha, light = np.maximum(pixels[..., 3], 0), np.abs(pixels[..., :3]).max(axis=-1)
    excess = np.maximum(light - alpha, 0)
    return np.maximum(alpha, np.minimum(alpha + excess / np.maximum(light, FAINT_LIGHT), 1))


def mapped(pixels: PixelArray, function: Callable[[PixelArray], PixelArray]) -> PixelArray:
    """Applies a color transform and premultiplies its result, keeping light with no alpha.

    `function` takes premultiplied pixels, and returns straight ones.
    """
    if is_opaque(pixels):
        return with_alpha(function(pixels), 1)
    covered = coverage(pixels)
    result = premultiplied(with_alpha(function(with_alpha(pixels, covered)), covered))
    return with_alpha(result, pixels[..., 3])


def _scaled(pixels: PixelArray, operation: Any, factors: PixelArray) -> PixelArray:
    """Scales RGB and keeps alpha. NumPy is several times faster on all four channels at once."""
    if is_opaque(pixels):
        return pixels
    result = operation(pixels, factors)
    result[..., 3] = pixels[..., 3]
    return result


def encoded(pixels: PixelArray) -> PixelArray:
    """Converts linear, premultiplied pixels to straight sRGB values."""
    return with_alpha(linear_to_srgb(straight(pixels)), pixels[..., 3])


def transformed(pixels: PixelArray, matrix: Any) -> PixelArray:
    """Converts to other primaries. Within 0.001, Blender's own error, they count as the same."""
    if np.allclose(matrix, np.eye(3), atol=1e-3):
        return pixels
    whole = np.eye(pixels.shape[-1], dtype=np.float32)
    whole[:3, :3] = np.transpose(matrix)
    return np.minimum(pixels, _HUGE) @ whole  # infinity times 0 would spoil the other channels


def grayscale(pixels: PixelArray, weights: tuple[float, ...]) -> PixelArray:
    result = pixels.copy()
    result[..., :3] = pixels[..., :3] @ np.array(weights, dtype=np.float32)[:, None]
    return result
