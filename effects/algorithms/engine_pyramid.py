"""The mip pyramids of Godot and Unity: each level is the one before, halved and blurred.

An engine's levels follow its resolution. Here a level's `step`, the size of its texel, is in pixels
of the reference frame, so the look is the engine's at that resolution, whatever ours is.
"""

from __future__ import annotations

import math

from ...pipeline import Image, Passes, Size
from ...pipeline.record.fused_downsample import fused_downsample

Step = tuple[float, float]

_REACH = 4  # taps to each side, as lib/engine_pyramid.glsl has them


def downsample(fx: Passes, image: Image, step: Step) -> Image:
    """Downsamples to texels of `step` with a box filter."""
    size = size_of(fx, step)
    factor = (image.width / size[0], image.height / size[1])
    return fused_downsample(fx, image, factor, size, ramp=(1, 1))


def blur(fx: Passes, image: Image, step: Step, sigma: float, in_pairs: bool = False) -> Image:
    """Blurs into a level of `step`, by a Gaussian whose `sigma` is in that level's texels.

    `in_pairs` treats the border as Godot does.
    """
    size = size_of(fx, step)
    for axis, texel in zip(((1, 0), (0, 1)), _in_pixels(fx, step), strict=True):
        # No level is finer than the picture; it has a narrower blur instead.
        center, *weights = _gaussian_weights(sigma * min(texel, 1))
        image = fx.draw(
            "lib/engine_pyramid:level_blur",
            size,
            source=image,
            axis=axis,
            center=center,
            weights=weights,
            in_pairs=in_pairs and texel >= 1,
        )
    return image


def upsample(fx: Passes, image: Image, size: Size, is_cubic: bool) -> Image:
    # A level as large as the frame stands for a finer one, whose filter would not show.
    is_cubic = is_cubic and image.size != fx.size
    function = "lib/engine_pyramid:level_cubic" if is_cubic else "lib/resample:resize_bilinear"
    return fx.draw(function, size, source=image)


def _in_pixels(fx: Passes, step: Step) -> Step:
    return (step[0] * fx.scale / fx.pixel_aspect, step[1] * fx.scale)


def size_of(fx: Passes, step: Step) -> Size:
    """A level's size. It is rounded down and stretched over the whole image, as engines do."""
    sides = zip(fx.size, _in_pixels(fx, step), strict=True)
    width, height = (max(int(side / max(texel, 1) + 1e-6), 1) for side, texel in sides)
    return width, height


def _gaussian_weights(sigma: float) -> list[float]:
    """A Gaussian's share of each texel, from the middle outwards."""
    edges = [math.erf((tap - 0.5) / (sigma * math.sqrt(2))) for tap in range(_REACH + 2)]
    return [(edges[tap + 1] - edges[tap]) / (2 * edges[-1]) for tap in range(_REACH + 1)]
