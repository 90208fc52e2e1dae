"""Light Shafts (god rays): a radial blur of the occlusion around a light, in screen space.

The air glows around the source, by as much as the way from each pixel toward it is open. Three
passes of eight taps, each finer than the last, sample that way 512 times.
"""

import math

from ..pipeline import (
    CEILING,
    Category,
    Color,
    Effect,
    Float,
    Image,
    Input,
    Passes,
    Phase,
    SceneObject,
    Unit,
    Values,
    Vector,
)
from ..pipeline.graph.gizmo_shapes import point
from ..pipeline.record.gaussian import half

_TAPS = 8  # SHAFTS_TAPS in the shader
_PASSES = 3
_NOISE_SIZE = (95, 2)  # the cells of a whole turn, both ends included, for each octave


def run(fx: Passes, image: Image, p: Values) -> Image:
    lamp = {"lamp": _lamp(p), "position": p.position}
    size = half(fx.size)
    occlusion = fx.draw("shafts_occlusion", size, picture=image, limit=p.clamp or CEILING, **lamp)
    span = -math.log(1 - p.length)
    for index in range(1, _PASSES + 1):
        given = {"occlusion": fx.half(occlusion), "stride": span / _TAPS**index}
        occlusion = fx.draw("shafts_radial_blur", size, **given, **lamp)
    noise = fx.draw("shafts_noise", _NOISE_SIZE)
    light = fx.draw("shafts_light", occlusion=fx.half(occlusion), noise=noise, **lamp)
    fx.preview("shafts", light)
    return fx.draw("shafts_add", picture=image, light=light)


def _lamp(p: Values) -> tuple[float, ...]:
    """The source in world space: a point with w = 1, the way to a sun with w = 0, or zeros."""
    if p.source is None:
        return (0.0, 0.0, 0.0, 0.0)
    if p.source.is_sun:
        return (*(-part for part in p.source.direction), 0.0)
    return (*p.source.location, 1.0)


EFFECT = Effect(
    type="light_shafts",
    label="Light Shafts",
    description="Rays that stream from a lamp or the sun, past whatever stands in front of it",
    category=Category.LIGHT,
    phase=Phase.AIR,
    params=(
        SceneObject(
            "source",
            None,
            "The lamp or object that the rays come from; of a sun, only the direction counts. They "
            "fade out as it moves behind the camera",
        ),
        Vector(
            "position",
            (0.5, 0.85),
            "Where the rays come from without a source, in shares of the frame",
            limits=(-10, 10),
            soft=(-0.5, 1.5),
            shown=lambda p: p.source is None,
        ),
        Float(
            "intensity",
            0.6,
            "Brightness of the rays at their source",
            limits=(0, 1000),
            soft=(0, 8),
        ),
        Color("color", (1.0, 0.8, 0.55), "The color of the rays"),
        Float(
            "spread",
            0.35,
            "At this distance from the source, in frame heights, the rays are a quarter as bright",
            limits=(0.01, 10),
            soft=(0.05, 2),
        ),
        Float(
            "length",
            0.85,
            "How much of the occlusion from a pixel to the source can shade it",
            limits=(0, 0.99),
            unit=Unit.FACTOR,
        ),
        Float(
            "streaks",
            0.5,
            "Break the light up into rays, also where nothing stands in its occlusion",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Float(
            "from_picture",
            0.85,
            "Take the light from what shows in the openings, such as clouds or stained glass",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Float(
            "clamp",
            3.0,
            "The most light that a pixel gives, so that a sun is no white beam; 0 for no limit",
            limits=(0, CEILING),
            soft=(0, 20),
            shown=lambda p: p.from_picture > 0,
        ),
        Float(
            "clearance",
            1.0,
            "Surfaces up to this far in front of the source cast no shade, such as its own",
            limits=(0, 1e6),
            soft=(0, 10),
            unit=Unit.DISTANCE,
            shown=lambda p: p.source is not None and not p.source.is_sun,
        ),
    ),
    run=run,
    neutral=lambda p: p.intensity <= 0,
    needs=(Input.DEPTH,),
    spreads_light=True,
    adds_light=True,
    previews={"shafts": "Shafts Alone"},
    main=("intensity", "source", "position", "length", "color"),
    keywords=("god rays", "sun beams", "volumetric"),
    presets={
        "Sunset": {"intensity": 1.5, "color": (1.0, 0.5, 0.2), "spread": 0.6},
        "Moonlight": {"intensity": 0.4, "color": (0.55, 0.7, 1.0)},
        "Underwater": {"color": (0.3, 0.8, 0.9), "spread": 0.8, "streaks": 0.8},
    },
    handles=lambda p, frame: [] if p.source else [point(p, "position", frame)],
    why_unseen="Its source is hidden, far outside this view, or behind it",
)
