"""An exact box blur whose cost grows with the logarithm of its radius.

The windows of four neighboring texels share nearly all their length. That core is found once for
the four, as a window over the means of blocks of four texels: the same problem, a quarter the size.
Nothing is subtracted, as running sums would, so a very bright pixel leaves no error behind it.
"""

import math

from ..pipeline import Category, Effect, Float, Image, Int, Passes, Size, Values
from .algorithms.resample import across_and_up, downsample, upsample, whole_factors

Axis = tuple[int, int]

_BLOCK = 4
_LONGEST_DIRECT = 8  # texels; up to here, plain taps cost less than two more passes


def run(fx: Passes, image: Image, p: Values) -> Image:
    texel = p.downsample * fx.scale
    factor = whole_factors(fx, texel) if p.downsample > 1 else (1, 1)
    small = downsample(fx, image, factor)
    for axis, texels in across_and_up(fx, factor).items():
        ratio = texel * texels
        # The center texel follows the frame's scale like the others, once there is a blur.
        reach = max(p.radius * ratio + 0.5 * (ratio - 1) * min(p.radius, 1), 0.0)
        small = _mean(fx, small, small.size, axis, -reach, reach + 1)
    return upsample(fx, small, factor)


def _mean(fx: Passes, source: Image, size: Size, axis: Axis, start: float, end: float) -> Image:
    """For each texel x of `size`, the mean of `source` from x + `start` to x + `end`."""
    if end - start <= _LONGEST_DIRECT:
        return _tapped(fx, source, size, axis, 1, start, end)
    first, last = math.ceil(start) + _BLOCK - 1, math.floor(end)
    count, rest = divmod(last - first, _BLOCK)
    # The outermost blocks lie wholly outside, so clamping them equals clamping the picture.
    lead, phase = first // _BLOCK + 2, first % _BLOCK - 2 * _BLOCK
    padded = _in_blocks(source.size, axis, spare=3)
    blocks = _tapped(fx, source, padded, axis, _BLOCK, phase, phase + _BLOCK)
    core = _mean(fx, blocks, _in_blocks(size, axis, spare=0), axis, lead, lead + count)
    if rest:
        tail = _tapped(fx, source, core.size, axis, _BLOCK, last - rest, last)
        core = fx.draw("lib/core:blend", before=core, after=tail, amount=rest / (last - first))
    fractions = (math.ceil(start) - start, end - last)
    return fx.draw(
        "box_blur_ends",
        size,
        core=core,
        source=source,
        axis=axis,
        whole=(math.ceil(start), last),
        fractions=fractions,
        has_fractions=any(fractions),
    )


def _tapped(
    fx: Passes, source: Image, size: Size, axis: Axis, stride: int, start: float, end: float
) -> Image:
    """The mean from `stride` x + `start` to `stride` x + `end`, by taps that read two texels."""
    taps: list[float] = []
    for edge in range(math.floor(start), math.ceil(end), 2):
        near, far = (max(min(at + 1, end) - max(at, start), 0) for at in (edge, edge + 1))
        taps += (edge + 0.5 + far / (near + far), (near + far) / (end - start))
    return fx.draw(
        "box_blur_taps",
        size,
        source=source,
        axis=axis,
        stride=stride,
        taps=taps + [0.0] * (16 - len(taps)),
        count=len(taps) // 2,
    )


def _in_blocks(size: Size, axis: Axis, spare: int) -> Size:
    width, height = (math.ceil(length / _BLOCK) + spare for length in size)
    return (width, size[1]) if axis[0] else (size[0], height)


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
