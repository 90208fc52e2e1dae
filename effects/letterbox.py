"""Letterbox: bars that crop the frame to another aspect ratio."""

from ..pipeline import Category, Choice, Color, Effect, Float, Image, Passes, Phase, Unit, Values

_RATIOS = {
    "scope": (2.39, "2.39:1", "Widescreen cinema"),
    "seventy": (2.2, "2.20:1", "70 mm film"),
    "two": (2.0, "2:1", "Many series"),
    "flat": (1.85, "1.85:1", "Ordinary cinema"),
    "video": (16 / 9, "16:9", "Television and monitors"),
    "classic": (4 / 3, "4:3", "Old television"),
    "square": (1.0, "1:1", "A square"),
    "portrait": (4 / 5, "4:5", "An upright photograph"),
    "phone": (9 / 16, "9:16", "An upright phone"),
}


def run(fx: Passes, image: Image, p: Values) -> Image:
    ratio = p.custom_ratio if p.ratio == "custom" else _RATIOS[p.ratio][0]
    return fx.draw("letterbox", picture=image, shape=ratio)


EFFECT = Effect(
    type="letterbox",
    label="Letterbox",
    description="Bars above and below, or at the sides, that give the picture another shape",
    category=Category.LENS,
    phase=Phase.SCREEN,
    params=(
        Choice(
            "ratio", "scope", "Width over height of what is left",
            options={key: (label, about) for key, (_, label, about) in _RATIOS.items()}
            | {"custom": ("Custom", "Any other ratio")},
        ),
        Float(
            "custom_ratio", 2.35, "Width over height of what is left",
            limits=(0.05, 20), soft=(0.5, 4), shown=lambda p: p.ratio == "custom",
        ),
        Float(
            "amount", 1.0, "How far the bars have slid in; animate it for a cutscene",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float("shift", 0.0, "Moves the opening up, or to the right", limits=(-1, 1)),
        Color("color", (0.0, 0.0, 0.0), "Color of the bars"),
    ),
    run=run,
    per_pixel=True,
    has_middle=True,
    neutral=lambda p: p.amount == 0,
    keywords=("black bars", "pillarbox", "aspect ratio", "cinemascope", "matte", "crop"),
    presets={
        "Scope": {"ratio": "scope"},
        "Flat": {"ratio": "flat"},
        "Old Television": {"ratio": "classic"},
    },
)  # fmt: skip
