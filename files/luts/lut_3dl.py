"""Reads `.3dl` files, of Autodesk's Lustre and Flame, and of Nuke. Blue changes fastest."""

from __future__ import annotations

import io
import math
from array import array

import numpy as np

from ...host.errors import PostFXError
from .lut import MAX_3D_SIZE, Lut, LutStage

_IGNORED = ("3dmesh", "lut8", "lut10", "lut12", "lut16", "gamma")
_DEPTHS = (8, 10, 12, 16)
_LARGEST = 2**20


def parse(content: bytes) -> Lut:
    """Reads an optional line of input levels, and then the cube."""
    first, values, bits = _read(content)
    size = round(math.cbrt(len(values) // 3))
    if len(first) == 3 and size**3 != len(values) // 3:  # it was a row like the others
        first, values = [], array("f", first) + values
        size = round(math.cbrt(len(values) // 3))
    rows = np.array(values, dtype=np.float32).reshape(-1, 3)
    if size < 2 or size**3 != len(rows):
        raise PostFXError(f"{len(rows)} rows are no cube, such as the 4913 of the size 17")
    white = 2**bits - 1 if bits else _white(float(rows.max()))
    cube = LutStage((rows / np.float32(white)).reshape(size, size, size, 3).swapaxes(0, 2))
    if len(first) < 2:
        return (cube,)
    levels = np.array(first, dtype=np.float32) / np.float32(_white(max(first)))
    is_even = np.abs(levels - np.linspace(0, 1, len(levels))).max() < 2 / 1023
    return (cube,) if is_even else (LutStage(np.repeat(levels[:, None], 3, axis=1)), cube)


def _read(content: bytes) -> tuple[list[float], array[float], int]:
    """Returns the first line of numbers, all later numbers, and the output's bits if stated."""
    first: list[float] = []
    values, bits = array("f"), 0
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(lines, 1):
        words = line.partition("#")[0].lower().split(maxsplit=4096)
        if not words or words[0] in _IGNORED or words[0].startswith("<"):
            continue
        if words[0] == "mesh":
            bits = next((x for x in range(8, 17) if words[2:] == [str(x)]), 0)
            continue
        try:
            numbers = [float(word) for word in words]
        except ValueError:
            numbers = [math.nan]
        if not all(abs(x) < _LARGEST for x in numbers) or (first and len(numbers) != 3):
            raise PostFXError(f"line {number}: a row needs 3 numbers, not {line.strip()[:40]!r}")
        if len(values) == 3 * MAX_3D_SIZE**3:
            raise PostFXError(f"larger than the limit of {MAX_3D_SIZE} entries a side")
        if first:
            values.extend(numbers)
        first = first or numbers
    return first, values, bits


def _white(largest: float) -> int:
    """Guesses the code value of white. As in OpenColorIO, values may overshoot to twice white."""
    if largest < 4:
        return 1
    return 2 ** next((bits for bits in _DEPTHS if largest < 2 ** (bits + 1)), 16) - 1
