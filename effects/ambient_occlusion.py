"""Ambient Occlusion: screen-space, from horizons (GTAO), at half size.

The samples differ over a tile of 4×4 texels, and a tent blur removes that pattern.
"""

from ..pipeline import (
    Category,
    Choice,
    Color,
    Effect,
    Float,
    Image,
    Input,
    Passes,
    Phase,
    Unit,
    Values,
)
from ..pipeline.record.gaussian import half
from .algorithms.engine_blur import as_blurred_as_the_picture

_SAMPLES = {"low": (2, 5), "medium": (3, 6), "high": (6, 10)}  # slices, and steps to each side


def run(fx: Passes, image: Image, p: Values) -> Image:
    size, (slices, steps) = half(fx.size), _SAMPLES[p.quality]
    hidden, normal, depth = fx.draw_several(
        "occlusion_horizons", size, depth=fx.depth, slices=slices, steps=steps
    )
    surface = {"normals": fx.half(normal), "depths": fx.precise(depth)}
    for axis in ((1, 0), (0, 1)):
        hidden = fx.draw("occlusion_blur", size, hidden=fx.half(hidden), axis=axis, **surface)
    light = fx.draw("occlusion_upsample", hidden=fx.half(hidden), depth=fx.depth, **surface)
    light = fx.half(as_blurred_as_the_picture(fx, light))
    fx.preview("occlusion", fx.draw("occlusion_show", light=light))
    return fx.draw("occlusion_shade", source=image, light=light, **fx.outlines)


EFFECT = Effect(
    type="ambient_occlusion",
    label="Ambient Occlusion",
    description="Darken corners, gaps and the ground beneath objects",
    category=Category.SCENE,
    phase=Phase.SURFACE,
    params=(
        Float(
            "intensity",
            1.1,
            "Strength of the shade; at 1 a surface darkens by the share of its sky that is hidden",
            limits=(0, 16),
            soft=(0, 4),
        ),
        Float(
            "radius",
            0.5,
            "How far away a surface still casts shade, up to a third of the frame's height",
            limits=(0.001, 1e4),
            soft=(0.05, 10),
            unit=Unit.DISTANCE,
        ),
        Color("color", (0.0, 0.0, 0.0), "Color of the deepest shade", limits=(0, 1)),
        Float(
            "bias",
            0.1,
            "Shallower dents than this cast no shade. Raise it if a smooth mesh shows its faces",
            limits=(0, 1),
            unit=Unit.ANGLE,
        ),
        Float(
            "spare_highlights",
            1.0,
            "Keep the shade off lamps and highlights, which are brighter than white",
            label="Spare Lights",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Choice(
            "quality",
            "medium",
            "More samples find thinner objects, and flicker less",
            options={
                "low": ("Low", "At least 20 samples"),
                "medium": ("Medium", "At least 36 samples"),
                "high": ("High", "At least 120 samples"),
            },
        ),
    ),
    run=run,
    neutral=lambda p: p.intensity <= 0,
    needs=(Input.DEPTH,),
    previews={"occlusion": "Occlusion"},
    main=("intensity", "radius", "color"),
    keywords=("SSAO", "AO", "GTAO", "contact shadows", "cavity"),
    presets={
        "Contact": {"intensity": 2.0, "radius": 0.25},
        "Soft": {"intensity": 1.0, "radius": 3.0},
        "Grime": {"intensity": 3.0, "radius": 0.6, "color": (0.08, 0.05, 0.02)},
    },
    why_unseen="No surface in this view is within its Radius of another",
)
