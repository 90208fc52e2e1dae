"""A Gaussian blur in very few passes, for a level that steers an effect and is not seen itself.

Each pass blurs and downsamples by up to four, to texels about a sigma wide. A cubic B-spline reads
the result, which is then within a few hundredths of the peak. The border is clamped.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...pipeline import Image, Passes

_MARGIN = 2  # texels
_WIDEST = 4.2  # the sigma, in texels of its source, that one pass and the spline give


@dataclass(frozen=True)
class Coarse:
    """A blurred copy of a picture. Each pair is across and up, in that picture's texels."""

    image: Image
    factor: tuple[int, ...] = (1, 1)
    variance: tuple[float, ...] = (0.0, 0.0)
    margin: int = 0

    def arguments(self, name: str, reader: Coarse) -> dict[str, object]:
        """The sampler `name`, and `<name>_grid`: the scale and shift from `reader`'s texels."""
        scale = [x / y for x, y in zip(reader.factor, self.factor, strict=True)]
        return {name: self.image, f"{name}_grid": (*scale, self.margin, self.margin)}


def coarse_gaussian(fx: Passes, source: Coarse, sigma: float) -> Coarse:
    """Blurs `source` further, until with the spline it has a `sigma` of that many texel heights."""
    wanted = ((sigma / fx.pixel_aspect) ** 2, sigma**2)
    while True:
        axes = list(zip(wanted, source.variance, source.factor, strict=True))
        left = [math.sqrt(max(goal - done, 0)) / factor for goal, done, factor in axes]
        ratios = [min(max(int(x + 0.2), 1), 4) for x in left]
        is_last = max(left) <= _WIDEST
        sigmas = [
            math.sqrt(max(min(x, 4 if x > _WIDEST else x) ** 2 - ratio**2 / 3, 0))
            for x, ratio in zip(left, ratios, strict=True)
        ]
        source = _step(fx, source, ratios, sigmas)
        if is_last:
            return source


def _step(fx: Passes, source: Coarse, ratios: list[int], sigmas: list[float]) -> Coarse:
    width, height = (
        math.ceil((side - 2 * source.margin) / ratio) + 2 * _MARGIN
        for side, ratio in zip(source.image.size, ratios, strict=True)
    )
    shift = [source.margin - _MARGIN * ratio for ratio in ratios]
    given = {"source": source.image, "ratio": ratios, "shift": shift, "sigmas": sigmas}
    axes = list(zip(source.factor, source.variance, ratios, sigmas, strict=True))
    return Coarse(
        fx.half(fx.draw("lib/coarse_gaussian:gaussian_downsample", (width, height), **given)),
        tuple(factor * ratio for factor, _, ratio, _ in axes),
        tuple(variance + (factor * sigma) ** 2 for factor, variance, _, sigma in axes),
        _MARGIN,
    )
