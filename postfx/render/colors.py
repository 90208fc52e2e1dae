"""Colour arithmetic on the CPU, at the border between the pipeline and files."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..pipeline.graph import PixelArray


def srgb_to_linear(values: Any) -> PixelArray:
    curve = ((np.maximum(values, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(values > 0.04045, curve, values / 12.92).astype(np.float32, copy=False)


def linear_to_srgb(values: Any) -> PixelArray:
    curve = 1.055 * np.maximum(values, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(values > 0.0031308, curve, values * 12.92).astype(np.float32, copy=False)


def premultiplied(straight: PixelArray) -> PixelArray:
    pixels = straight.copy()
    pixels[..., :3] *= pixels[..., 3:]
    return pixels


def straight(pixels: PixelArray) -> PixelArray:
    divided = pixels.copy()
    np.divide(pixels[..., :3], pixels[..., 3:], out=divided[..., :3], where=pixels[..., 3:] > 0)
    return divided


def grey(pixels: PixelArray) -> PixelArray:
    result = pixels.copy()
    result[..., :3] = pixels[..., :3] @ np.array([[0.2126], [0.7152], [0.0722]], dtype=np.float32)
    return result


def dithered(display: PixelArray, intensity: float) -> Any:
    """Bytes from display values, with triangular noise of one step at intensity 1, as Blender's."""
    chance = np.random.default_rng(0)
    shape = (*display.shape[:2], 1)
    noise = chance.random(shape, dtype=np.float32) - chance.random(shape, dtype=np.float32)
    steps = display * 255 + 0.5
    color = display[..., :3]
    # Black and white stay pure.
    steps[..., :3] += noise * (0.84 * intensity) * ((color > 1e-4) & (color < 1 - 1e-4))
    return np.clip(steps, 0, 255).astype(np.uint8)
