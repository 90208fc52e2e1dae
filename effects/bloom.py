"""Bloom: a mip pyramid of the highlights, with the controls of EEVEE Legacy's bloom."""

from ..pipeline import (
    CEILING,
    Category,
    Choice,
    Color,
    Effect,
    Float,
    Image,
    Mask,
    Passes,
    Unit,
    Values,
)
from .algorithms.bloom_pyramid import BELOW_THRESHOLD, UNLIMITED, add_glow, bloom

# Equal light in each octave falls off as 1 / r², like the glare in an eye or a lens. The widest
# have less, or a scene with many lights turns milky.
OCTAVES = (0.6, 0.85, 1.0, 1.0, 1.0, 1.0)


def run(fx: Passes, image: Image, p: Values) -> Image:
    light = fx.draw("lib/bloom_pyramid:highlights", color=image, limit=p.clamp or CEILING)
    if mask := fx.mask(p.source_mask, image):
        light = fx.draw("lib/bloom_pyramid:masked_light", light=light, mask=mask)
    spread = bloom(fx, light, p.radius, OCTAVES)
    most = 1.0 if p.mode == "scatter" else UNLIMITED
    if p.mode == "scatter":
        image = fx.draw("lib/bloom_pyramid:take_light", color=image, light=light)
    fx.preview("glow", fx.draw("bloom_preview", glow=spread, most=most))
    return add_glow(fx, image, spread, most)


EFFECT = Effect(
    type="bloom",
    label="Bloom",
    description="A soft, round glow around bright light",
    category=Category.LIGHT,
    params=(
        Float(
            "intensity",
            0.3,
            "Share of the light above the threshold that becomes glow; Scatter stops at 1",
            limits=(0, 100),
            soft=(0, 2),
        ),
        Float(
            "threshold",
            0.8,
            "Only light above this level glows, judged by the brightest channel",
            limits=(0, 1e4),
            soft=(0, 10),
        ),
        Float(
            "knee",
            0.5,
            "How far below the threshold the glow starts to fade in, as a share of it",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Float(
            "radius",
            400.0,
            "How far the glow reaches",
            limits=(0, 8192),
            soft=(16, 1080),
            unit=Unit.PIXELS,
        ),
        Color("tint", (1.0, 1.0, 1.0), "Multiplies the glow"),
        Float(
            "clamp",
            0.0,
            "The most light that a pixel gives to the glow, to tame fireflies; 0 for no limit",
            limits=(0, CEILING),
            soft=(0, 200),
        ),
        Choice(
            "mode",
            "add",
            "Where the glow's light comes from",
            options={
                "add": ("Add", "Add the glow to the picture, as EEVEE did"),
                "scatter": ("Scatter", "Take it from its source, so that the total light is kept"),
            },
        ),
        Mask(
            "source_mask",
            None,
            "Only light from here glows, and its glow spreads past the mask's edge",
            label="Source",
        ),
    ),
    run=run,
    reach=lambda p: 2.5 * p.radius,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    previews={"glow": "Bloom Alone"},
    main=("intensity", "threshold", "radius", "tint"),
    keywords=("glow", "glare", "halo"),
    presets={
        "Subtle": {"intensity": 0.12, "threshold": 1.0},
        "Neon": {"intensity": 0.9, "threshold": 1.0, "radius": 250},
        "Dreamy": {"intensity": 0.5, "threshold": 0.2, "radius": 700},
        "Mist Filter": {"mode": "scatter", "intensity": 0.25, "threshold": 0},
    },
    why_unseen=BELOW_THRESHOLD,
)
