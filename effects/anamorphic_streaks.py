"""Anamorphic Streaks: the horizontal flares that a cylindrical lens draws through lights."""

import math

from ..pipeline import Category, Color, Effect, Float, Image, Passes, Phase, Unit, Values
from ..pipeline.record.fused_downsample import fused_downsample
from .algorithms.bloom_pyramid import BELOW_THRESHOLD, soft_limit_param, threshold_param
from .algorithms.coarse_gaussian import Coarse, coarse_gaussian
from .algorithms.resample import whole_factor
from .algorithms.row_pyramid import Streak, row_weights, spread_along_rows

_OCTAVES = (3.0, 3.0, 2.0, 1.0)
_RESAMPLING = math.sqrt(3 / 8)  # the sigma that downsampling and upsampling add, in small texels
_SPOT = 8.0  # reference pixels; the sigma over which a light is weighed against the limit
_SKY = 0.133  # the sigma of its surroundings, as a share of the length
# Beside the line lie shorter, fainter ones: their distances in thicknesses, and their shares.
_FLANKS = ((0.9, 0.24), (1.9, 0.1), (3.4, 0.11), (5.6, 0.05))
_FLANK_LENGTH = 0.3
# From this first level on, a streak is too long to show where in a texel its light lies. A box then
# serves across, which takes half the taps of a tent.
_LONG = 3
_WIDE_SPOT = 3  # texels; from this sigma of the spot on, a long streak's are made twice as wide


def run(fx: Passes, image: Image, p: Values) -> Image:
    sigma = p.thickness / 2.355  # from the Gaussian's full width at half maximum
    factor = whole_factor(2 ** math.floor(math.log2(max(sigma / _RESAMPLING, 1.0))))
    streak = _streak(fx, p, sigma, factor)
    near, far = _SPOT * fx.scale / factor, _SKY * p.length / factor
    is_long = streak.first_level >= _LONG
    wide = 2 if is_long and near / fx.pixel_aspect >= _WIDE_SPOT else 1
    light = fx.draw("anamorphic_streaks_light", color=image)
    if wide * factor > 1:
        ramp = (1 if is_long else factor, factor)
        light = fused_downsample(fx, light, (wide * factor, factor), ramp=ramp)
    sharp = Coarse(fx.half(light), (wide, 1))
    spot = coarse_gaussian(fx, sharp, near)
    sky = coarse_gaussian(fx, spot if far > near else sharp, far)
    levels = spot.arguments("spot", sharp) | sky.arguments("sky", sharp)
    light = fx.draw("anamorphic_streaks_limited", light=light, **levels)
    streaks = spread_along_rows(fx, light, streak, factor, wide)
    return fx.draw("anamorphic_streaks", color=image, streaks=streaks)


def _streak(fx: Passes, p: Values, sigma: float, factor: int) -> Streak:
    """The streak's shape, in texels that are `factor` pixels wide."""
    spent = _RESAMPLING**2 if factor > 1 else 0.0
    up, across = (math.sqrt(max((s / factor) ** 2 - spent, 0.0)) for s in (sigma, p.length / 3))
    across /= fx.pixel_aspect
    return Streak(
        line=row_weights(across, _OCTAVES, 1 - p.taper / 2),
        beside=row_weights(across * _FLANK_LENGTH, _OCTAVES[:2], p.taper / 2),
        flanks=[(distance * p.thickness / factor, share) for distance, share in _FLANKS],
        thickness=up,
        apart=0.75 * across,
    )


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
    main=("intensity", "threshold", "length", "tint"),
    keywords=("glare", "lens flare", "star"),
    presets={
        "Subtle": {"intensity": 0.12, "length": 500},
        "Sci-Fi": {"intensity": 0.8, "threshold": 1.5, "length": 1800},
        "Amber": {"tint": (1.0, 0.5, 0.15), "thickness": 8},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
