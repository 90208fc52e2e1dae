"""Bloom: a weighted sum of the levels of a mip pyramid, each about twice as wide as the last."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ...pipeline import Float, Image, Passes, Size
from ...pipeline.record.fused_downsample import Border, fused_downsample

BELOW_THRESHOLD = "No light in this view passes its Threshold"
UNLIMITED = 1e38

_NO_LIGHT = (0.0, 0.0, 0.0, 0.0)


def threshold_param(default: float) -> Float:
    """The setting that `highlights` reads."""
    description = "Only light above this level counts; it fades in from half of it"
    return Float("threshold", default, description, limits=(0, 1e4), soft=(0, 10))


def highlights(fx: Passes, image: Image) -> Image:
    """The light above the effect's threshold."""
    return fx.draw("lib/bloom_pyramid:highlights", color=image, knee=0.5, limit=UNLIMITED)


def add_glow(fx: Passes, image: Image, glow: Image, most: float = UNLIMITED) -> Image:
    """Adds `glow` times the effect's `intensity` and `tint`, or times `most` if that is less."""
    return fx.draw("lib/bloom_pyramid:add_glow", color=image, glow=glow, most=most)


def soft_limit_param(default: float, whose: str) -> Float:
    """The setting that `soft_limited` reads."""
    description = f"Compresses light above this level, so that a sun's {whose}; 0 for no limit"
    return Float("soft_limit", default, description, limits=(0, 1e4), soft=(0, 10 * default))


def soft_limited(fx: Passes, light: Image, around: Image) -> Image:
    """Dims `light` by how far its blurred copy `around` is over the soft limit.

    A sun has a thousand times a lamp's light, and a flare that shows for one would drown the image
    for the other. A limit for each pixel would flicker as a small light moves.
    """
    return fx.draw("lib/bloom_pyramid:soft_limited", light=light, around=around)


def bloom(fx: Passes, light: Image, radius: float, octaves: tuple[float, ...]) -> Image:
    """Blurs `light` by a sum of Gaussians, and conserves its energy.

    `octaves` weighs the Gaussians that reach `radius` pixels (three sigmas), half as far, and so
    on.
    """
    aspect = fx.pixel_aspect
    if aspect == 1:
        return _pyramid(fx, light, radius, octaves)
    # A pyramid is round in its own texels, so those are made square.
    size = (
        max(round(light.width * min(aspect, 1)), 1),
        max(round(light.height / max(aspect, 1)), 1),
    )
    factor = (light.width / size[0], light.height / size[1])
    square = fx.half(fused_downsample(fx, light, factor, size, ramp=(1, 1)))
    spread = fx.half(_pyramid(fx, square, radius / factor[1], octaves))
    return fx.draw(
        "lib/resample:upsample_bilinear", light.size, source=spread, factor=factor, shift=0
    )


def _pyramid(fx: Passes, light: Image, radius: float, octaves: tuple[float, ...]) -> Image:
    weights = level_weights(radius / 3, octaves)
    if len(weights) == 1:
        return light
    extents, sizes = _levels(light.size, len(weights))
    # The largest steps have the fewest taps.
    halved = fused_downsample(fx, light, (2, 2), sizes[1], border=Border.MIRROR)
    levels = [light, fx.packed(halved)]
    for finer, size in zip(extents[1:], sizes[2:], strict=False):
        levels.append(fx.half(_draw(fx, "bloom_downsample", size, source=levels[-1], extent=finer)))

    # Each level is mixed into the mean of the wider ones. The way up stops at level 2: the frame
    # reads that sum and level 1 itself, so nothing more is stored at half size.
    amounts = [weight / sum(weights[level:]) for level, weight in enumerate(weights)]
    total: Any = _NO_LIGHT
    if len(levels) > 2:
        total = levels[-1]
        for level in reversed(range(2, len(levels) - 1)):
            wider = {"source": fx.half(total), "extent": extents[level + 1]}
            total = _draw(fx, "bloom_upsample", sizes[level], **wider)
            total = _mix(fx, total, levels[level], amounts[level])
        total = _draw(fx, "bloom_tent", sizes[2], source=fx.half(total), extent=extents[2])
        total = _draw(fx, "bloom_to_frame", light.size, source=fx.half(total))
    if amounts[1]:
        own = {"source": levels[1], "amount": amounts[1]}
        total = _draw(fx, "bloom_mix_halved", light.size, wider=total, **own)
    return _mix(fx, total, light, amounts[0])


def _mix(fx: Passes, wider: Image, level: Image, amount: float) -> Image:
    return fx.draw("lib/core:blend", before=wider, after=level, amount=amount) if amount else wider


def _draw(fx: Passes, function: str, size: Size, **given: object) -> Image:
    return fx.draw(f"lib/bloom_pyramid:{function}", size, **given)


@lru_cache(maxsize=32)
def _levels(size: Size, count: int) -> tuple[Sequence[tuple[float, float]], Sequence[Size]]:
    """The image's exact extent in each level, and each level's size in whole texels."""
    extents = [(size[0] / 2**level, size[1] / 2**level) for level in range(count)]
    return extents, [(_texels(width), _texels(height)) for width, height in extents]


@lru_cache(maxsize=32)
def level_weights(sigma: float, octaves: tuple[float, ...]) -> Sequence[float]:
    """The weight of each level. A Gaussian is split between two, to match its variance.

    So the bloom's width follows `sigma` smoothly, wherever the levels fall at this resolution.
    """
    variances = [0.0]
    while variances[-1] < sigma**2:
        variances.append(level_variance(len(variances)))
    if len(variances) == 1:
        return [sum(octaves)]
    weights = [0.0] * len(variances)
    for octave, weight in enumerate(octaves):
        wanted = sigma**2 / 4**octave
        wider = next(level for level in range(1, len(variances)) if variances[level] >= wanted)
        share = (wanted - variances[wider - 1]) / (variances[wider] - variances[wider - 1])
        weights[wider] += weight * share
        weights[wider - 1] += weight * (1 - share)
    return weights


def level_variance(level: int) -> float:
    """The variance of downsampling to a level and upsampling again, in pixels squared.

    The first step adds 3/4 each way. In its own texels, each further one adds 7/16 down, 11/16 up.
    """
    return 1.5 * 4**level - 4.5 if level else 0.0


def _texels(extent: float) -> int:
    """The texels that a bilinear tap at the very edge of this extent needs."""
    return int(extent) if extent.is_integer() else math.ceil(extent + 0.5)
