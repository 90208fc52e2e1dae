"""The discrete Fourier transform of RG and BA as two complex numbers, in Stockham's order."""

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
    return min(side for side in _RADICES if side >= length)


def transform(fx: Passes, image: Image, inverse: bool = False) -> Image:
    """Both sides must be fitting ones. Neither way divides by the number of texels."""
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
    """A GPU's own sine is too coarse: its error would show as faint copies of the sun."""
    angles = np.arange(side) * math.tau / side
    return Table(np.dstack([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles]))
