"""A true Gaussian blur whose cost does not grow with its size.

Downsample by halves until sigma is a few texels, blur there with paired bilinear taps, and upsample
with a cubic B-spline. Both resamplings blur too, so their variance is taken off the kernel's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..graph.nodes import Image, Size
from .recorder import Recorder

# Texels around each reduced picture. The outermost hold the picture's own border, unmixed with
# its inside, so clamping there equals clamping at full size.
MARGIN = 2
_SMALLEST_SIGMA = 1.45  # in texels of the reduced picture; below it the spline's grid shows
_SMOOTH_SIGMA = 5.0  # in texels; from here on a bilinear tap shows no creases
_REACH = 3.5  # sigmas
_MAX_PAIRS = 6
_WIDEST_SIGMA = 2 * _MAX_PAIRS / _REACH


def gaussian(fx: Recorder, image: Image, sigma: float, across: float | None = None) -> Image:
    """Blur `image` with a standard deviation of `sigma` pixel heights, clamped at the border.

    If `across` is given, it is the horizontal sigma.
    """
    sigmas = ((sigma if across is None else across) / fx.pixel_aspect, sigma)
    sigma = min(sigmas)
    levels = max(0, math.floor(math.log2(max(sigma, 1e-6) / _SMALLEST_SIGMA)))
    if levels == 0:
        return _separable(fx, image, sigmas)
    small, margin = image, 0
    for level in range(1, levels + 1):
        size = _padded(image.size, level)
        small = downsample_half(fx, small, size, margin - 2 * MARGIN)
        margin = MARGIN
    factor = 2**levels
    # The spline's four taps stop at a level that is smooth enough for one bilinear tap.
    stop = max(math.floor(math.log2(sigma / _SMOOTH_SIGMA)), 1) if levels > 1 else 0
    # In its source's texels, a halving adds a variance of 3/4, the spline 1/3, a bilinear tap 1/6.
    added = (factor**2 - 1) / 4 + factor**2 / 3 + (4**stop / 6 if stop else 0)
    blurred = _separable(fx, small, [math.sqrt(x**2 - added) / factor for x in sigmas])
    if not stop:
        return fx.draw(
            "lib/resample:upsample_cubic", image.size, source=blurred, factor=factor, shift=MARGIN
        )
    ratio = 2 ** (levels - stop)
    smooth = fx.draw(
        "lib/resample:upsample_cubic",
        _padded(image.size, stop),
        source=blurred,
        factor=ratio,
        shift=MARGIN - MARGIN / ratio,
    )
    return fx.draw(
        "lib/resample:upsample_bilinear", image.size, source=smooth, factor=2**stop, shift=MARGIN
    )


def half(size: Size) -> Size:
    """Half of `size`, rounded up, so that each texel covers exactly two from the same corner."""
    return ((size[0] + 1) // 2, (size[1] + 1) // 2)


def downsample_half(
    fx: Recorder, image: Image, size: Size, shift: float = 0, is_mirrored: bool = False
) -> Image:
    """Halves `image` with the filter [1, 3, 3, 1] / 8. `shift` is in texels of `image`."""
    given = {"source": image, "shift": shift, "is_mirrored": is_mirrored}
    return fx.draw("lib/resample:downsample_half", size, **given)


def convolve(
    fx: Recorder,
    image: Image,
    center: float,
    taps: Sequence[tuple[float, float]],
    axis: tuple[float, float],
) -> Image:
    """Convolve along `axis` with a symmetric kernel.

    `center` is the middle weight, and `taps` has up to eight (offset, weight) for each side.
    """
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


def narrow_gaussian(fx: Recorder, image: Image, sigma: float, axis: tuple[int, int]) -> Image:
    """Blur along one axis, for a sigma up to 3.5. Each bilinear tap reads two weighted texels."""
    pairs = min(_MAX_PAIRS, max(1, math.ceil(sigma * _REACH / 2)))
    weights = [math.exp(-0.5 * (i / max(sigma, 1e-3)) ** 2) for i in range(2 * pairs + 1)]
    total = 2 * sum(weights) - weights[0]
    taps = []
    for index in range(1, 2 * pairs, 2):
        near, far = weights[index : index + 2]
        taps.append((index + (far / (near + far) if near else 0.0), (near + far) / total))
    return convolve(fx, image, weights[0] / total, taps, axis)


def _separable(fx: Recorder, image: Image, sigmas: Sequence[float]) -> Image:
    """Blur across and then up.

    Pixels that are not square can make one sigma too wide for a pass. Variances add, and each pass
    leaves the picture smooth enough for taps twice as far apart.
    """
    for sigma, (x, y) in zip(sigmas, ((1, 0), (0, 1)), strict=True):
        while sigma > _WIDEST_SIGMA:
            image = narrow_gaussian(fx, image, _WIDEST_SIGMA, (x, y))
            sigma, x, y = math.sqrt(sigma**2 - _WIDEST_SIGMA**2) / 2, 2 * x, 2 * y
        image = narrow_gaussian(fx, image, sigma, (x, y))
    return image


def _padded(size: Size, level: int) -> Size:
    for _ in range(level):
        size = half(size)
    return (size[0] + 2 * MARGIN, size[1] + 2 * MARGIN)
