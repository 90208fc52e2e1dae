"""The tone mappers of game engines, in place of Blender's view transform."""

from ..pipeline import Category, Choice, Effect, Float, Image, Passes, Unit, Values
from .algorithms.tone_curves import (
    CLIP,
    CONTRAST,
    GODOT_METHODS,
    METHODS,
    SCENE_EXPOSURE,
    clip,
    tone_curve,
)


def run(fx: Passes, image: Image, p: Values) -> Image:
    image = tone_curve(fx, image, p, p.exposure)
    return clip(fx, image) if p.clip else image


def _is_custom(p: Values) -> bool:
    return p.method == "unity_custom"


def _share(name: str, default: float, description: str) -> Float:
    return Float(name, default, description, limits=(0, 1), unit=Unit.FACTOR, shown=_is_custom)


EFFECT = Effect(
    type="tone_map",
    label="Tone Map",
    description="Fit scene light to the screen as a game engine does. It takes the place of the "
    "scene's view transform and look",
    category=Category.COLOR,
    params=(
        Choice(
            "method",
            "aces",
            "The curve from scene light to the screen",
            options=METHODS,
        ),
        Float("exposure", 0.0, "Stops of light before the curve", limits=(-32, 32), soft=(-6, 6)),
        SCENE_EXPOSURE,
        Float(
            "white",
            8.0,
            "The scene light that becomes white",
            limits=(1, 10000),
            soft=(1, 32),
            shown=lambda p: p.method in GODOT_METHODS[1:],
        ),
        CONTRAST,
        _share("toe_strength", 0.0, "How much Unity's custom curve darkens the shadows"),
        _share("toe_length", 0.5, "How far its toe reaches"),
        _share("shoulder_strength", 0.0, "How early its shoulder starts"),
        Float(
            "shoulder_length",
            0.5,
            "How many stops of light its shoulder adds",
            limits=(0, 16),
            soft=(0, 6),
            shown=_is_custom,
        ),
        _share("shoulder_angle", 0.0, "How steeply its shoulder arrives at white"),
        Float(
            "gamma",
            1.0,
            "Exponent of the whole curve",
            limits=(0.001, 8),
            soft=(0.3, 3),
            shown=_is_custom,
        ),
        CLIP,
    ),
    run=run,
    per_pixel=True,
    color_only=True,
    tone_maps=True,
    gives_way=True,
    in_rec_709=True,
    main=("method", "exposure", "white", "contrast"),
    keywords=("ACES", "AgX", "filmic", "HDR", "Godot", "Unity"),
    presets={
        "Game": {"method": "aces"},
        "Product": {"method": "neutral"},
        "Gentle": {"method": "reinhard", "exposure": 0.5},
    },
)
