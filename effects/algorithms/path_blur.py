"""A box blur along a path, in a few passes whose taps multiply."""

import math

TAPS = 4
_MAX_PASSES = 6


def tap_spacings(length: float) -> list[float]:
    """For each pass, the distance between its taps as a share of a path of `length` pixels.

    A pass spreads its taps over one gap of the next, so together they sample the whole path
    evenly, no more than a pixel apart.
    """
    passes = min(math.ceil(math.log(max(length, TAPS), TAPS)), _MAX_PASSES)
    return [TAPS**-order for order in range(passes, 0, -1)]
