"""Converts Blender's working color space and displays to the pipeline's `Gamut` and `Display`."""

from __future__ import annotations

from functools import cache

import numpy as np
from mathutils import Color

from ..color.gamut import Display, Gamut, Signal
from ..color.spaces import SPACES
from ..host.arrays import PixelArray
from ..host.compat import working_space

# Those of Blender's own configuration. Any other's values are treated as sRGB's.
SIGNALS = {
    "sRGB": Signal.SRGB,
    "Display P3": Signal.SRGB,
    "Rec.1886": Signal.GAMMA_2_4,
    "Rec.2020": Signal.GAMMA_2_4,
    "Rec.2100-PQ": Signal.PQ,
    "Rec.2100-HLG": Signal.HLG,
}


def from_rec_709() -> PixelArray:
    """Returns the matrix from linear Rec.709 to the working space."""
    columns = [Color(axis).from_rec709_linear_to_scene_linear()[:] for axis in np.eye(3).tolist()]
    return np.array(columns, dtype=np.float32).T


def working_gamut() -> Gamut:
    return _gamut_of(working_space())


@cache
def display_named(name: str, is_emulated: bool = False) -> Display:
    if name not in SIGNALS:
        return Display()
    return Display(Gamut.of(SPACES[name].to_rec_709), SIGNALS[name], is_emulated)


@cache
def _gamut_of(working: str) -> Gamut:
    return Gamut.of(np.linalg.inv(from_rec_709()))
