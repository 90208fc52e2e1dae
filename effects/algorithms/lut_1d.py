"""A 1D look-up table as a texture, folded into rows since it may exceed a texture's width."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...pipeline import Table

_WIDTH = 1024  # as lib/lut_1d.glsl reads it


def lut_1d_table(entries: np.ndarray[Any, Any]) -> Table:
    """The texture for `entries` of shape `(count, 3)`."""
    rows = -(-len(entries) // _WIDTH)
    texels = np.zeros((rows * _WIDTH, 3, 4), dtype=np.float32)
    texels[: len(entries), :, 0] = entries
    texels[: len(entries) - 1, :, 1] = np.diff(entries, axis=0)
    return Table(texels.reshape(rows, _WIDTH, 3, 4).swapaxes(1, 2).reshape(rows, -1, 4))
