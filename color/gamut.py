"""The primaries of an image, and the display that it is bound for."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

_REC_709_LUMA = (0.2126, 0.7152, 0.0722)
_SAME = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Gamut:
    """A set of RGB primaries, Rec. 709 by default. White is (1, 1, 1) in each."""

    to_rec_709: tuple[float, ...] = _SAME  # a matrix, row by row

    @staticmethod
    def of(to_rec_709: Any) -> Gamut:
        """The gamut with this matrix. Within 0.001, Blender's own error, it counts as Rec. 709."""
        numbers = np.ravel(to_rec_709)
        return Gamut() if np.allclose(numbers, _SAME, atol=1e-3) else Gamut(tuple(numbers.tolist()))

    def into(self, other: Gamut) -> Any:
        """The matrix from these primaries to the other's."""
        return np.eye(3) if other == self else np.linalg.solve(other._matrix, self._matrix)

    @cached_property
    def luma(self) -> tuple[float, ...]:
        return tuple((_REC_709_LUMA @ self._matrix).tolist())

    @property
    def _matrix(self) -> Any:
        return np.reshape(self.to_rec_709, (3, 3))


class Signal(IntEnum):
    """A display's transfer function. SIGNAL_* in lib/display.glsl."""

    SRGB = 0
    GAMMA_2_4 = 1
    PQ = 2
    HLG = 3


@dataclass(frozen=True)
class Display:
    """The display whose light a display-referred image holds. 1 is white, and HDR goes beyond."""

    gamut: Gamut = Gamut()
    signal: Signal = Signal.SRGB
    is_emulated: bool = (
        False  # Blender converts it to sRGB for the screen; else it sends the values
    )

    @cached_property
    def on_screen(self) -> dict[str, Any]:
        """The arguments for `on_screen` in lib/display.glsl."""
        to_screen = self.gamut.into(Gamut()).T.ravel().tolist()
        return {"signal": int(self.signal), "is_emulated": self.is_emulated, "to_screen": to_screen}
