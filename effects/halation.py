"""Halation: strong light passes through film, and comes back off its base into the red layer."""

from ..pipeline import Category, Color, Effect, Float, Image, Passes, Unit, Values
from ..pipeline.record.gaussian import gaussian
from .algorithms.bloom_pyramid import BELOW_THRESHOLD, highlights, threshold_param


def run(fx: Passes, image: Image, p: Values) -> Image:
    light = fx.half(fx.draw("halation_light", light=highlights(fx, image)))
    near, far = (gaussian(fx, light, p.radius / sigmas) for sigmas in (8, 3))
    spread = fx.draw("lib/core:blend", before=near, after=far, amount=0.4)
    return fx.draw("halation", color=image, light=light, spread=spread)


EFFECT = Effect(
    type="halation",
    label="Halation",
    description="The red rim that film shows on the dark side of bright edges",
    category=Category.LIGHT,
    params=(
        Float(
            "intensity", 0.3, "Share of the light above the threshold that comes back",
            limits=(0, 100), soft=(0, 2),
        ),
        threshold_param(0.8),
        Float(
            "radius", 36.0, "How far the rim reaches",
            limits=(0, 2048), soft=(4, 150), unit=Unit.PIXELS,
        ),
        Color("tint", (1.0, 0.12, 0.03), "Color of the rim"),
    ),
    run=run,
    reach=lambda p: 1.5 * p.radius,
    neutral=lambda p: p.intensity * p.radius == 0,
    spreads_light=True,
    adds_light=True,
    keywords=("film", "red rim"),
    presets={
        "Subtle": {"intensity": 0.15, "radius": 24},
        "No Backing": {"intensity": 0.9, "radius": 60},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
