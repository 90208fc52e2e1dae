"""The glow of Godot 4.6's Forward+ renderer: seven levels, each with a weight of its own."""

from dataclasses import replace
from functools import cache

from ..pipeline import Category, Choice, Effect, Float, Image, Passes, Phase, Picture, Unit, Values
from .algorithms import engine_pyramid
from .algorithms.bloom_pyramid import BELOW_THRESHOLD
from .algorithms.tone_curves import (
    CLIP,
    CONTRAST,
    GODOT_METHODS,
    METHODS,
    SCENE_EXPOSURE,
    clip,
    tone_curve,
)

LEVELS = tuple(f"level_{number}" for number in range(1, 8))
MODES = ("add", "screen", "soft_light", "replace", "mix")  # in Godot's order

_SIGMA = 2.0


def run(fx: Passes, image: Image, p: Values) -> Image:
    glow = _spread(fx, image, p)
    if p.map:
        glow = fx.draw("glow_mapped", glow=glow, picture=p.map)
    fx.preview("glow", glow)
    if p.mode != "soft_light":
        return fx.draw("glow_blend", color=image, glow=glow)
    shown, glow = (tone_curve(fx, each, p) for each in (image, glow))
    shown = fx.draw("glow_soft_light", color=shown, glow=glow)
    return clip(fx, shown) if p.clip else shown


def _spread(fx: Passes, image: Image, p: Values) -> Image:
    """The weighted sum of the levels. The wider ones are summed at half size, which is cheaper."""
    weights = [p[name] * p.intensity * p.strength**index for index, name in enumerate(LEVELS)]
    compressed = fx.draw("glow_compress", light=engine_pyramid.downsample(fx, image, (2, 2)))
    # Undoing the compression magnifies its rounding, so halves serve only from there on.
    compressed = engine_pyramid.blur(fx, compressed, (2, 2), _SIGMA, True)
    level = first = fx.half(fx.draw("glow_source", compressed=compressed))
    wider = fx.draw("glow_none", first.size)
    for index in range(1, max((i for i, name in enumerate(LEVELS) if p[name]), default=0) + 1):
        level = engine_pyramid.blur(fx, level, (2 << index, 2 << index), _SIGMA, True)
        wider = _sum(
            fx, wider, engine_pyramid.upsample(fx, level, first.size, True), weights[index]
        )
    wider = fx.half(wider)
    near, far = (engine_pyramid.upsample(fx, x, fx.size, x is first) for x in (first, wider))
    return fx.draw("glow_light", light=_sum(fx, far, near, weights[0]))


def _sum(fx: Passes, total: Image, more: Image, weight: float) -> Image:
    return fx.draw("lib/engine_pyramid:level_sum", first=total, second=more, weights=(1.0, weight))


@cache
def _with_tone_map() -> Effect:
    return replace(EFFECT, tone_maps=True, in_rec_709=True, neutral=None)


def _is_soft(p: Values) -> bool:
    return p.mode == "soft_light"


def _level(index: int, default: float) -> Float:
    description = f"The weight of the blur that reaches about {12 << index} pixels"
    return Float(LEVELS[index], default, description, limits=(0, 1000), soft=(0, 2))


EFFECT: Effect = Effect(
    type="glow",
    label="Glow",
    description="The glow of Godot, with its settings: seven blurs, each with a weight of its own",
    category=Category.GAME_ENGINES,
    phase=Phase.GLARE,
    params=(
        Float("intensity", 0.3, "Multiplies the glow", limits=(0, 1000), soft=(0, 2)),
        *(_level(*each) for each in enumerate((0.0, 0.8, 0.4, 0.1, 0.0, 0.0, 0.0))),
        Float(
            "strength", 1.0, "Multiplies the light before the threshold, and again at each level",
            limits=(0, 4), soft=(0, 2),
        ),
        Float(
            "threshold", 1.0, "Light starts to glow at this level, judged by the brightest channel",
            limits=(0, 1e4), soft=(0, 4),
        ),
        Float(
            "fade", 2.0, "How far above the threshold all of it glows: Godot's HDR Scale",
            limits=(0, 1e4), soft=(0, 4),
        ),
        Float(
            "bloom", 0.0, "This share of the light glows even below the threshold",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float("cap", 12.0, "The most light that goes into the glow", limits=(0, 1e4), soft=(0, 64)),
        Float(
            "fireflies", 12.0, "Specks brighter than this count for less",
            limits=(0.001, 1e6), soft=(1, 64),
        ),
        Picture("map", None, "A picture, stretched over the frame, that multiplies the glow"),
        Float(
            "map_strength", 0.8, "How much the map counts",
            limits=(0, 1), unit=Unit.FACTOR, shown=lambda p: p.map is not None,
        ),
        Choice(
            "mode", "screen", "How the glow is blended with the picture",
            options={
                "add": ("Add", "Add it"),
                "screen": ("Screen", "Add it, and less so toward White"),
                "soft_light": ("Soft Light", "Tone-map both, in place of the view transform, and "
                               "lighten the picture by the glow"),
                "replace": ("Replace", "Show the glow alone"),
                "mix": ("Mix", "Fade from the picture to the glow, by Intensity"),
            },
        ),
        Choice(
            "method", "linear", "Soft Light's curve from scene light to the screen",
            label="Tone Map", options={x: METHODS[x] for x in GODOT_METHODS}, shown=_is_soft,
        ),
        Float(
            "white", 1.0, "The scene light that becomes white, for Screen and Soft Light",
            limits=(1, 1e4), soft=(1, 32), shown=lambda p: p.mode in ("screen", "soft_light"),
        ),
        replace(CONTRAST, shown=lambda p: _is_soft(p) and p.method == "godot_agx"),
        replace(SCENE_EXPOSURE, shown=_is_soft),
        replace(CLIP, shown=_is_soft),
    ),
    run=run,
    neutral=lambda p: p.intensity == 0 and p.mode != "replace",
    spreads_light=True,
    adds_light=True,
    previews={"glow": "Glow Alone"},
    specialize=lambda p: _with_tone_map() if _is_soft(p) else EFFECT,
    example={"intensity": 0.8, "level_5": 0.3, "threshold": 0.6, "mode": "add"},
    main=("intensity", "strength", "threshold", "bloom", "mode"),
    keywords=("bloom", "Godot", "game"),
    presets={
        "Wide": {"intensity": 0.6, "level_2": 0, "level_3": 1, "level_4": 0, "level_5": 1},
        "Haze": {"mode": "mix", "intensity": 0.15, "bloom": 1},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
