"""Hue, saturation and vibrance at a constant lightness, for all colors or for a range of hues."""

import math

from ..color.gamut import Gamut
from ..pipeline import Category, Choice, Color, Effect, Float, Image, Passes, Unit, Values


def run(fx: Passes, image: Image, p: Values) -> Image:
    turn = (p.hue + math.pi) % math.tau - math.pi
    full_turn = (math.cos(turn), math.sin(turn))
    ways = {"to_rec_709": fx.gamut.into(Gamut()), "from_rec_709": Gamut().into(fx.gamut)}
    turns = {"turn": turn, "full_turn": full_turn}
    return fx.draw("hue_vibrance", color=image, is_rec_709=fx.gamut == Gamut(), **turns, **ways)


def _is_selective(p: Values) -> bool:
    return p.colors != "all"


EFFECT = Effect(
    type="hue_vibrance",
    label="Hue and Vibrance",
    description="Turn hues and make colors stronger or weaker, without changing their lightness",
    category=Category.COLOR,
    params=(
        Float(
            "hue",
            0.0,
            "Turns the color wheel: above 0, red moves toward yellow",
            limits=(-100 * math.tau, 100 * math.tau),
            soft=(-math.pi, math.pi),
            unit=Unit.ANGLE,
        ),
        Float("saturation", 1.0, "Scales all colors alike; 0 is gray", limits=(0, 4), soft=(0, 2)),
        Float(
            "vibrance",
            0.0,
            "Strengthens or weakens muted colors, and spares vivid ones",
            limits=(-1, 2),
            soft=(-1, 1),
        ),
        Choice(
            "colors",
            "all",
            "Which colors change",
            options={
                "all": ("All", "Every color"),
                "similar": ("Similar", "Hues near the target's"),
                "others": ("Others", "All but the hues near the target's"),
            },
        ),
        Color("target", (0.8, 0.05, 0.03), "The hue to single out", shown=_is_selective),
        Float(
            "range",
            math.radians(30),
            "How far from the target's hue a color is half selected",
            limits=(math.radians(1), math.radians(120)),
            unit=Unit.ANGLE,
            shown=_is_selective,
        ),
    ),
    run=run,
    neutral=lambda p: p.hue == 0 and p.saturation == 1 and p.vibrance == 0,
    per_pixel=True,
    color_only=True,
    example={"hue": 0.9, "vibrance": 0.5},
    main=("hue", "saturation", "vibrance"),
    keywords=("saturation", "HSV", "selective color"),
    presets={
        "Vivid": {"vibrance": 0.6},
        "Muted": {"vibrance": -0.5, "saturation": 0.85},
        "Only Red": {"saturation": 0, "colors": "others"},
    },
)
