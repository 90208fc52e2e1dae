"""Directional Blur: a box blur along a straight line, in a few passes whose taps multiply."""

import math

import numpy as np

from ..pipeline import Category, Effect, Float, Image, Passes, Unit, Values
from ..pipeline.record.gaussian import convolve
from .algorithms.path_blur import TAPS, tap_spacings

_SOFTENED = (8.0, 16.0)  # pixels; between these lengths the line's ends become soft


def run(fx: Passes, image: Image, p: Values) -> Image:
    path = (p.length * math.cos(p.angle) / fx.pixel_aspect, p.length * math.sin(p.angle))
    length = round(math.hypot(*path), 6)
    first, *others = tap_spacings(length)
    image = _first_pass(fx, image, length, math.atan2(path[1], path[0]), first * length)
    for spacing in others:
        image = fx.draw("directional_blur", source=image, path=path, taps=TAPS, spacing=spacing)
    return image


def _first_pass(fx: Passes, image: Image, length: float, angle: float, stride: float) -> Image:
    """Blurs with taps `stride` pixels apart, each spread over a few pixels more.

    Later passes lay copies of this line end to end, and between pixels only soft ends join evenly.
    The spread taps are merged into seven, on the columns or rows that the line crosses.
    """
    x, y = math.cos(angle), math.sin(angle)
    major = max(abs(x), abs(y))
    steps = np.arange(TAPS) - (TAPS - 1) / 2
    softness = np.interp(length, _SOFTENED, (0, 1))
    places = major * np.add.outer(stride * steps, softness * steps)
    step = max(stride, 1.0)  # more on a line too long for the passes
    center, *sides = (float(np.maximum(1 - abs(places / step - i), 0).mean()) for i in range(4))
    return convolve(
        fx, image, center, list(enumerate(sides, 1)), (step * x / major, step * y / major)
    )


EFFECT = Effect(
    type="directional_blur",
    label="Directional Blur",
    description="Smear the picture along a line, as a whip pan does",
    category=Category.BLUR,
    params=(
        Float(
            "length", 48.0, "Length of the line that a point becomes, centered on it",
            limits=(0, 4096), soft=(0, 400), unit=Unit.PIXELS,
        ),
        Float(
            "angle", 0.0, "Direction of the line, counterclockwise from horizontal",
            soft=(-3.1416, 3.1416), unit=Unit.ANGLE,
        ),
    ),
    run=run,
    reach=lambda p: p.length / 2,
    neutral=lambda p: p.length == 0,
    spreads_light=True,
    keywords=("motion", "streak", "whip pan"),
    presets={
        "Whip Pan": {"length": 240},
        "Vertical": {"angle": 1.5708},
    },
)  # fmt: skip
