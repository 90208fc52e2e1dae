"""A bloom along the rows alone, for streaks: a pyramid whose levels are halved across and not up.

Past the frame's sides a sky continues, and a lamp does not: a mirrored lamp would make its streak
swell again toward the side.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ...pipeline import Image, Passes
from ...pipeline.record.fused_downsample import Border, fused_downsample
from ...pipeline.record.gaussian import convolve
from .bloom_pyramid import level_variance, level_weights

_MARGIN = 6  # texels; in every level, the picture's own light ends before the last of them


@dataclass(frozen=True)
class Streak:
    """What a point becomes: a line through it, and shorter ones above and below.

    `line` and `beside` weigh the levels of the pyramid for the two; `row_weights` gives them.
    """

    line: Sequence[float]
    beside: Sequence[float]
    flanks: Sequence[tuple[float, float]]  # for each pair of shorter lines: its offset and share
    thickness: float  # the sigma of each line
    apart: float  # light that is at a side, this far in and twice as far, continues past the side

    @property
    def first_level(self) -> int:
        """The finest level that is drawn. Level 1 is too sharp for a spline, so it needs 0."""
        pairs = zip_longest(self.line, self.beside)
        weighted = next(level for level, weights in enumerate(pairs) if any(weights))
        return weighted if weighted > 1 else 0


def row_weights(sigma: float, octaves: tuple[float, ...], total: float) -> list[float]:
    """The levels' weights for Gaussians of `sigma` texels, half that, and so on."""
    return [x * total / sum(octaves) for x in level_weights(sigma, octaves)]


def spread_along_rows(fx: Passes, light: Image, streak: Streak, factor: int, wide: int) -> Image:
    """Convolves `light`, whose alpha is 1, and upsamples it by `factor` to the frame's size.

    A texel of `light` stands for `wide` of the streak's, side by side.
    """
    first = streak.first_level
    stride = 2**first
    step = (stride // wide, 1)
    narrow = fused_downsample(fx, light, step, margin=(_MARGIN, 0), border=Border.EMPTY)
    # This blur stands for the levels that were skipped, less that of the tent and of the spline.
    left = (level_variance(first) - (2 * stride**2 + 1) / 12) / stride**2 - 1 / 3
    start = {"sigmas": (math.sqrt(max(left, 0)), streak.thickness), "apart": streak.apart / stride}
    levels = [_draw(fx, "rows_start", narrow.size, source=fx.half(narrow), **start)]
    for level in range(first + 1, len(streak.line)):
        size = (math.ceil(wide * light.width / 2**level) + 2 * _MARGIN, light.height)
        offset = 1.75 if level > 1 else 1
        levels.append(_draw(fx, "rows_downsample", size, source=levels[-1], offset=offset))

    total = None
    weights = list(enumerate(zip_longest(streak.line, streak.beside, fillvalue=0.0)))[first:]
    for image, (level, (line, beside)) in zip(levels[::-1], weights[::-1], strict=True):
        flanks = [(offset, share * beside) for offset, share in streak.flanks]
        own = convolve(fx, image, line, flanks, (0, 1))
        wider = {"source": total, "offset": min(level, 1)}
        total = _draw(fx, "rows_upsample", image.size, own=own, **wider) if total else own
    if first == 0:
        place = {"factor": factor, "shift": (_MARGIN, 0)}
        return fx.draw("lib/resample:upsample_bilinear", fx.size, source=total, **place)
    place = {"scale": (1 / (stride * factor), 1 / factor), "margin": _MARGIN}
    return fx.draw("lib/row_pyramid:rows_to_frame", fx.size, source=total, **place)


def _draw(fx: Passes, function: str, size: tuple[int, int], **given: object) -> Image:
    return fx.half(fx.draw(f"lib/row_pyramid:{function}", size, margin=_MARGIN, **given))
