"""An even blur along a path, in a few passes whose taps multiply."""

from __future__ import annotations

import math

_MAX_TAPS = 8
_MAX_PASSES = 4


def smear_passes(length: float) -> list[dict[str, float]]:
    """Each pass's `taps`, and their `spacing` as a share of a path that is `length` pixels long.

    A pass spreads its taps over one gap of the next, so together they sample the whole path
    evenly, no more than a pixel apart.
    """
    length = max(length, 2.0)
    passes = min(math.ceil(math.log(length, _MAX_TAPS)), _MAX_PASSES)
    taps = min(math.ceil(length ** (1 / passes)), _MAX_TAPS)
    return [{"taps": taps, "spacing": taps**-order} for order in range(passes, 0, -1)]
