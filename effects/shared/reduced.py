"""Blurs as games do them: a few taps, on a picture that is smaller by a whole factor."""

from __future__ import annotations

from collections.abc import Sequence

from ...pipeline import Image, Passes, Size
from ...pipeline.gaussian import convolve

Factor = int | tuple[int, int]  # or one across, and one up

_MAX_FACTOR = 32


def whole_factor(texel: float) -> int:
    """The reduction for texels `texel` pixels wide. It errs to the finer, which blurs less."""
    return min(max(int(texel + 0.25), 1), _MAX_FACTOR)


def whole_factors(fx: Passes, texel: float) -> tuple[int, int]:
    """Across and up, for texels that are square as displayed."""
    return (whole_factor(texel / fx.pixel_aspect), whole_factor(texel))


def reduced_size(size: Size, factor: Factor) -> Size:
    across, up = factor if isinstance(factor, tuple) else (factor, factor)
    return (-(-size[0] // across), -(-size[1] // up))


def shrink(fx: Passes, image: Image, factor: Factor) -> Image:
    """Averages under a tent: plain blocks would snap small highlights to their grid."""
    if factor in (1, (1, 1)):
        return image
    size = reduced_size(image.size, factor)
    if factor in (2, (2, 2)):
        return fx.draw("lib/resample:halve", size, source=image, shift=0)
    return fx.draw("lib/resample:shrink", size, source=image, factor=factor)


def total(fx: Passes, image: Image) -> Image:
    """The sum of its texels, in one."""
    while image.size != (1, 1):
        size = reduced_size(image.size, 8)
        image = fx.precise(fx.draw("lib/resample:sum_blocks", size, source=image))
    return image


def enlarge(fx: Passes, small: Image, factor: Factor) -> Image:
    """Back to the frame's size, bilinearly."""
    if factor in (1, (1, 1)):
        return small
    return fx.draw("lib/resample:enlarge_linear", fx.size, source=small, factor=factor, shift=0)


def spaced_taps(
    fx: Passes, image: Image, weights: Sequence[float], spacing: float, axis: tuple[int, int]
) -> Image:
    """A symmetric kernel, given from its centre outwards, with taps `spacing` texels apart."""
    taps = [(index * spacing, weight) for index, weight in enumerate(weights)]
    return convolve(fx, image, weights[0], taps[1:], axis)


def across_and_up(fx: Passes, factor: tuple[int, int]) -> dict[tuple[int, int], float]:
    """For each axis, the reduced texels in a pixel's height."""
    return {(1, 0): 1 / (factor[0] * fx.pixel_aspect), (0, 1): 1 / factor[1]}
