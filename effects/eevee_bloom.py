"""The bloom of EEVEE before Blender 4.2, with its settings.

EEVEE's levels follow its resolution. Here they follow the reference frame, so the look is EEVEE's
at that resolution, whatever ours is.
"""

import math

import numpy as np

from ..pipeline import Category, Color, Effect, Float, Image, Passes, Phase, Size, Values
from .algorithms import engine_pyramid
from .algorithms.bloom_pyramid import BELOW_THRESHOLD

_MAX_LEVELS = 16


def run(fx: Passes, image: Image, p: Values) -> Image:
    # Rounded as EEVEE's is, since a whole number here adds a level.
    octaves = float(np.float32(p.radius - 8 + math.log2(min(fx.frame_extent) / fx.scale)))
    pixels, *grids = _grids(fx, min(max(int(octaves), 1), _MAX_LEVELS))
    # No level is stored finer than the picture. Its taps keep their spacing.
    sizes = [(min(x, fx.size[0]), min(y, fx.size[1])) for x, y in grids]
    is_finer = fx.size[0] > pixels[0] or fx.size[1] > pixels[1]
    source = fx.half(engine_pyramid.downsample(fx, image, (1, 1))) if is_finer else image

    light = fx.draw("eevee_bloom_highlights", sizes[0], source=source, grid=pixels, limit=p.clamp)
    levels = [fx.half(light)]
    for size, grid in zip(sizes[1:], grids, strict=False):
        levels.append(fx.half(fx.draw("eevee_bloom_down", size, source=levels[-1], grid=grid)))

    width, total = 0.5 + octaves - int(octaves), levels.pop()
    for level, grid in reversed(list(zip(levels, grids, strict=False))):
        wider = fx.draw("eevee_bloom_up", level.size, source=total, grid=grid, width=width)
        total = fx.half(fx.draw("eevee_bloom_sum", level=level, wider=wider))
    glow = fx.draw("eevee_bloom_up", fx.size, source=total, grid=grids[0], width=width)
    lit = fx.draw("eevee_bloom_lit", glow=glow, tint=p.color)
    fx.preview("glow", lit)
    return fx.draw("eevee_bloom_add", color=image, lit=lit)


def _grids(fx: Passes, count: int) -> list[Size]:
    """The picture's size in reference pixels, and then the size of each of EEVEE's levels."""
    sides = (fx.size[0] * fx.pixel_aspect, fx.size[1])
    width, height = (max(int(side / fx.scale + 1e-6), 1) for side in sides)
    levels = ((max(width >> x, 2), max(height >> x, 2)) for x in range(1, count + 1))
    return [(width, height), *levels]


EFFECT = Effect(
    type="eevee_bloom",
    label="EEVEE Bloom",
    description="The bloom that EEVEE had before Blender 4.2, with its settings",
    category=Category.GAME_ENGINES,
    phase=Phase.GLARE,
    params=(
        Float("threshold", 0.8, "Only light above this glows", limits=(0, 1e5), soft=(0, 10)),
        Float(
            "knee", 0.5, "How far below the threshold the glow fades in",
            limits=(0, 1e5), soft=(0, 1),
        ),
        Float("radius", 6.5, "Each step doubles the glow's reach", limits=(0, 100), soft=(0, 10)),
        Color("color", (1.0, 1.0, 1.0), "The glow's color"),
        Float("intensity", 0.05, "How strong the glow is", limits=(0, 1e4), soft=(0, 0.1)),
        Float(
            "clamp", 0.0, "The most light that a pixel gives to the glow. 0 means no limit",
            limits=(0, 1e5), soft=(0, 20),
        ),
    ),
    main=("threshold", "radius", "color", "intensity"),
    run=run,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    previews={"glow": "Bloom Alone"},
    keywords=("glow", "legacy", "old"),
    presets={
        "Tight": {"radius": 4, "intensity": 0.1},
        "Wide": {"radius": 8, "intensity": 0.04},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
