"""A 1D look-up table as a texture, folded into rows since it may exceed a texture's width."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...pipeline import Table

_WIDTH = 1024  # as lib/lut_1d.glsl reads it


def lut_1d_table(entries: np.ndarray[Any, Any]) -> Table:
    """The texture for `entries` of shape `(count, 3)`."""
    texels = np.zeros((-(-len(entries) // _WIDTH), _WIDTH, 4), dtype=np.float32)
    texels.reshape(-1, 4)[: len(entries), :3] = entries
    return Table(texels)
