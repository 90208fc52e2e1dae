"""Deband: removes the banding that a low bit depth leaves in a gradient."""

from ..pipeline import Category, Effect, Float, Image, Passes, Space, Unit, Values


def run(fx: Passes, image: Image, p: Values) -> Image:
    return fx.draw("deband", source=image)


EFFECT = Effect(
    type="deband",
    label="Deband",
    description="Smooth the bands in skies and other gradients, and keep edges and texture",
    category=Category.IMAGE,
    space=Space.GAMMA,
    params=(
        Float(
            "threshold",
            3.0,
            "Differences up to this many 8-bit levels are banding; twice that is surely detail",
            limits=(0, 64),
            soft=(0, 16),
        ),
        Float(
            "radius",
            48.0,
            "How far it smooths; about the width of a band is enough",
            limits=(0, 512),
            soft=(4, 128),
            unit=Unit.PIXELS,
        ),
        Float(
            "dither",
            0.0,
            "Noise, in 8-bit levels, that keeps an 8-bit file from banding again",
            limits=(0, 8),
            soft=(0, 2),
        ),
    ),
    run=run,
    reach=lambda p: p.radius,
    neutral=lambda p: (p.threshold <= 0 or p.radius <= 0) and p.dither <= 0,
    example={"threshold": 16},
    keywords=("banding", "dither", "gradient"),
    presets={
        "Gentle": {"threshold": 1.5, "radius": 24},
        "Strong": {"threshold": 6, "radius": 96, "dither": 1},
    },
)
