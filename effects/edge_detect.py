"""Sobel edges, drawn over the picture or over a plain background."""

from ..pipeline import Category, Color, Effect, Float, Image, Passes, Space, Unit, Values


def run(fx: Passes, image: Image, p: Values) -> Image:
    return fx.draw("edge_detect", picture=image, lumas=fx.draw("edge_detect_luma", picture=image))


EFFECT = Effect(
    type="edge_detect",
    label="Edge Detect",
    description="Draw lines where the brightness changes, with a Sobel filter",
    category=Category.STYLE,
    space=Space.GAMMA,
    params=(
        Color("color", (0.0, 0.0, 0.0), "Color of the lines"),
        Color("background", (1.0, 1.0, 1.0), "Color that Edge Only puts behind the lines"),
        Float(
            "edge_only", 0.0, "How far the background replaces the picture",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "width", 1.0, "Distance between the filter's samples; more gives thicker lines",
            limits=(0, 256), soft=(0.5, 8), unit=Unit.PIXELS,
        ),
        Float("strength", 1.0, "Higher shows fainter edges", limits=(0, 1000), soft=(0, 8)),
    ),
    run=run,
    reach=lambda p: p.width,
    neutral=lambda p: p.edge_only == 0 and p.strength * p.width == 0,
    keywords=("Sobel", "sketch", "lines"),
    presets={
        "Sketch": {"edge_only": 1, "strength": 2},
        "Blueprint": {"edge_only": 1, "color": (1, 1, 1), "background": (0.08, 0.22, 0.5)},
        "Bold": {"width": 2.5, "strength": 2},
    },
)  # fmt: skip
