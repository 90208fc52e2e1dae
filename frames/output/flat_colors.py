"""Finds where an effect has reduced a picture to flat colors, which dither must leave alone.

Dither hides the bands that rounding makes of fine shading. Where the colors near a pixel are either
its own or clearly others, there is no such shading. This is measured in the finished picture, so
it holds under a mask, after later effects, and for a user's shader.
"""

from __future__ import annotations

import numpy as np

from ...host.arrays import PixelArray
from ...host.workarounds import gpu_context
from ...pipeline.execute.blit import Blit
from ...pipeline.execute.runner import plain_state
from ...pipeline.execute.target_pool import PersistentTarget
from ...pipeline.execute.transfer import download, upload
from ...pipeline.graph.formats import Format
from ..finish import FinishedFrame


def shaded(pixels: PixelArray) -> np.ndarray:
    """Whether each pixel has a color near it that differs, but by less than half an 8-bit step."""
    gpu_context.ensure()
    target = PersistentTarget(Format.RGBA32F)
    canvas = target.sized((pixels.shape[1], pixels.shape[0]))
    try:
        with plain_state():
            Blit("lib/dither", "dither_is_shaded").into(canvas, source=upload(pixels))
        return download(canvas)[..., 0] > 0
    finally:
        target.free()


def is_all_flat(picture: FinishedFrame) -> bool:
    """Whether it needs no dither anywhere. Blender's own is on or off for a whole frame."""
    return picture.may_be_quantized and not any(shaded(x).any() for x in picture.views.values())
