"""A true Gaussian blur whose cost does not grow with its size.

Downsample by powers of two until sigma is a few texels, blur there with paired bilinear taps, and
upsample with a cubic B-spline. Both resamplings blur too, so their variance is taken off the
kernel's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..graph.nodes import Image, Size
from .recorder import Recorder

# A symmetric kernel: its middle weight, and up to eight (offset, weight) for each side.
Kernel = tuple[float, Sequence[tuple[float, float]]]

# Texels around each reduced picture. The outermost hold the picture's own border, unmixed with
# its inside, so clamping there equals clamping at full size.
MARGIN = 2
_SMALLEST_SIGMA = 1.45  # in texels of the reduced picture; below it the spline's grid shows
_REACH = 3.5  # sigmas
_NEGLIGIBLE = 1e-5  # a tap's weight
_MAX_PAIRS = 6
_MAX_SQUARE_PAIRS = 2  # up to 5×5 taps cost less than writing and reading the picture once more
_WIDEST_SIGMA = 2 * _MAX_PAIRS / _REACH


def gaussian(fx: Recorder, image: Image, sigma: float, across: float | None = None) -> Image:
    """Blur `image` with a standard deviation of `sigma` pixel heights, clamped at the border.

    If `across` is given, it is the horizontal sigma.
    """
    blurred, factor = reduced_gaussian(fx, image, sigma, across)
    if factor == 1:
        return blurred
    return fx.draw(
        "lib/resample:upsample_cubic", image.size, source=blurred, factor=factor, shift=MARGIN
    )


def reduced_gaussian(
    fx: Recorder, image: Image, sigma: float, across: float | None = None
) -> tuple[Image, int]:
    """`gaussian` before it is upsampled, and the factor by which it is smaller.

    At a factor above 1 it has a `MARGIN`, and is meant to be read with `tap_cubic`.
    """
    sigmas = ((sigma if across is None else across) / fx.pixel_aspect, sigma)
    levels = max(0, math.floor(math.log2(max(min(sigmas), 1e-6) / _SMALLEST_SIGMA)))
    if levels == 0:
        return _separable(fx, image, sigmas), 1
    small, margin = image, 0
    for level in range(2, levels + 1, 2):
        given = {"source": small, "shift": margin - 4 * MARGIN}
        small = fx.draw("lib/resample:downsample_quarter", _padded(image.size, level), **given)
        margin = MARGIN
    if levels % 2:
        small = downsample_half(fx, small, _padded(image.size, levels), margin - 2 * MARGIN)
    factor = 2**levels
    # In its source's texels, a halving adds a variance of 3/4, and the spline 1/3.
    added = (factor**2 - 1) / 4 + factor**2 / 3
    return _separable(fx, small, [math.sqrt(x**2 - added) / factor for x in sigmas]), factor


def half(size: Size) -> Size:
    """Half of `size`, rounded up, so that each texel covers exactly two from the same corner."""
    return ((size[0] + 1) // 2, (size[1] + 1) // 2)


def downsample_half(fx: Recorder, image: Image, size: Size, shift: float = 0) -> Image:
    """Halves `image` with the filter [1, 3, 3, 1] / 8. `shift` is in texels of `image`."""
    return fx.draw("lib/resample:downsample_half", size, source=image, shift=shift)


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
    given = {"axis": axis, "center": center, "taps": _packed(taps), "pairs": len(taps)}
    return fx.draw("lib/resample:convolve", image.size, source=image, **given)


def convolve_both(fx: Recorder, image: Image, across: Kernel, up: Kernel) -> Image:
    """Convolve along both axes: in one pass if the kernels are short, else in two."""
    pairs = max(len(across[1]), len(up[1]))
    if pairs > _MAX_SQUARE_PAIRS:
        return convolve(fx, convolve(fx, image, *across, (1, 0)), *up, (0, 1))
    taps = {"across": _packed(across[1]), "up": _packed(up[1])[:4]}
    given = {"centers": (across[0], up[0]), "pairs": pairs, "rows": pairs, **taps}
    return fx.draw("lib/resample:convolve_both", image.size, source=image, **given)


def narrow_gaussian(fx: Recorder, image: Image, sigma: float, axis: tuple[int, int]) -> Image:
    """Blur along one axis, for a sigma up to 3.5."""
    return convolve(fx, image, *_kernel(sigma), axis)


def _kernel(sigma: float) -> Kernel:
    """A narrow Gaussian, in bilinear taps that each read two weighted texels."""
    pairs = min(_MAX_PAIRS, max(1, math.ceil(sigma * _REACH / 2)))
    weights = [math.exp(-0.5 * (i / max(sigma, 1e-3)) ** 2) for i in range(2 * pairs + 1)]
    if pairs > 1 and weights[-2] < _NEGLIGIBLE:
        del weights[-2:]
    total = 2 * sum(weights) - weights[0]
    taps = []
    for index in range(1, len(weights), 2):
        near, far = weights[index : index + 2]
        taps.append((index + (far / (near + far) if near else 0.0), (near + far) / total))
    return weights[0] / total, taps


def _packed(taps: Sequence[tuple[float, float]]) -> list[float]:
    """The taps as the sixteen numbers of a mat4."""
    return [number for tap in taps for number in tap] + [0.0] * (16 - 2 * len(taps))


def _separable(fx: Recorder, image: Image, sigmas: Sequence[float]) -> Image:
    """Blur across and then up.

    Pixels that are not square can make one sigma too wide for a pass. Variances add, and each pass
    leaves the picture smooth enough for taps twice as far apart.
    """
    kernels = []
    for sigma, (x, y) in zip(sigmas, ((1, 0), (0, 1)), strict=True):
        stride = 1
        while sigma > _WIDEST_SIGMA:
            image = narrow_gaussian(fx, image, _WIDEST_SIGMA, (x * stride, y * stride))
            sigma, stride = math.sqrt(sigma**2 - _WIDEST_SIGMA**2) / 2, 2 * stride
        center, taps = _kernel(sigma)
        kernels.append((center, [(offset * stride, weight) for offset, weight in taps]))
    return convolve_both(fx, image, *kernels)


def _padded(size: Size, level: int) -> Size:
    for _ in range(level):
        size = half(size)
    return (size[0] + 2 * MARGIN, size[1] + 2 * MARGIN)
