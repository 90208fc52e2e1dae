"""The log encodings that LUTs are made for, with the figures that their makers publish."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .colorimetry import ACES_WHITE, AP1, D65, REC_709, Chromaticity, Matrix, Primaries, to_xyz_d65

_LOG10_OF_2 = math.log10(2)


@dataclass(frozen=True)
class LogCurve:
    """A log encoding: `gain` log2(x + `shift`) + `offset`, and below `cut` a line to `black`."""

    gain: float
    shift: float
    offset: float
    cut: float
    black: float

    @property
    def slope(self) -> float:
        return (self.gain * math.log2(self.cut + self.shift) + self.offset - self.black) / self.cut

    @property
    def terms(self) -> dict[str, tuple[float, ...]]:
        """The curve as arguments for shaders/lut.glsl."""
        return {
            "arc": (self.gain, self.shift, self.offset),
            "toe": (self.slope, self.black, self.cut),
        }

    def decode(self, code: Matrix) -> Matrix:
        line = (code - self.black) / self.slope
        return np.where(
            line > self.cut, np.exp2((code - self.offset) / self.gain) - self.shift, line
        )


@dataclass(frozen=True)
class LogSpace:
    """A color space that a LUT may expect: a log curve with its primaries."""

    label: str
    description: str
    curve: LogCurve
    primaries: Primaries = REC_709
    white: Chromaticity = D65

    @property
    def is_camera_log(self) -> bool:
        """Whether it has its own primaries, and LUTs that give sRGB. Else both are the scene's."""
        return self.primaries != REC_709

    @cached_property
    def from_scene(self) -> Matrix:
        """The matrix from Rec. 709 to its primaries."""
        return np.linalg.solve(to_xyz_d65(self.primaries, self.white), to_xyz_d65(REC_709))

    @cached_property
    def to_scene(self) -> Matrix:
        return np.linalg.inv(self.from_scene)


def _base_10(c: float, a: float, b: float, d: float, cut: float, black: float) -> LogCurve:
    """The curve for the usual form, c log10(a x + b) + d."""
    return LogCurve(c * _LOG10_OF_2, b / a, d + c * math.log10(a), cut, black)


_LOG_C = _base_10(0.247190, 5.555556, 0.052272, 0.385537, 0.010591, 0.092809)

# Its LUTs give linear display light, not display values, so PostFX reads them and writes none.
UNITY_LOG = LogSpace(
    "Unity Log",
    "An external LUT of HDRP or Post Processing v2, in place of the view transform",
    _base_10(0.244161, 5.555556, 0.047996, 0.386036, 1e-4, 0.064038),  # LogC at EI 1000, no toe
)

LOG_SPACES = {
    "log": LogSpace(
        "Log", "The LogC3 curve with the scene's own primaries, as PostFX exports it", _LOG_C
    ),
    "arri_logc3": LogSpace(
        "ARRI LogC3",
        "LogC3 at EI 800, in ARRI Wide Gamut 3",
        _LOG_C,
        ((0.684, 0.313), (0.221, 0.848), (0.0861, -0.102)),
    ),
    "sony_slog3": LogSpace(
        "Sony S-Log3",
        "S-Log3, in S-Gamut3.Cine",
        _base_10(261.5 / 1023, 1 / 0.19, 0.01 / 0.19, 420 / 1023, 0.01125, 95 / 1023),
        ((0.766, 0.275), (0.225, 0.8), (0.089, -0.087)),
    ),
    "panasonic_vlog": LogSpace(
        "Panasonic V-Log",
        "V-Log, in V-Gamut",
        _base_10(0.241514, 1.0, 0.00873, 0.598206, 0.01, 0.125),
        ((0.73, 0.28), (0.165, 0.84), (0.1, -0.03)),
    ),
    "acescct": LogSpace(
        "ACEScct",
        "The grading space of ACES, in AP1",
        LogCurve(1 / 17.52, 0.0, 9.72 / 17.52, 2**-7, 0.0729055341958355),
        AP1,
        ACES_WHITE,
    ),
}
