"""RGB-to-XYZ matrices, and Bradford chromatic adaptation between white points."""

from __future__ import annotations

from typing import Any

import numpy as np

Chromaticity = tuple[float, float]  # CIE 1931 x and y
Primaries = tuple[Chromaticity, Chromaticity, Chromaticity]
Matrix = np.ndarray[Any, Any]

D65 = (0.3127, 0.3290)
REC_709 = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
ACES_WHITE = (0.32168, 0.33767)
AP1 = ((0.713, 0.293), (0.165, 0.830), (0.128, 0.044))

_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_WEAKEST_CONE = 0.05  # a light with no blue at all would ask for an infinite gain


def to_xyz(primaries: Primaries, white: Chromaticity = D65) -> Matrix:
    """The matrix from RGB to CIE XYZ, with (1, 1, 1) at `white`."""
    columns = np.array([(x, y, 1 - x - y) for x, y in primaries]).T
    return columns * np.linalg.solve(columns, _xyz(white))


def adaptation(source: Chromaticity, target: Chromaticity) -> Matrix:
    """Bradford's transform in XYZ: what is white under `source` becomes white under `target`."""
    before, after = (np.maximum(_BRADFORD @ _xyz(w), _WEAKEST_CONE) for w in (source, target))
    return np.linalg.inv(_BRADFORD) @ np.diag(after / before) @ _BRADFORD


def to_xyz_d65(primaries: Primaries, white: Chromaticity = D65) -> Matrix:
    """The matrix from RGB to CIE XYZ, with `white` adapted to D65."""
    return adaptation(white, D65) @ to_xyz(primaries, white)


def _xyz(color: Chromaticity) -> Matrix:
    x, y = color
    return np.array([x, y, 1 - x - y]) / y
