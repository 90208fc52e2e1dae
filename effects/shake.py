"""Shake: camera shake, which moves and rolls the image by smooth noise in time."""

import math
import random
from functools import lru_cache

from ..pipeline import Bool, Category, Effect, Float, Image, Int, Passes, Phase, Unit, Values
from .algorithms.animated_params import AnimatedFloat, integral, peak

_OCTAVES = (1.0, 2.3, 5.1)  # no multiples of each other, so that they never rest together


def run(fx: Passes, image: Image, p: Values) -> Image:
    time = integral(p.frequency, fx.frame_number) / fx.fps
    x, y, turn = (_wander(time, p.roughness, f"{p.seed}/{axis}") * p.strength for axis in "xyz")
    return fx.draw(
        "shake",
        source=image,
        offset=(x * p.distance, y * p.distance),
        angle=turn * p.roll,
        zoom=_covering_zoom(fx, *_extremes(p)) if p.fit else 1.0,
    )


def _extremes(p: Values) -> tuple[float, float]:
    """The distance and the roll that the zoom allows for."""
    most = peak if p.fit and p.steady_zoom else float
    return most(p.strength) * most(p.distance), most(p.strength) * most(p.roll)


def _wander(time: float, roughness: float, name: str) -> float:
    """Fractal noise from -1 to 1. It depends on the time alone, so frames render in any order."""
    weights = [roughness**octave for octave in range(len(_OCTAVES))]
    waves = (_noise(time * rate, f"{name}/{rate}") for rate in _OCTAVES)
    return sum(weight * wave for weight, wave in zip(weights, waves, strict=True)) / sum(weights)


def _noise(time: float, name: str) -> float:
    """A quadratic B-spline through two random values a cycle, to either side by turns."""
    knot, f = divmod(2 * (time + _random(name)), 1)
    weights = ((1 - f) ** 2 / 2, 0.5 + f * (1 - f), f * f / 2)
    return sum(
        weight * (_random(f"{name}/{index}") * 1.2 - 0.2) * (-1) ** (index % 2)
        for index, weight in enumerate(weights, start=int(knot))
    )


@lru_cache(maxsize=256)
def _random(name: str) -> float:
    return random.Random(name).random()


def _covering_zoom(fx: Passes, distance: float, roll: float) -> float:
    """The zoom that keeps the image's edges out of the frame, at any offset and roll."""
    width, height = fx.frame_extent
    zooms = []
    for side, other in ((width, height), (height, width)):
        turn = min(roll, math.atan2(other, side))
        zooms.append(
            (side * math.cos(turn) + other * math.sin(turn)) / max(side - 2 * distance, side / 4)
        )
    return max(zooms)


EFFECT = Effect(
    type="shake",
    label="Shake",
    description="Move the picture as a camera does in the hand, or when it is hit",
    category=Category.LENS,
    phase=Phase.SHAKE,
    params=(
        AnimatedFloat(
            "strength", 1.0, "Scales the whole shake; animate it for an impact",
            limits=(0, 10), soft=(0, 2),
        ),
        AnimatedFloat(
            "distance", 24.0, "The furthest that the picture moves, horizontally and vertically",
            limits=(0, 1024), soft=(0, 120), unit=Unit.PIXELS,
        ),
        AnimatedFloat(
            "roll", 0.012, "The largest angle that the picture rolls by",
            limits=(0, 0.7854), soft=(0, 0.1), unit=Unit.ANGLE,
        ),
        AnimatedFloat(
            "frequency", 1.5,
            "Swings per second. Animate it with keyframes only, not drivers, NLA or volumes",
            limits=(0, 120), soft=(0.1, 15),
        ),
        Float(
            "roughness", 0.4, "How much faster trembling is added to the swings",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Bool("fit", True, "Zoom in to hide the edges; else they are mirrored"),
        Bool(
            "steady_zoom", True,
            "Stay at the zoom that the strongest keyframe needs. Drivers and NLA don't count",
            shown=lambda p: p.fit,
        ),
        Int("seed", 0, "Picks another path", limits=(0, 9999)),
    ),
    run=run,
    has_middle=True,
    neutral=lambda p: not any(_extremes(p)),
    spreads_light=True,
    main=("strength", "distance", "roll", "frequency"),
    keywords=("camera shake", "handheld", "wiggle", "earthquake", "gate weave"),
    presets={
        "Handheld": {"distance": 20, "roll": 0.008, "frequency": 0.6},
        "Explosion": {"distance": 60, "roll": 0.03, "frequency": 9, "roughness": 0.6},
        "Gate Weave": {"distance": 2, "roll": 0.0005, "frequency": 5, "roughness": 0.8},
    },
)  # fmt: skip
