"""A color lookup table (LUT) in memory, whatever file it came from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

Entries = np.ndarray[Any, np.dtype[np.float32]]
Triple = tuple[float, ...]

MAX_1D_SIZE = 65536
MAX_3D_SIZE = 129
LARGEST = 1e15  # of a matrix's numbers and results, so that their products stay finite


@dataclass(frozen=True, eq=False)
class LutStage:
    """One table of a LUT, whose first entry is for the input `low` and whose last is for `high`.

    `entries` is `(size, 3)`, a curve for each channel, or `(blue, green, red, 3)`, a cube.
    """

    entries: Entries
    low: Triple = (0.0, 0.0, 0.0)
    high: Triple = (1.0, 1.0, 1.0)
    is_trilinear: bool = False  # a cube is otherwise interpolated tetrahedrally

    @property
    def is_cube(self) -> bool:
        return self.entries.ndim == 4

    @property
    def size(self) -> int:
        return len(self.entries)


@dataclass(frozen=True, eq=False)
class HalfCurves:
    """A curve for each channel, with an entry for each of `half_floats`."""

    entries: Entries


@dataclass(frozen=True, eq=False)
class MatrixStage:
    """`matrix` × color + `offset`, clamped between `low` and `high`."""

    matrix: np.ndarray[Any, Any]
    offset: np.ndarray[Any, Any]
    low: float = -LARGEST
    high: float = LARGEST


Stage = LutStage | HalfCurves | MatrixStage
Lut = tuple[Stage, ...]  # applied in order


def half_floats() -> Entries:
    """Returns every finite 16-bit float in rising order: 1024 to a stop, out to ±65504."""
    positive = np.arange(1, 0x7C00, dtype=np.uint16).view(np.float16)
    return np.concatenate([-positive[::-1], [0], positive], dtype=np.float32)


def identity_cube(size: int) -> Entries:
    """Returns the cube that changes no color."""
    blue, green, red = np.indices((size,) * 3, dtype=np.float32) / np.float32(size - 1)
    return np.stack([red, green, blue], axis=-1)
