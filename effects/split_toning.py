"""Split Toning: one hue for the shadows and another for the highlights."""

from ..pipeline import Category, Color, Effect, Float, Space, Unit

EFFECT = Effect(
    type="split_toning",
    label="Split Toning",
    description="Give shadows one hue and highlights another. Black and white stay as they are",
    category=Category.COLOR,
    space=Space.GAMMA,
    params=(
        Color("shadows", (0.3, 0.52, 0.6), "The shadows' hue; gray has no effect", limits=(0, 1)),
        Color(
            "highlights",
            (0.7, 0.52, 0.34),
            "The highlights' hue; gray has no effect",
            limits=(0, 1),
        ),
        Float(
            "balance",
            0.0,
            "Above 0 more of the picture counts as highlight, below 0 as shadow",
            limits=(-1, 1),
            unit=Unit.FACTOR,
        ),
    ),
    neutral=lambda p: len(set(p.shadows)) == len(set(p.highlights)) == 1,
    color_only=True,
    keywords=("teal orange", "duotone", "tint"),
    presets={
        "Sepia": {"shadows": (0.6, 0.48, 0.36), "highlights": (0.66, 0.54, 0.38)},
        "Dusk": {"shadows": (0.42, 0.38, 0.68), "highlights": (0.72, 0.48, 0.44)},
    },
)
