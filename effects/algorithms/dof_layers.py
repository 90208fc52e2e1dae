"""Depth of field's pyramid: each level blurs the circles of confusion a few texels wide.

Colors have the frame's precision. Coverages and radii only weigh them, and are half floats.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from ...pipeline import Image, Passes, Size
from ...pipeline.record.gaussian import half
from .resample import reduced_size

_TILE = 8  # DOF_TILE in lib/dof_gather.glsl


class Level(NamedTuple):
    """The colors of the far field and the near field, and the coverage and radius of each."""

    far: Image
    near: Image
    shapes: Image


class Blurred(NamedTuple):
    """A level's two fields with their bokeh, each times its coverage, and the two coverages."""

    far: Image
    near: Image
    covers: Image


def blur_level(
    fx: Passes, level: Level, reaches: list[int], bokeh: dict[str, object], scale: int = 2
) -> Blurred:
    """Blurs a level whose texels are `scale` pixels wide, and all that it passes on.

    `reaches` has the widest radius in texels of this level, and of each after it.
    """
    reach, is_last, size = reaches[0], len(reaches) == 1, level.far.size
    fx.half(level.shapes)
    given = level._asdict() | {"reach": reach}
    function = "lib/dof_gather:dof_blocks" if is_last else "lib/dof_gather:dof_pass_on"
    far_blocks, near_blocks, *passed_on = fx.draw_several(function, half(size), **given)
    blocks = {"far_blocks": far_blocks, "near_blocks": near_blocks, "is_last": is_last}
    if is_last:
        coarser = Blurred(*level)  # to have something to bind; it is not read
    else:
        coarser = blur_level(fx, Level(*passed_on), reaches[1:], bokeh, 2 * scale)

    grid = reduced_size(size, _TILE)
    tiles = fx.draw("lib/dof_gather:dof_tiles", grid, level_size=size, reach=reach, **blocks)
    given |= {f"coarser_{name}": image for name, image in coarser._asdict().items()}
    given |= {"tiles": fx.half(tiles), "scale": scale}
    given |= {"aperture": tiles} | bokeh  # round bokeh has no table
    far, near, covers = fx.draw_several("dof_spread", size, **blocks, **given)
    return Blurred(far, near, fx.half(covers))


def backdrop(
    fx: Passes, sharp: Image, radii: Image, blurred: Blurred, widest: float
) -> dict[str, Image]:
    """Estimates the background that the near field hides, which shows through its blurred edge."""

    def draw(function: str, size: Size, **given: Any) -> tuple[Image, Image]:
        color, blur = fx.draw_several(function, size, **given)
        return color, fx.half(blur)

    levels = [draw("dof_backdrop", sharp.size, sharp=sharp, radii=radii, **blurred._asdict())]
    while len(levels) < 2 or 2 * 4 ** len(levels) < widest:
        color, blur = levels[-1]
        smaller = reduced_size(color.size, 4)
        levels.append(draw("dof_backdrop_downsample", smaller, finer=color, finer_blur=blur))
    # Steps of 4, 16, 64 and 256 pixels. A level that is not there is not read.
    given = {}
    for index, name in enumerate(("fine", "middle", "coarse", "coarsest")):
        given[name], given[f"{name}_blur"] = levels[min(index, len(levels) - 1)]
    color, blur = draw("dof_backdrop_sum", sharp.size, levels=len(levels), **given)
    return {"backdrop": color, "backdrop_blur": blur}
