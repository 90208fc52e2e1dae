"""Downsamples an image that is never stored: its calls run again for each pixel under the filter.

A threshold must see single pixels. Storing its result at full size and then reading it costs more
than computing it four times over, as a tent does. For an image that is stored anyway, bilinear taps
are cheaper.
"""

from __future__ import annotations

import math
from enum import IntEnum

from ..graph.nodes import Image, Size
from .recorder import Recorder

Pair = tuple[float, float]  # across, and up

_UNROLLED = 4  # taps in a row, at most


class Border(IntEnum):
    """What lies past the image's sides: the `BORDER_` macros of lib/fused_downsample.glsl."""

    CLAMP = 0
    MIRROR = 1
    EMPTY = 2


def fused_downsample(
    fx: Recorder,
    image: Image,
    factor: Pair,
    size: Size | None = None,
    *,
    ramp: Pair | None = None,
    margin: tuple[int, int] = (0, 0),
    border: Border = Border.CLAMP,
) -> Image:
    """Downsamples by `factor`, and adds `margin` texels on each side.

    The filter is a box `factor` wide, blurred by one `ramp` wide: by default a tent, and at 1 the
    mean over each texel's area. Along each axis, one of the two must be whole.
    """
    ramp = ramp or factor
    widths = [a + b for a, b in zip(factor, ramp, strict=True)]
    # With an odd ramp and a whole factor, the filter ends on the centers of pixels.
    taps = [
        math.ceil(width) - (width % 1 == 0 and part % 2 == 1)
        for width, part in zip(widths, ramp, strict=True)
    ]
    return fx.draw(
        "lib/fused_downsample:fused_trapezoid",
        size or _reduced(image.size, factor, margin),
        color=image,
        grid=(*factor, *margin),
        reach=[width / 2 for width in widths],
        **_loop(taps),
        border=int(border),
        slope=[1 / part for part in ramp],
        gain=1 / math.prod(factor),
    )


def fused_downsample_by_area(fx: Recorder, image: Image, factor: Pair, tent: Pair) -> Image:
    """Downsamples by any factor, under a tent that reaches `tent` pixels each way."""
    return fx.draw(
        "lib/fused_downsample:fused_tent_by_area",
        _reduced(image.size, factor, (0, 0)),
        color=image,
        grid=(*factor, 0, 0),
        reach=[part + 0.5 for part in tent],
        **_loop([math.ceil(2 * part + 1) for part in tent]),
        border=int(Border.CLAMP),
        slope=[1 / part for part in tent],
    )


def _loop(taps: list[int]) -> dict[str, object]:
    """A short row is compiled in: its fetches then overlap, and its weights are found once."""
    return {"taps": taps, "columns": taps[0] if taps[0] <= _UNROLLED else 0}


def _reduced(size: Size, factor: Pair, margin: tuple[int, int]) -> Size:
    width, height = (math.ceil(x / y) + 2 * z for x, y, z in zip(size, factor, margin, strict=True))
    return width, height
