"""Iterated Blur: the Gaussian of game engines, rounds of five taps on a downsampled image."""

from ..pipeline import Category, Effect, Phase
from .algorithms.iterated_blur import ITERATED_PARAMS, iterated_blur, iterated_reach

EFFECT = Effect(
    type="iterated_blur",
    label="Iterated Blur",
    description="The five-sample Gaussian blur of game engines, to preview what a game will show",
    category=Category.GAME_ENGINES,
    phase=Phase.LENS,
    params=ITERATED_PARAMS,
    run=iterated_blur,
    reach=iterated_reach,
    neutral=lambda p: p.iterations == 0 and p.downsample == 1,
    spreads_light=True,
    keywords=("game engine",),
    presets={
        "Light": {"iterations": 1, "downsample": 1},
        "Heavy": {"iterations": 4, "spread": 1.5, "downsample": 4},
    },
)
