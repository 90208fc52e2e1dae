"""Motion Blur: a tiled reconstruction filter over motion vectors, along curved paths.

A pixel is averaged along its own path, then covered by whatever passes in front of it. Tiles tell
which way the fastest thing nearby moves, so that it smears past its own silhouette.
"""

import math

from ..pipeline import Category, Effect, Float, Image, Input, Int, Passes, Phase, Unit, Values
from .algorithms.resample import reduced_size

_LONGEST = 1024.0  # real pixels
_TILE = 16  # MOTION_TILE in the shader


def run(fx: Passes, image: Image, p: Values) -> Image:
    reach = min(p.max_length, _LONGEST) / 2
    given = {"velocity": fx.velocity, "reach": reach, **fx.outlines}
    paths, depths = fx.draw_several("motion_paths", **given)
    tiles, bounds = _reduced(fx, *_reduced(fx, paths, paths))
    blocks, _ = _reduced(fx, tiles, bounds)
    # A path that curls back reaches twice as far from its middle as a straight one.
    given = {"tiles": tiles, "bounds": bounds, "blocks": blocks}
    first, second = fx.draw_several(
        "motion_neighbor_max", tiles.size, span=math.ceil(2 * reach / _TILE), **given
    )
    scene = {"source": image, "paths": paths, "depths": fx.precise(depths), **fx.outlines}
    return fx.draw("motion_blur", first=first, second=second, **scene)


def _reduced(fx: Passes, paths: Image, bounds: Image) -> tuple[Image, ...]:
    """For each 4×4 texels: the longest path, and the bounds of all. A pixel's path is its own."""
    given = {"paths": paths, "bounds": bounds, "is_first": bounds is paths}
    return fx.draw_several("motion_tile_max", reduced_size(paths.size, 4), **given)


EFFECT = Effect(
    type="motion_blur",
    label="Motion Blur",
    description="Smear what moves, by its own motion and the camera's",
    category=Category.SCENE,
    phase=Phase.CAMERA,
    params=(
        Float(
            "shutter",
            0.5,
            "How long the shutter is open, in frames, centered on the frame",
            limits=(0, 16),
            soft=(0, 2),
        ),
        Float(
            "max_length",
            192.0,
            f"No smear spans more than this, nor more than {_LONGEST:.0f} real pixels",
            limits=(0, 1024),
            soft=(0, 512),
            unit=Unit.PIXELS,
        ),
        Int(
            "samples",
            32,
            "The most samples along a smear. One that is longer, in pixels, turns grainy",
            limits=(4, 256),
            soft=(8, 128),
        ),
    ),
    run=run,
    reach=lambda p: p.max_length,
    neutral=lambda p: p.shutter <= 0 or p.max_length <= 0,
    needs=(Input.DEPTH, Input.VELOCITY),
    spreads_light=True,
    replaces_engine_motion_blur=True,
    keywords=("shutter", "vector blur"),
    presets={
        "90° Shutter": {"shutter": 0.25},
        "180° Shutter": {"shutter": 0.5},
        "360° Shutter": {"shutter": 1},
    },
    why_unseen="Nothing has moved since the frame before. Play, or step one frame on",
)
