"""Fast approximate anti-aliasing (Lottes 2009). It works on real pixels at any resolution."""

from ..pipeline import Category, Effect, Float, Image, Passes, Unit, Values


def run(fx: Passes, image: Image, p: Values) -> Image:
    return fx.draw("fxaa", source=image, tones=fx.draw("fxaa_tone", color=image))


EFFECT = Effect(
    type="fxaa",
    label="FXAA",
    description="Smooth the stair steps of jagged edges",
    category=Category.IMAGE,
    params=(
        Float(
            "threshold",
            0.125,
            "The least contrast that counts as an edge, as a share of its bright side",
            limits=(0.01, 1),
            soft=(0.03, 0.35),
        ),
        Float(
            "subpixel",
            0.5,
            "How much lone pixels and hairlines are softened too",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
    ),
    run=run,
    reach=lambda p: 0,
    keywords=("anti-aliasing", "antialias", "jaggies"),
    presets={
        "Crisp": {"threshold": 0.166, "subpixel": 0.1},
        "Smooth": {"threshold": 0.063, "subpixel": 1},
    },
)
