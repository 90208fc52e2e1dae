"""A true Gaussian blur whose cost does not grow with its size.

Halve the picture until sigma is a few texels, blur there with paired taps, and come back up with
a cubic B-spline. Halving and the spline blur too, so their variance is taken off the kernel's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .graph import Image, Size

if TYPE_CHECKING:
    from .passes import Passes

# Texels around each reduced picture. The outermost hold the picture's own border, unmixed with
# its inside, so clamping there equals clamping at full size.
MARGIN = 2
_SMALLEST_SIGMA = 1.45  # in texels of the reduced picture; below it the spline's grid shows
_REACH = 3.5  # sigmas
_MAX_PAIRS = 6


def gaussian(fx: Passes, image: Image, sigma: float) -> Image:
    """`image` blurred with a standard deviation of `sigma` pixels, clamped at the border."""
    levels = max(0, math.floor(math.log2(max(sigma, 1e-6) / _SMALLEST_SIGMA)))
    if levels == 0:
        return _separable(fx, image, sigma)
    small, inner, margin = image, image.size, 0
    for _ in range(levels):
        inner = half(inner)
        padded = (inner[0] + 2 * MARGIN, inner[1] + 2 * MARGIN)
        small = fx.draw("lib/resample:halve", padded, source=small, shift=margin - 2 * MARGIN)
        margin = MARGIN
    factor = 2**levels
    # Each halving adds 3/4 of its source texel squared; the spline adds 1/3 of the last texel's.
    variance = (sigma / factor) ** 2 - (1 - factor**-2) / 4 - 1 / 3
    blurred = _separable(fx, small, math.sqrt(variance))
    return fx.draw(
        "lib/resample:enlarge_cubic", image.size, source=blurred, factor=factor, shift=MARGIN
    )


def half(size: Size) -> Size:
    """The size whose texels are exactly two of `size`'s, with the same corner."""
    return ((size[0] + 1) // 2, (size[1] + 1) // 2)


def convolve(
    fx: Passes,
    image: Image,
    center: float,
    taps: Sequence[tuple[float, float]],
    axis: tuple[int, int],
) -> Image:
    """A symmetric kernel: the centre's weight, and up to eight (offset, weight) for each side."""
    packed = [number for tap in taps for number in tap]
    return fx.draw(
        "lib/resample:convolve",
        image.size,
        source=image,
        axis=axis,
        center=center,
        taps=packed + [0.0] * (16 - len(packed)),
        pairs=len(taps),
    )


def narrow_gaussian(fx: Passes, image: Image, sigma: float, axis: tuple[int, int]) -> Image:
    """Along one axis, for a sigma up to 3.5. A tap reads two texels, placed by their weights."""
    pairs = min(_MAX_PAIRS, max(1, math.ceil(sigma * _REACH / 2)))
    weights = [math.exp(-0.5 * (i / max(sigma, 1e-3)) ** 2) for i in range(2 * pairs + 1)]
    total = 2 * sum(weights) - weights[0]
    taps = []
    for index in range(1, 2 * pairs, 2):
        near, far = weights[index : index + 2]
        taps.append((index + (far / (near + far) if near else 0.0), (near + far) / total))
    return convolve(fx, image, weights[0] / total, taps, axis)


def _separable(fx: Passes, image: Image, sigma: float) -> Image:
    return narrow_gaussian(fx, narrow_gaussian(fx, image, sigma, (1, 0)), sigma, (0, 1))
