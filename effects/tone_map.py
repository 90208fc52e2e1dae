"""The tone mappers of game engines, in place of Blender's view transform."""

from dataclasses import replace
from functools import cache

from ..pipeline import Category, Choice, Effect, Float, Image, Passes, Phase, Space, Unit, Values
from .algorithms.tone_curves import (
    CLIP,
    CONTRAST,
    GODOT_METHODS,
    METHODS,
    SCENE_EXPOSURE,
    clip,
    tone_curve,
)

_SCENE = ("Scene's View Transform", "Keeps the scene's Color Management, and applies it here")


def run(fx: Passes, image: Image, p: Values) -> Image:
    image = tone_curve(fx, image, p, p.exposure)
    return clip(fx, image) if p.clip else image


@cache
def _as_view_transform() -> Effect:
    """It draws nothing: the pipeline applies the view transform before a display-space effect."""
    return replace(
        EFFECT,
        space=Space.DISPLAY,
        phase=Phase.VIEW,
        run=lambda fx, image, p: image,
        neutral=lambda p: True,
        tone_maps=False,
        in_rec_709=False,
    )


def _has_curve(p: Values) -> bool:
    return p.method != "scene"


def _is_custom(p: Values) -> bool:
    return p.method == "unity_custom"


def _share(name: str, default: float, description: str) -> Float:
    return Float(name, default, description, limits=(0, 1), unit=Unit.FACTOR, shown=_is_custom)


EFFECT: Effect = Effect(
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
            options=METHODS | {"scene": _SCENE},
        ),
        Float(
            "exposure",
            0.0,
            "Stops of light before the curve",
            limits=(-32, 32),
            soft=(-6, 6),
            shown=_has_curve,
        ),
        replace(SCENE_EXPOSURE, shown=_has_curve),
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
        replace(CLIP, shown=_has_curve),
    ),
    run=run,
    per_pixel=True,
    color_only=True,
    tone_maps=True,
    gives_way=True,
    in_rec_709=True,
    main=("method", "exposure", "white", "contrast"),
    specialize=lambda p: EFFECT if _has_curve(p) else _as_view_transform(),
    keywords=("ACES", "AgX", "filmic", "HDR", "Godot", "Unity"),
    presets={
        "Game": {"method": "aces"},
        "Product": {"method": "neutral"},
        "Gentle": {"method": "reinhard", "exposure": 0.5},
    },
)
