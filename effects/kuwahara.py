"""The anisotropic Kuwahara filter, a painterly look, on a fixed number of samples.

A wide brush samples a slightly blurred image, so the cost stays bounded.
"""

from ..pipeline import Category, Effect, Float, Image, Passes, Space, Unit, Values
from ..pipeline.record.gaussian import gaussian, half

_RINGS = ((7.0, 2), (14.0, 3))  # up to this size, this many samples along a sector's middle
_MOST_RINGS = 4
_SHARP_UP_TO = 9.0  # beyond this size the samples lie too far apart for the picture itself


def run(fx: Passes, image: Image, p: Values) -> Image:
    if p.size > _SHARP_UP_TO:
        image = gaussian(fx, image, (p.size - _SHARP_UP_TO) / 12)
    tensor = fx.draw("kuwahara_tensor", half(fx.size), source=image)
    tensor = gaussian(fx, tensor, p.uniformity / 2)
    rings = next((count for size, count in _RINGS if p.size <= size), _MOST_RINGS)
    return fx.draw("kuwahara", source=image, tensor=tensor, rings=rings)


EFFECT = Effect(
    type="kuwahara",
    label="Kuwahara",
    description="Turn the picture into a painting, with brush strokes that follow its forms",
    category=Category.STYLE,
    space=Space.GAMMA,
    params=(
        Float(
            "size",
            16.0,
            "The radius of the brush",
            limits=(0, 256),
            soft=(0, 48),
            unit=Unit.PIXELS,
        ),
        Float(
            "uniformity",
            6.0,
            "Over this distance, strokes run the same way",
            limits=(0, 128),
            soft=(0, 32),
            unit=Unit.PIXELS,
        ),
        Float(
            "sharpness",
            0.7,
            "How crisp the borders between strokes are",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Float(
            "eccentricity",
            1.0,
            "How far strokes stretch along edges; at 0 they are round",
            limits=(0, 2),
        ),
    ),
    run=run,
    reach=lambda p: p.size * (1.5 + p.eccentricity) + 2.5 * p.uniformity,
    neutral=lambda p: p.size <= 0,
    spreads_light=True,
    keywords=("oil paint", "painterly", "brush"),
    presets={
        "Gouache": {"size": 8, "sharpness": 0.9},
        "Oil": {"size": 24, "uniformity": 10, "eccentricity": 1.5},
        "Dabs": {"eccentricity": 0, "sharpness": 1},
    },
)
