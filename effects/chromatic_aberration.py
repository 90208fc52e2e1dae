"""Lateral chromatic aberration: a lens magnifies each wavelength a little differently."""

import math

from ..pipeline import Bool, Category, Effect, Float, Image, Passes, Unit, Values, Vector
from ..pipeline.graph.gizmo_shapes import point

_TAP_SPACING = 2.0  # pixels, at the corners
_STEPS = (2, 4, 8, 16)  # one shader for each


def run(fx: Passes, image: Image, p: Values) -> Image:
    enough = next((n for n in _STEPS if n * _TAP_SPACING >= abs(p.amount)), _STEPS[-1])
    return fx.draw("chromatic_aberration", source=image, steps=enough if p.spectral else 1)


EFFECT = Effect(
    type="chromatic_aberration",
    label="Chromatic Aberration",
    description="Color fringes that grow toward the corners, as from a simple lens",
    category=Category.LENS,
    params=(
        Float(
            "amount", 4.0, "How far red moves out and blue moves in, at the frame's corners",
            limits=(-256, 256), soft=(-24, 24), unit=Unit.PIXELS,
        ),
        Float(
            "falloff", 1.5, "Power of the distance from the center; higher keeps more of it clean",
            limits=(1, 8), soft=(1, 4),
        ),
        Vector("center", (0.5, 0.5), "The point in the frame that stays sharp", soft=(0, 1)),
        Bool("spectral", True, "Spread a smooth rainbow; off, the three channels move apart whole"),
    ),
    run=run,
    reach=lambda p: 2 * abs(p.amount) * (1 + 2 * math.dist(p.center, (0.5, 0.5))) ** p.falloff,
    has_middle=True,
    neutral=lambda p: p.amount == 0,
    spreads_light=True,
    keywords=("fringe", "dispersion", "RGB split"),
    presets={
        "Subtle": {"amount": 2, "falloff": 2.5},
        "Toy Lens": {"amount": 12},
        "RGB Split": {"amount": 16, "falloff": 1, "spectral": False},
    },
    handles=lambda p, frame: [point(p, "center", frame)],
)  # fmt: skip
