"""Lens Dirt: a dirt texture, lit by a wide bloom of the highlights."""

from ..pipeline import (
    Category,
    Color,
    Effect,
    Float,
    Image,
    Int,
    Passes,
    Phase,
    Picture,
    Unit,
    Values,
)
from .algorithms.bloom_pyramid import BELOW_THRESHOLD, bloom, highlights, threshold_param
from .algorithms.resample import reduced_size, upsample, whole_factor

_OCTAVES = (2.0, 1.0)


def run(fx: Passes, image: Image, p: Values) -> Image:
    if p.image:
        dirt = fx.draw("lens_dirt_picture", picture=p.image, is_straight=p.image.is_straight)
    else:
        factor = whole_factor(2 * fx.scale)  # it is out of focus, so half size holds all of it
        specks = fx.draw("lens_dirt_procedural", reduced_size(fx.size, factor), factor=factor)
        dirt = upsample(fx, fx.half(specks), factor)
    fx.preview("dirt", dirt)
    light = bloom(fx, highlights(fx, image), p.radius, _OCTAVES)
    return fx.draw("lens_dirt", color=image, light=light, dirt=dirt)


def _is_procedural(p: Values) -> bool:
    return p.image is None


EFFECT = Effect(
    type="lens_dirt",
    label="Lens Dirt",
    description="Specks and smudges on the lens that light up near bright light",
    category=Category.LENS,
    phase=Phase.GLARE,
    params=(
        Float("intensity", 0.25, "Multiplies the lit dirt", limits=(0, 1000), soft=(0, 3)),
        threshold_param(1.0),
        Float(
            "radius", 600.0, "How far from a light the dirt is lit",
            limits=(0, 8192), soft=(100, 2000), unit=Unit.PIXELS,
        ),
        Color("tint", (1.0, 1.0, 1.0), "Multiplies the dirt"),
        Picture("image", None, "Dirt of your own, bright on black, cropped to fill the frame"),
        Float(
            "size", 48.0, "Radius of the largest specks",
            limits=(4, 1024), soft=(12, 120), unit=Unit.PIXELS, shown=_is_procedural,
        ),
        Float(
            "specks", 0.3, "How many specks there are",
            limits=(0, 1), unit=Unit.FACTOR, shown=_is_procedural,
        ),
        Float(
            "smudges", 0.5, "How greasy the lens is",
            limits=(0, 1), unit=Unit.FACTOR, shown=_is_procedural,
        ),
        Int("seed", 0, "Picks another pattern of dirt", limits=(0, 9999), shown=_is_procedural),
    ),
    run=run,
    reach=lambda p: 2.5 * p.radius,
    has_middle=True,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    example={"intensity": 1},
    previews={"dirt": "Dirt Alone"},
    main=("intensity", "threshold", "image"),
    keywords=("dust", "smudges"),
    presets={
        "Dusty": {"size": 24, "specks": 0.7, "smudges": 0.1},
        "Greasy": {"intensity": 0.5, "specks": 0.1, "smudges": 1},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
