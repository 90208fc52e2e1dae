"""Convolution with an image as the kernel, by FFT, for Glare."""

from __future__ import annotations

import math
from typing import Any

from ...pipeline import Image, Passes, Size
from . import fft
from .resample import downsample, reduced_size, upsample, whole_factors

_MOST_TAPS = 32  # along a side of one of the kernel's texels


def convolve_with_image(
    fx: Passes, light: Image, picture: Any, length: float
) -> tuple[Image, Image]:
    """Returns the light that leaves each pixel, and the light that arrives.

    The kernel's longer side spans twice `length`.
    """
    radii = (length / fx.pixel_aspect, length)
    wanted = whole_factors(fx, 3 * fx.scale)
    x, y = (
        max(least, math.ceil((max(side, radius) + radius) / (fft.LONGEST - 4)))
        for least, side, radius in zip(wanted, fx.size, radii, strict=True)
    )
    small, radii = downsample(fx, light, (x, y)), (max(radii[0] / x, 0.5), max(radii[1] / y, 0.5))
    # Wide enough that no light comes round from the other side, and for the whole kernel.
    width, height = (
        fft.fitting_side(math.ceil(max(side, radius + 1) + radius + 1))
        for side, radius in zip(small.size, radii, strict=True)
    )
    grid = (width, height)
    weights = fft.transform(fx, _kernel(fx, picture, radii, grid))
    spectrum = fft.transform(fx, fx.draw("glare_padded", grid, light=small))
    product = fx.draw("glare_product", grid, spectrum=spectrum, weights=weights)
    spread = fx.draw("glare_cropped", small.size, padded=fft.transform(fx, product, True))
    return fx.draw("glare_taken", light=light, weights=weights), upsample(fx, spread, (x, y))


def _kernel(fx: Passes, picture: Any, radii: tuple[float, float], grid: Size) -> Image:
    """Resamples `picture` into the FFT's grid. Every pixel counts, as one may hold most light."""
    cell = [max(picture.size) / (2 * x * side) for x, side in zip(radii, picture.size, strict=True)]
    is_straight = picture.is_straight
    while max(cell[0] * picture.width, cell[1] * picture.height) > _MOST_TAPS:
        size = reduced_size(picture.size, 8)
        smaller = fx.draw("glare_downsample", size, picture=picture, is_straight=is_straight)
        picture, is_straight = fx.precise(smaller), False
    return fx.draw("glare_kernel", grid, picture=picture, is_straight=is_straight, cell=cell)
