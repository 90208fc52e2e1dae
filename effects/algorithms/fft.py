"""A Stockham fast Fourier transform (FFT) on the GPU, of RG and BA as two complex numbers."""

from __future__ import annotations

import math
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from ...pipeline import Image, Passes, Table

LONGEST = 1000
# Each side that three passes can transform, with their radices: those that take the fewest taps.
_RADICES = {
    math.prod(radices): radices
    for radices in sorted(combinations_with_replacement(range(1, 11), 3), key=sum, reverse=True)
}


def fitting_side(length: int) -> int:
    """The shortest side of at least `length` texels that `transform` takes."""
    return min(side for side in _RADICES if side >= length)


def transform(fx: Passes, image: Image, inverse: bool = False) -> Image:
    """The 2D FFT or its inverse, not normalized. Both sides must come from `fitting_side`."""
    image = fx.precise(image)
    for axis, side in zip(((1, 0), (0, 1)), image.size, strict=True):
        done = 1
        for radix in (x for x in _RADICES[side] if x > 1):
            given = {"axis": axis, "radix": radix, "done": done, "turn": 1 if inverse else -1}
            step = fx.draw(
                "lib/fft:fft_step", image.size, source=image, roots=_roots(side), **given
            )
            image, done = fx.precise(step), done * radix
    return image


@cache
def _roots(side: int) -> Table:
    """A table of the roots of unity. A GPU's coarse sine would leave faint copies of the sun."""
    angles = np.arange(side) * math.tau / side
    return Table(np.dstack([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles]))
