"""Threshold Bloom: the highlights go through the iterated blur, and are added."""

from ..pipeline import Category, Effect, Float, Image, Passes, Phase, Values
from ..pipeline.record.fused_downsample import fused_downsample
from .algorithms.bloom_pyramid import BELOW_THRESHOLD
from .algorithms.iterated_blur import (
    ITERATED_PARAMS,
    blur_and_upsample,
    iterated_factor,
    iterated_reach,
)


def run(fx: Passes, image: Image, p: Values) -> Image:
    light = fx.draw("threshold_bloom_source", color=image)
    small = fx.half(fused_downsample(fx, light, iterated_factor(fx, p)))
    glow = blur_and_upsample(fx, small, p)
    return fx.draw("threshold_bloom", color=image, glow=glow)


EFFECT = Effect(
    type="threshold_bloom",
    label="Threshold Bloom",
    description="The tight, simple bloom of many games: bright parts are blurred and added",
    category=Category.GAME_ENGINES,
    phase=Phase.GLARE,
    params=(
        Float(
            "threshold", 0.6, "Luminance at which the glow starts; it is full at 1 above this",
            limits=(0, 1e4), soft=(0, 4),
        ),
        Float("intensity", 1.0, "Multiplies the glow", limits=(0, 100), soft=(0, 4)),
        *ITERATED_PARAMS,
    ),
    run=run,
    reach=iterated_reach,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    keywords=("glow", "game"),
    presets={
        "Tight": {"iterations": 2, "downsample": 1},
        "Wide": {"iterations": 4, "spread": 1.5, "downsample": 6},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
