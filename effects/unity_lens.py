"""Unity's vignette, chromatic aberration and lens distortion, with its settings."""

import math

from ..pipeline import (
    Bool,
    Category,
    Color,
    Effect,
    Float,
    Image,
    Passes,
    Phase,
    Unit,
    Values,
    Vector,
)


def run(fx: Passes, image: Image, p: Values) -> Image:
    angle = math.radians(160 * max(abs(p.distortion), 0.01))
    bend = {
        "bend": (
            math.copysign(angle, p.distortion) if p.distortion else 0.0,
            2 * math.tan(angle / 2),
        ),
        "pivot": [2 * part - 0.5 for part in p.distortion_center],
        "frame": (*p.distortion_axes, p.scale if p.distortion else 1.0),
    }
    if p.distortion or p.aberration:
        image = fx.draw("unity_lens_aberration", source=image, **bend)
    return fx.draw("unity_lens_vignette", picture=image, **bend)


def _share(name: str, default: float, description: str) -> Float:
    return Float(name, default, description, limits=(0, 1), unit=Unit.FACTOR)


EFFECT = Effect(
    type="unity_lens",
    label="Unity Lens",
    description="Unity's vignette, chromatic aberration and lens distortion, with its settings",
    category=Category.GAME_ENGINES,
    phase=Phase.LENS,
    params=(
        _share("vignette", 0.3, "How far the vignette reaches in"),
        _share("smoothness", 0.2, "How gradually it darkens"),
        _share("roundness", 1.0, "Below 1 it tends to a rectangle. URP has no such setting"),
        Bool("rounded", False, "A circle, in place of the frame's oval"),
        Vector("center", (0.5, 0.5), "The vignette's position in the frame", soft=(0, 1)),
        Color("color", (0.0, 0.0, 0.0), "Color that the corners are tinted with"),
        _share("aberration", 0.0, "How far green and blue move out, toward the corners"),
        Float("distortion", 0.0, "Above 0 the picture bulges; below, it sinks", limits=(-1, 1)),
        Vector("distortion_axes", (1.0, 1.0), "Distortion in X and in Y", limits=(0, 1)),
        Vector(
            "distortion_center", (0.5, 0.5), "Center of the distortion",
            limits=(-10, 10), soft=(0, 1),
        ),
        Float("scale", 1.0, "Magnifies a distorted picture", limits=(0.01, 5)),
    ),
    run=run,
    neutral=lambda p: p.vignette == p.aberration == p.distortion == 0,
    spreads_light=True,
    has_middle=True,
    example={"vignette": 0.4, "aberration": 0.3, "distortion": -0.3, "rounded": True},
    main=("vignette", "smoothness", "aberration", "distortion"),
    keywords=("vignette", "chromatic aberration", "lens distortion", "URP", "game"),
    presets={
        "Corners": {"vignette": 0.35, "smoothness": 0.4},
        "Visor": {"vignette": 0.45, "aberration": 0.4, "distortion": 0.4, "scale": 1.1},
    },
)  # fmt: skip
