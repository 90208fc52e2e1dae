"""Depth of field's pyramid: each level blurs the circles of confusion a few texels wide.

Most of a level is empty: a pass stores zero there, and the next one stops after a fetch. Coarse
levels cost only their passes, so their near and far fields lie side by side in one render target.
At half size that would take two more frames of memory, so there the fields take turns.
"""

from __future__ import annotations

import math

from ...pipeline import Image, Passes, Size
from ...pipeline.record.gaussian import half

_FAR, _NEAR, _BOTH = 1, -1, 0  # the fields that a level holds
_TILE = 8  # DOF_TILE in lib/dof_gather.glsl


def _coarser(level: Image, holds: int, factor: int) -> Size:
    """The size of one field of the level, divided by `factor`."""
    width = level.width // 2 if holds == _BOTH else level.width
    return math.ceil(width / factor), math.ceil(level.height / factor)


def _twice(size: Size) -> Size:
    return 2 * size[0], size[1]


def blur_layers(
    fx: Passes, layers: dict[str, Image], reaches: list[int], bokeh: dict[str, object]
) -> dict[str, Image]:
    """Blurs the far field and the near field, and returns both at half size."""
    far, near = (
        fx.precise(fx.draw("dof_collect", half(fx.size), side=side, **layers))
        for side in (_FAR, _NEAR)
    )
    levels, finer, holds = [far], {"far": far, "near": near}, _FAR
    for reach in reaches[:-1]:
        size = _twice(_coarser(levels[-1], holds, 2))
        level = fx.draw("dof_pass_on", size, size=size, holds=holds, reach=reach, **finer)
        levels.append(fx.precise(level))
        finer, holds = {"far": level, "near": level}, _BOTH

    def spread(index: int, level: Image, holds: int, coarser: Image | None) -> Image:
        place = {"holds": holds, "reach": reaches[index], "is_last": coarser is None}
        passed_on = levels[index + 1] if coarser else level
        blocks = fx.draw(
            "lib/dof_gather:dof_blocks", level.size, level=level, coarser=passed_on, **place
        )
        grid = _coarser(level, holds, _TILE)
        grid = _twice(grid) if holds == _BOTH else grid
        tiles = fx.draw("lib/dof_gather:dof_tiles", grid, size=grid, blocks=blocks, **place)
        given = {"level": level, "blocks": blocks, "tiles": tiles, "coarser": coarser or level}
        settings = (
            {"aperture": tiles, "scale": 2 << index} | place | bokeh
        )  # round bokeh has no table
        return fx.precise(fx.draw("dof_spread", level.size, **given, **settings))

    wider = None
    for index in range(len(levels) - 1, 0, -1):
        wider = spread(index, levels[index], _BOTH, wider)
    return {"far": spread(0, far, _FAR, wider), "near": spread(0, near, _NEAR, wider)}


def backdrop(fx: Passes, layers: dict[str, Image], widest: float) -> dict[str, object]:
    """Estimates the background that the near field hides, which shows through its blurred edge."""
    levels = [fx.precise(fx.draw("dof_backdrop", half(half(fx.size)), **layers))]
    while len(levels) < 2 or 2 * 4 ** len(levels) < widest:
        size = half(half(levels[-1].size))
        levels.append(fx.precise(fx.draw("dof_backdrop_downsample", size, finer=levels[-1])))
    # Steps of 4, 16, 64 and 256 pixels. A level that is not there is not read.
    named = zip(("fine", "middle", "coarse", "coarsest"), [*levels, *levels], strict=False)
    return {**dict(named), "levels": len(levels)}
