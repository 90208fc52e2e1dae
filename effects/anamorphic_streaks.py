"""Anamorphic Streaks: the horizontal flares that a cylindrical lens draws through lights."""

import math

from ..pipeline import Category, Color, Effect, Float, Image, Passes, Phase, Unit, Values
from ..pipeline.record.gaussian import convolve, gaussian, narrow_gaussian
from .algorithms.bloom_pyramid import (
    BELOW_THRESHOLD,
    horizontal_bloom,
    soft_limit_param,
    soft_limited,
    threshold_param,
)
from .algorithms.resample import downsample, upsample, whole_factor

_OCTAVES = (3.0, 3.0, 2.0, 1.0)
_RESAMPLING = math.sqrt(3 / 8)  # the sigma that downsampling and upsampling add, in small texels
_SPOT = 8.0  # reference pixels; the sigma over which a light is weighed against the limit
_SKY = 0.133  # the sigma of its surroundings, as a share of the length
# Beside the line lie shorter, fainter ones: their distances in thicknesses, and their shares.
_FLANKS = ((0.9, 0.24), (1.9, 0.1), (3.4, 0.11), (5.6, 0.05))
_FLANK_LENGTH = 0.3


def run(fx: Passes, image: Image, p: Values) -> Image:
    sigma = p.thickness / 2.355  # from the Gaussian's full width at half maximum
    factor = whole_factor(2 ** math.floor(math.log2(max(sigma / _RESAMPLING, 1.0))))
    spent = _RESAMPLING**2 if factor > 1 else 0.0
    up, across = (math.sqrt(max((s / factor) ** 2 - spent, 0.0)) for s in (sigma, p.length / 3))
    light = downsample(fx, fx.draw("anamorphic_streaks_light", color=image), factor)
    spot, sky = (gaussian(fx, light, x / factor) for x in (_SPOT * fx.scale, _SKY * p.length))
    light = soft_limited(fx, light, fx.draw("anamorphic_streaks_level", spot=spot, sky=sky))
    light = narrow_gaussian(fx, light, up, (0, 1))
    streaks = horizontal_bloom(fx, light, 3 * across, _OCTAVES)
    if p.taper:
        short = horizontal_bloom(fx, light, 3 * across * _FLANK_LENGTH, _OCTAVES[:2])
        taps = [(distance * p.thickness / factor, share) for distance, share in _FLANKS]
        flanks = convolve(fx, short, 0.0, taps, (0, 1))
        streaks = fx.draw("lib/core:blend", before=streaks, after=flanks, amount=p.taper / 2)
    return fx.draw("anamorphic_streaks", color=image, streaks=upsample(fx, streaks, factor))


EFFECT = Effect(
    type="anamorphic_streaks",
    label="Anamorphic Streaks",
    description="Long horizontal lines through bright lights, as from a widescreen cinema lens",
    category=Category.LENS,
    phase=Phase.GLARE,
    params=(
        Float(
            "intensity", 0.3, "Share of the light above the threshold that becomes streaks",
            limits=(0, 100), soft=(0, 2),
        ),
        threshold_param(6.0),
        soft_limit_param(40.0, "streak is no solid bar"),
        Float(
            "length", 900.0, "How far a streak reaches to each side",
            limits=(0, 8192), soft=(50, 3000), unit=Unit.PIXELS,
        ),
        Float(
            "thickness", 4.0, "Height of a point's streak, at half its brightness",
            limits=(0, 64), soft=(1, 32), unit=Unit.PIXELS,
        ),
        Float(
            "taper", 0.7, "Shorter lines beside the streak, which make it widest at its light",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Color("tint", (0.2, 0.45, 1.0), "Color of the streaks"),
        Float(
            "source_color", 0.3, "How much of its light's own color a streak keeps",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
    ),
    run=run,
    reach=lambda p: max(2.5 * p.length, 8 * p.thickness) + 4.5 * max(_SPOT, _SKY * p.length),
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    keywords=("glare", "lens flare", "star"),
    presets={
        "Subtle": {"intensity": 0.12, "length": 500},
        "Sci-Fi": {"intensity": 0.8, "threshold": 1.5, "length": 1800},
        "Amber": {"tint": (1.0, 0.5, 0.15), "thickness": 8},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
