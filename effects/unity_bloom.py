"""The bloom of Unity's URP, HDRP and Post Processing v2, with their settings."""

import math

import numpy as np

from ..color.pixel_math import srgb_to_linear
from ..pipeline import (
    CEILING,
    Bool,
    Category,
    Choice,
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
from .algorithms import engine_pyramid
from .algorithms.bloom_pyramid import BELOW_THRESHOLD

LUMA = np.array([0.2126729, 0.7151522, 0.072175])

_SIGMA = 1.73  # fits the nine binomial taps of URP and HDRP


def run(fx: Passes, image: Image, p: Values) -> Image:
    is_v2 = p.pipeline == "v2"
    threshold = to_linear(p.threshold)
    source = {
        "level": threshold,
        "knee": threshold * (p.soft_knee if is_v2 else 0.5),
        "limit": {"urp": p.clamp, "hdrp": CEILING, "v2": to_linear(p.clamp)}[p.pipeline],
    }
    step = _first_step(p)
    if p.pipeline == "hdrp":
        pixels = engine_pyramid.downsample(fx, image, (1, 1)) if fx.scale > 1 else image
        size = engine_pyramid.size_of(fx, step)
        pixel_size = (fx.scale / fx.pixel_aspect / fx.size[0], fx.scale / fx.size[1])
        light = fx.draw("unity_bloom_prefilter", size, source=pixels, spacing=pixel_size, **source)
    else:
        light = fx.draw(
            "unity_bloom_source", light=engine_pyramid.downsample(fx, image, step), **source
        )
    glow = _spread(fx, fx.half(light), step, p)
    gain, tint = gain_of(p), np.array(p.tint)
    if not is_v2:  # these two keep only the tint's hue
        tint = tint / (tint @ LUMA) if tint.any() else np.ones(3)
    if p.pipeline == "hdrp":  # it moves the light, and adds none
        taken = fx.draw("unity_bloom_source", light=image, **source)
        image = fx.draw("unity_bloom_subtract", color=image, light=taken, gain=gain)
    lit = fx.draw("unity_bloom_lit", glow=glow, gain=gain * tint)
    if p.dirt:
        strength = gain * p.dirt_intensity
        lit = fx.draw("unity_bloom_dirty", lit=lit, glow=glow, picture=p.dirt, gain=strength)
    fx.preview("glow", lit)
    return fx.draw("unity_bloom_add", color=image, lit=lit)


def to_linear(value: float) -> float:
    """Unity's GammaToLinearSpace: the sRGB curve up to 1, and a power of 2.2 from there."""
    return float(srgb_to_linear(value)) if value < 1 else value**2.2


def gain_of(p: Values) -> float:
    """The factor on the bloom, which each pipeline derives from Intensity in its own way."""
    if p.pipeline == "urp":
        return p.intensity
    return (
        2 ** min(p.intensity / 10, 20) - 1 if p.pipeline == "v2" else 2 ** min(p.intensity, 1) - 1
    )


def _first_step(p: Values) -> engine_pyramid.Step:
    if p.pipeline == "v2":
        return (2 + min(p.anamorphic_ratio, 0), 2 - max(p.anamorphic_ratio, 0))
    return (4, 4) if p.quarter_size else (2, 2)


def _spread(fx: Passes, light: Image, step: engine_pyramid.Step, p: Values) -> Image:
    sides = zip(fx.frame_extent, step, strict=True)
    octaves = math.log2(max(side / fx.scale / texel for side, texel in sides)) + 1e-6
    scatter = 0.05 + 0.9 * p.scatter
    count, sigma, weights = min(int(octaves - 1), p.levels), _SIGMA, (1 - scatter, scatter)
    if p.pipeline == "v2":
        # A Gaussian with the variance of v2's 13-tap downsample and its tent, `width` texels wide.
        count, width = divmod(octaves + p.diffusion - 10, 1)
        sigma, weights = math.sqrt(7 / 24 + (0.5 + width) ** 2 / 2), (1.0, 1.0)

    pyramid = [light if p.pipeline == "urp" else engine_pyramid.blur(fx, light, step, sigma)]
    for level in range(1, min(int(count), 16)):
        wider = (step[0] * 2**level, step[1] * 2**level)
        pyramid.append(engine_pyramid.blur(fx, pyramid[-1], wider, sigma))
    is_cubic = p.high_quality and p.pipeline != "v2"
    total = pyramid.pop()
    for finer in reversed(pyramid):
        total = engine_pyramid.upsample(fx, total, finer.size, is_cubic)
        total = fx.draw("lib/engine_pyramid:level_sum", first=finer, second=total, weights=weights)
        total = fx.half(total)
    return engine_pyramid.upsample(fx, total, fx.size, is_cubic or p.pipeline == "hdrp")


def _is_v2(p: Values) -> bool:
    return p.pipeline == "v2"


def _is_srp(p: Values) -> bool:
    return p.pipeline != "v2"


EFFECT = Effect(
    type="unity_bloom",
    label="Unity Bloom",
    description="The bloom of Unity, with its settings and its lens dirt",
    category=Category.GAME_ENGINES,
    phase=Phase.GLARE,
    params=(
        Choice(
            "pipeline", "urp", "Which of Unity's render pipelines it matches",
            options={
                "urp": ("URP", "Adds the glow"),
                "hdrp": ("HDRP", "Moves light from its source into the glow"),
                "v2": ("Post Processing v2", "Adds every level in full"),
            },
        ),
        Float("intensity", 1.0, "How strong the glow is", limits=(0, 1000), soft=(0, 10)),
        Float(
            "threshold", 0.9, "Only light above this sRGB value glows",
            limits=(0, 1000), soft=(0, 4),
        ),
        Float(
            "soft_knee", 0.5, "How far below the threshold the glow fades in, as a share of it",
            limits=(0, 1), unit=Unit.FACTOR, shown=_is_v2,
        ),
        Float(
            "scatter", 0.7, "How much of each level goes on to the next wider one",
            limits=(0, 1), unit=Unit.FACTOR, shown=_is_srp,
        ),
        Float("diffusion", 7.0, "Each step doubles the glow's reach", limits=(1, 10), shown=_is_v2),
        Float(
            "anamorphic_ratio", 0.0, "Above 0 the glow is wider than tall; below 0, taller",
            limits=(-1, 1), shown=_is_v2,
        ),
        Color("tint", (1.0, 1.0, 1.0), "The glow's color"),
        Float(
            "clamp", 65472.0, "The most light that a pixel gives to the glow",
            limits=(0, 65504), shown=lambda p: p.pipeline != "hdrp",
        ),
        Int("levels", 6, "Number of blur levels: Max Iterations", limits=(1, 16), shown=_is_srp),
        Bool("quarter_size", False, "Start at a quarter of the size, not at half", shown=_is_srp),
        Bool("high_quality", False, "Upsample with a smoother, bicubic filter", shown=_is_srp),
        Picture("dirt", None, "Dirt that the glow lights up, cropped to fill the frame"),
        Float(
            "dirt_intensity", 1.0, "Multiplies the dirt",
            limits=(0, 1e4), soft=(0, 10), shown=lambda p: p.dirt is not None,
        ),
    ),
    run=run,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    previews={"glow": "Bloom Alone"},
    main=("intensity", "threshold", "scatter", "diffusion", "tint"),
    keywords=("glow", "URP", "HDRP", "game"),
    presets={
        "HDRP": {"pipeline": "hdrp", "intensity": 0.2, "threshold": 0, "levels": 16},
        "Post Processing v2": {"pipeline": "v2", "intensity": 3, "threshold": 1},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
