"""Downsampling and upsampling, for effects that work at a reduced resolution."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ...pipeline import Image, Passes, Size
from ...pipeline.record.fused_downsample import fused_downsample, fused_downsample_by_area
from ...pipeline.record.gaussian import convolve_both, downsample_half

Factor = int | tuple[int, int]  # or one across, and one up

_MAX_FACTOR = 32


def whole_factor(texel: float) -> int:
    """The whole factor for texels `texel` pixels wide. It rounds to the finer, which blurs less."""
    return min(max(int(texel + 0.25), 1), _MAX_FACTOR)


def whole_factors(fx: Passes, texel: float) -> tuple[int, int]:
    """The factors in x and y for texels that are square as displayed."""
    return (whole_factor(texel / fx.pixel_aspect), whole_factor(texel))


def reduced_size(size: Size, factor: Factor | tuple[float, float]) -> Size:
    across, up = factor if isinstance(factor, tuple) else (factor, factor)
    return (math.ceil(size[0] / across), math.ceil(size[1] / up))


def downsample(fx: Passes, image: Image, factor: Factor) -> Image:
    """Downsamples with a tent filter. A box would snap small highlights to its grid."""
    if factor in (1, (1, 1)):
        return image
    size = reduced_size(image.size, factor)
    if factor in (2, (2, 2)):
        return downsample_half(fx, image, size)
    return fx.draw("lib/resample:downsample_tent", size, source=image, factor=factor)


def downsample_exactly(fx: Passes, image: Image, texel: float) -> tuple[Image, tuple[float, float]]:
    """Downsamples an unstored image to square texels `texel` pixels high, and gives the factors.

    For a result whose finest detail shows, where whole factors would make each resolution look
    different. Pixels that are larger than such a texel stay, and get only the blur.
    """
    reach = (min(texel / fx.pixel_aspect, _MAX_FACTOR), min(texel, _MAX_FACTOR))
    factor = (max(reach[0], 1), max(reach[1], 1))
    if max(reach) <= 0.5:
        return image, factor
    if factor == (2, 2):
        return fused_downsample(fx, image, factor), factor
    return fused_downsample_by_area(fx, image, factor, reach), factor


def sum_texels(fx: Passes, image: Image) -> Image:
    """Sums all texels into one, by parallel reduction."""
    while image.size != (1, 1):
        size = reduced_size(image.size, 8)
        image = fx.precise(fx.draw("lib/resample:sum_blocks", size, source=image))
    return image


def upsample(fx: Passes, small: Image, factor: Factor | tuple[float, float]) -> Image:
    """Upsamples bilinearly to the frame's size."""
    if factor in (1, (1, 1)):
        return small
    if isinstance(factor, tuple) and any(part % 1 for part in factor):
        return fx.draw("lib/resample:upsample_fractional", fx.size, source=small, factor=factor)
    return fx.draw("lib/resample:upsample_bilinear", fx.size, source=small, factor=factor, shift=0)


def spaced_taps(
    fx: Passes, image: Image, weights: Sequence[float], spacings: Iterable[float]
) -> Image:
    """Convolves along both axes with symmetric `weights`, which run from the center outward.

    `spacings` has the texels from one tap to the next, across and up.
    """
    across, up = ([(i * x, weight) for i, weight in enumerate(weights[1:], 1)] for x in spacings)
    return convolve_both(fx, image, (weights[0], across), (weights[0], up))


def across_and_up(fx: Passes, factor: tuple[int, int]) -> dict[tuple[int, int], float]:
    """For each axis, how many downsampled texels span a pixel's height."""
    return {(1, 0): 1 / (factor[0] * fx.pixel_aspect), (0, 1): 1 / factor[1]}
