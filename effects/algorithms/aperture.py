"""The camera's aperture, for the effects that show its shape."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ...pipeline import Bool, Float, Int, Lens, Param, Passes, Unit, Values

RATIOS = (0.25, 4.0)


class Aperture(NamedTuple):
    blades: int
    rotation: float  # an edge's middle faces this way, as in Cycles and Depth of Field
    ratio: float  # height over width


def aperture_params(
    about_blades: str, can_be_round: bool, shown: Callable[[Values], bool] | None = None
) -> tuple[Param, ...]:
    return (
        Bool(
            "use_camera", True,
            "Share the camera's aperture with Depth of Field. If that is round, these blades "
            "still count",
            shown=shown,
        ),
        Int(
            "blades", 0 if can_be_round else 6,
            f"{about_blades}. With Use Camera, a camera's blades come first",
            limits=(0 if can_be_round else 3, 16), shown=shown,
        ),
        Float(
            "rotation", 0.26, "Turn of the aperture",
            soft=(-math.pi, math.pi), unit=Unit.ANGLE, shown=shown or (lambda p: p.blades >= 3),
        ),
    )  # fmt: skip


def ratio_of(lens: Lens) -> float:
    return min(max(lens.blade_ratio, RATIOS[0]), RATIOS[1])


def aperture(fx: Passes, p: Values) -> Aperture:
    if not p.use_camera:
        return Aperture(p.blades, p.rotation, 1.0)
    lens = fx.lens
    ratio = ratio_of(lens)
    if lens.blades < 3:
        return Aperture(p.blades, p.rotation, ratio)
    return Aperture(lens.blades, lens.blade_rotation, ratio)
