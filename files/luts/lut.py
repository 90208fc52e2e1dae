"""A color lookup table (LUT) in memory, whatever file it came from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

Entries = np.ndarray[Any, np.dtype[np.float32]]
Triple = tuple[float, ...]

MAX_1D_SIZE = 65536
MAX_3D_SIZE = 129


@dataclass(frozen=True, eq=False)
class LutStage:
    """One table of a LUT, whose first entry is for the input `low` and whose last is for `high`.

    `entries` is `(size, 3)`, a curve for each channel, or `(blue, green, red, 3)`, a cube.
    """

    entries: Entries
    low: Triple = (0.0, 0.0, 0.0)
    high: Triple = (1.0, 1.0, 1.0)

    @property
    def is_cube(self) -> bool:
        return self.entries.ndim == 4

    @property
    def size(self) -> int:
        return len(self.entries)


Lut = tuple[LutStage, ...]  # applied in order


def identity_cube(size: int) -> Entries:
    """Returns the cube that changes no color."""
    blue, green, red = np.indices((size,) * 3, dtype=np.float32) / np.float32(size - 1)
    return np.stack([red, green, blue], axis=-1)
