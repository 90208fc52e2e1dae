"""RGB Curves, baked into a 1D look-up table."""

from functools import lru_cache

import numpy as np

from ..pipeline import Category, Effect, Image, Passes, Space, Table, Values
from ..pipeline.graph.curve_param import Curves, CurveSet
from .algorithms.lut_1d import lut_1d_table

_STEPS = 512  # from black to white
_ENTRIES = 4 * _STEPS  # up to 25 times white's light; from there the shader goes straight on


@lru_cache(maxsize=32)
def _table(curves: CurveSet) -> Table:
    return lut_1d_table(curves.evaluate(np.arange(_ENTRIES) / _STEPS))


def run(fx: Passes, image: Image, p: Values) -> Image:
    return fx.draw("curves", color=image, table=_table(p.curves), steps=_STEPS, count=_ENTRIES)


EFFECT = Effect(
    type="curves",
    label="Curves",
    description="Reshape the tones with a curve for all channels, then one for each",
    category=Category.COLOR,
    space=Space.GAMMA,
    params=(
        Curves(
            "curves",
            CurveSet(),
            "From the picture's sRGB values to new ones. A preset gives the points [x, y] of "
            '"combined", "red", "green" and "blue"',
        ),
    ),
    run=run,
    neutral=lambda p: p.curves == CurveSet(),
    per_pixel=True,
    color_only=True,
    reverses_tones=lambda p: True,  # a curve may be drawn to fall
    example={
        "curves": {
            "combined": [[0, 0], [0.25, 0.18], [0.7, 0.8], [1, 1]],
            "blue": [[0, 0.08], [1, 0.88]],
        }
    },
    keywords=("RGB", "levels", "contrast"),
    presets={
        "Contrast": {"curves": [[0, 0], [0.25, 0.19], [0.75, 0.81], [1, 1]]},
        "Matte": {"curves": [[0, 0.08], [0.3, 0.29], [1, 0.96]]},
        "Brighten": {"curves": [[0, 0], [0.45, 0.56], [1, 1]]},
    },
)
