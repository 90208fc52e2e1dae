"""An exact box blur, in one or two passes for each axis at any radius.

A long window is mostly whole blocks of texels, whose means are found once for all pixels. Nothing
is subtracted, as running sums would, so a very bright pixel leaves no error behind it.
"""

import math

from ..pipeline import Category, Effect, Float, Image, Int, Passes, Values
from .algorithms.resample import across_and_up, downsample, upsample, whole_factors

_LONGEST_DIRECT = 48  # texels; up to here, plain taps cost less than reading the picture twice


def run(fx: Passes, image: Image, p: Values) -> Image:
    texel = p.downsample * fx.scale
    factor = whole_factors(fx, texel) if p.downsample > 1 else (1, 1)
    small = downsample(fx, image, factor)
    for axis, texels in across_and_up(fx, factor).items():
        ratio = texel * texels
        # The center texel follows the frame's scale like the others, once there is a blur.
        reach = max(p.radius * ratio + 0.5 * (ratio - 1) * min(p.radius, 1), 0.0)
        small = _mean(fx, small, axis, reach)
    return upsample(fx, small, factor)


def _mean(fx: Passes, source: Image, axis: tuple[int, int], reach: float) -> Image:
    """The mean of each texel and `reach` more to each side."""
    window, given = 2 * reach + 1, {"source": source, "axis": axis}
    if window <= _LONGEST_DIRECT:
        return fx.draw("box_blur_short", source.size, reach=reach, **given)
    # This length of block takes as many taps for the blocks as for the window's two ends.
    block = 2 ** round(math.log2(window / 2) / 2)
    width, height = (math.ceil(length / block) + 2 for length in source.size)
    size = (width, source.height) if axis[0] else (source.width, height)
    blocks = fx.draw("box_blur_blocks", size, block=block, **given)
    return fx.draw("box_blur_long", source.size, blocks=blocks, block=block, reach=reach, **given)


EFFECT = Effect(
    type="box_blur",
    label="Box Blur",
    description="The plain mean of a square around each pixel, fast at any radius",
    category=Category.BLUR,
    params=(
        Float(
            "radius", 5.0, "How far the blur reaches to each side, in pixels times Downsample",
            limits=(0, 4096), soft=(0, 128),
        ),
        Int("downsample", 1, "Blur at a resolution that is this many times lower", limits=(1, 4)),
    ),
    run=run,
    reach=lambda p: (p.radius + 3) * p.downsample,
    neutral=lambda p: p.radius == 0 and p.downsample == 1,
    spreads_light=True,
    keywords=("average", "mean"),
    presets={
        "Slight": {"radius": 2},
        "Wide": {"radius": 24},
    },
)  # fmt: skip
