"""An even blur along a straight line."""

import math

from ..pipeline import Category, Effect, Float, Image, Passes, Unit, Values
from .shared.smear import TAPS, tap_spacings


def run(fx: Passes, image: Image, p: Values) -> Image:
    path = (p.length * math.cos(p.angle), p.length * math.sin(p.angle))
    for spacing in tap_spacings(p.length):
        image = fx.draw("directional_blur", source=image, path=path, taps=TAPS, spacing=spacing)
    return image


EFFECT = Effect(
    type="directional_blur",
    label="Directional Blur",
    description="Smear the picture along a line, as a whip pan does",
    category=Category.BLUR,
    params=(
        Float(
            "length", 48.0, "Length of the line that a point becomes, centred on it",
            limits=(0, 4096), soft=(0, 400), unit=Unit.PIXELS,
        ),
        Float(
            "angle", 0.0, "Direction of the line, anticlockwise from level",
            soft=(-3.1416, 3.1416), unit=Unit.ANGLE,
        ),
    ),
    run=run,
    neutral=lambda p: p.length == 0,
    spreads_light=True,
)  # fmt: skip
