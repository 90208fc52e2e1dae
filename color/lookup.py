"""Transfer curves as lookup tables, for pixels that are stored as integers.

A table is several times faster than raising every value to a power.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from ..host.arrays import PixelArray
from .pixel_math import linear_to_srgb
from .spaces import TransferCurve

_BAND = 2**16  # values at a time; the steps between then stay in the processor's cache
_DROPPED_BITS = 11  # of a float, as an index: that leaves an error of 0.008 of a step


def decoded(values: PixelArray, curve: TransferCurve, bits: int) -> PixelArray:
    """Convert values from 0 to 1, which have at most that many bits, to linear light."""
    if bits > 16 or not curve.is_per_channel:
        return curve.decode(values).astype(np.float32, copy=False)
    kind = np.uint8 if bits <= 8 else np.uint16
    last = np.iinfo(kind).max
    table, light = _levels(curve, last + 1), np.empty(values.shape, np.float32)
    for rows in _bands(values):
        table.take((values[rows] * last + 0.5).astype(kind), out=light[rows], mode="clip")
    return light


def srgb_bytes(light: PixelArray) -> np.ndarray:
    """Encode linear light as sRGB bytes."""
    table, encoded = _srgb_table(), np.empty(light.shape, np.uint8)
    for rows in _bands(light):  # a negative float is a negative integer, so both ends clip
        table.take(light[rows].view(np.int32) >> _DROPPED_BITS, out=encoded[rows], mode="clip")
    return encoded


def _bands(pixels: np.ndarray) -> Iterator[slice]:
    step = max(_BAND // pixels[0].size, 1)
    return (slice(row, row + step) for row in range(0, len(pixels), step))


@lru_cache(maxsize=4)  # each ICC profile may bring a curve of its own
def _levels(curve: TransferCurve, count: int) -> PixelArray:
    return curve.decode(np.linspace(0, 1, count)).astype(np.float32)


@cache
def _srgb_table() -> np.ndarray:
    """The sRGB byte of each float from 0 to 1, indexed by the float's leading bits."""
    last = np.float32(1).view(np.int32) >> _DROPPED_BITS
    middles = (np.arange(last + 1, dtype=np.int32) * 2 + 1) << (_DROPPED_BITS - 1)
    return (linear_to_srgb(middles.view(np.float32)).clip(0, 1) * 255 + 0.5).astype(np.uint8)
