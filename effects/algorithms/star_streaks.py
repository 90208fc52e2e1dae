"""A convolution with thin lines through the origin, at a cost that does not grow with their length.

A shear lays each line's direction along the rows of a band, and keeps the sum of the light. The
bands of several lines share one picture, which is halved along its rows alone: so the lines stay
thin. On the way back up, each level adds one octave of the distance from the light.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...pipeline import Image, Passes

# For distances in texels, in rising order: the middle of each stretch between two, and its RGBA.
Profile = Callable[[Any], tuple[Any, Any]]

_MARGIN = 2  # SPIKES_MARGIN in lib/star_streaks.glsl
_LINES = 4  # in one picture
_MAX_ROWS = 8192
_ROW_STEP = 32  # so that a turning star keeps its buffers for a while
_FIRST_EDGES = np.array([0, 1, 7 / 3, 4])  # of the stretches of a level's taps, in its texels
_OCTAVE_EDGES = np.array([2, 8 / 3, 10 / 3, 4])


def star_streaks(
    fx: Passes,
    light: Image,
    ways: Sequence[complex],
    length: float,
    profile: Profile,
    stride: float,
) -> Image:
    """Spreads `light` along each of `ways`, a step in its texels, `length` steps to both sides.

    The lines share the light equally, and there is none outside the image. Along a line, the
    resolution is `stride` texels.
    """
    unit = max(max(abs(way.real), abs(way.imag)) for way in ways) / stride
    count = 1 + max(math.ceil(math.log2(max(length * unit, 1e-6) / _FIRST_EDGES[-1])), 0)
    taps = []
    for level in range(count):
        texel = 2**level / unit
        middles, weights = profile((_OCTAVE_EDGES if level else _FIRST_EDGES) * texel)
        taps.append([*(weights / (2 * len(ways))).flat, *(middles / texel), 0.0])

    at_once = min(max(_MAX_ROWS // (sum(light.size) + _ROW_STEP), 1), _LINES)
    total: Any = (0.0, 0.0, 0.0, 0.0)
    for first in range(0, len(ways), at_once):
        some = ways[first : first + at_once]
        total = fx.half(_add_lines(fx, total, light, some, unit, taps, stride))
    return total


def _add_lines(
    fx: Passes,
    total: Any,
    light: Image,
    ways: Sequence[complex],
    unit: float,
    taps: list[Any],
    stride: float,
) -> Image:
    lines, steps, rows, columns = [], [], 0, 0
    for way in ways:
        is_steep = abs(way.imag) > abs(way.real)
        along, aside = (way.imag, way.real) if is_steep else (way.real, way.imag)
        long, wide = light.size[::-1] if is_steep else light.size
        slope = aside / along
        origin = rows + _MARGIN + math.ceil(max(slope, 0) * long)
        rows = origin + wide + math.ceil(max(-slope, 0) * long) + _MARGIN
        lines.append((slope, float(is_steep), origin, rows))
        steps.append(abs(along) / (stride * unit))
        columns = max(columns, long)
    spare = _LINES - len(ways)
    layout = [number for line in lines + lines[-1:] * spare for number in line]
    rows = _ROW_STEP * math.ceil(rows / _ROW_STEP)

    sizes = [(math.ceil(columns / (stride * 2**i)) + 2 * _MARGIN, rows) for i in range(len(taps))]
    tent = {"stride": stride, "pairs": math.ceil(stride + (0.5 if stride % 2 else 0))}
    sheared = fx.draw("lib/star_streaks:spikes_shear", sizes[0], light=light, lines=layout, **tent)
    levels = [fx.half(sheared)]
    for size in sizes[1:]:
        levels.append(fx.half(fx.draw("lib/star_streaks:spikes_down", size, finer=levels[-1])))
    bands = None
    for level, own in zip(levels[::-1], taps[::-1], strict=True):
        given = {"taps": own, "lines": layout, "steps": steps + steps[-1:] * spare}
        octave = fx.draw("lib/star_streaks:spikes_octave", level.size, level=level, **given)
        bands = fx.half(
            fx.draw("lib/star_streaks:spikes_up", octave=octave, coarser=bands) if bands else octave
        )
    return fx.draw(
        "lib/star_streaks:spikes_gather",
        light.size,
        total=total,
        bands=bands,
        lines=layout,
        stride=stride,
        count=len(ways),
    )
