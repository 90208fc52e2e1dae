"""Film Stock: light exposes a color negative, and the negative exposes a print.

Densities are logarithms: a layer of density D lets 10^-D of the light through.
"""

import math

from ..pipeline import Bool, Category, Color, Effect, Float, Image, Passes, Unit, Values
from .algorithms.tone_curves import SCENE_EXPOSURE

_GRAY = 0.18
_NEGATIVE_GAMMA = 0.6  # FILM_STOCK_GAMMA in the shader
_DENSEST = (3.0, 1.3)  # a fresh print's black, and a faded one's
_PAPER_WHITE = 0.94  # of the view transform's white; the rest is left for lamps
_STEEPER = (1.0, -0.2, -1.0)  # at a crossover of 1, by tenths: red, green and blue


def run(fx: Passes, image: Image, p: Values) -> Image:
    stops = p.exposure + (fx.scene_exposure if p.use_scene_exposure else 0.0)
    # The print's density is densest / (1 + e^(pivot + slope · D)), for D above gray.
    densest = _DENSEST[0] + p.fade * (_DENSEST[1] - _DENSEST[0])
    share = -math.log10(_GRAY) / densest
    slope = p.contrast / (_NEGATIVE_GAMMA * densest * share * (1 - share))
    crossover = p.crossover * min(2 * p.saturation, 1)  # black and white has one layer
    paper = {"densest": densest, "pivot": math.log(1 / share - 1)}
    image = fx.draw(
        "film_stock",
        color=image,
        gain=2.0**stops / _GRAY,
        slopes=[slope * (1 + 0.1 * crossover * part) for part in _STEEPER],
        lights=[_NEGATIVE_GAMMA * math.log10(max(part, 1e-3)) for part in p.printer_lights],
        **paper,
    )
    if not p.keep_white:
        return image
    whites = {"white": 2.0**p.exposure / _GRAY, "wanted": _PAPER_WHITE * fx.view_white}
    return fx.draw("film_stock_keep_white", color=image, slope=slope, **whites, **paper)


EFFECT = Effect(
    type="film_stock",
    label="Film Stock",
    description="Shoot on a negative and print it, with grain that follows its density. It takes "
    "the place of the scene's view transform and look",
    category=Category.COLOR,
    params=(
        Float("exposure", 0.0, "Stops of light on the negative", limits=(-32, 32), soft=(-6, 6)),
        SCENE_EXPOSURE,
        Bool(
            "keep_white", False,
            "Print white about as bright as the scene's view transform shows it, as under Standard",
        ),
        Float(
            "contrast", 1.25, "The gamma of negative and print together, at middle gray",
            limits=(0.25, 4), soft=(0.8, 2.2),
        ),
        Float(
            "saturation", 1.0, "Strength of the colors; 0 is black and white",
            limits=(0, 3), soft=(0, 2),
        ),
        Float(
            "crossover", 0.3, "Above 0 shadows turn cool and highlights warm; gray stays gray",
            limits=(-3, 3), soft=(-1.5, 1.5),
        ),
        Color("printer_lights", (1.0, 1.0, 1.0), "Tints the print, as a lab's color timing does"),
        Float(
            "fade", 0.0, "Thins the print's dyes, so that its black is milky",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "grain", 0.012, "How much the negative's density varies at middle gray",
            limits=(0, 0.2), soft=(0, 0.06),
        ),
        Float(
            "grain_size", 1.8, "Distance from grain to grain",
            limits=(0.1, 64), soft=(1, 6), unit=Unit.PIXELS,
        ),
        Bool("animated", True, "New grain on every frame"),
    ),
    run=run,
    per_pixel=True,
    grain="grain",
    tone_maps=True,
    in_rec_709=True,
    main=("exposure", "contrast", "saturation", "fade", "grain"),
    keywords=("film emulation", "negative", "print", "analog", "tone map"),
    presets={
        "35 mm": {"grain": 0.01, "grain_size": 1.5},
        "16 mm": {"grain": 0.022, "grain_size": 2.4, "saturation": 0.9},
        "Black and White": {"saturation": 0, "contrast": 1.6, "grain": 0.025},
        "Faded": {"fade": 0.6, "saturation": 0.75, "printer_lights": (1.15, 1.0, 0.8)},
    },
)  # fmt: skip
