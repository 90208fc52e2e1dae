"""Dithers 8-bit output, which Blender does only for its own Render Result.

The noise is added to the linear light, sized to come out of the view transform as one step of 255.
So Blender still applies that transform itself. The stack's last pass adds it where it can
(finish.py); any other picture gets a pass of its own.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from bpy.types import RenderSettings

from ..color.pixel_math import linear_to_srgb
from ..host.arrays import PixelArray
from ..host.workarounds import gpu_context
from ..pipeline import Table
from ..pipeline.execute.runner import Pipeline
from ..pipeline.execute.transfer import download, upload_frame
from ..pipeline.graph.frame import Dither
from ..pipeline.record.effect import Stack
from ..scene.view_transform import ViewSettings, as_table, lattice

_STRENGTH = 0.84  # of triangular noise, in steps, that equals Blender's at an intensity of 1
_REFINEMENTS = 4


def dither_intensity(render: RenderSettings) -> float:
    """The intensity of the dither in an image that is saved with these settings."""
    settings = render.image_settings
    is_shallow = settings.color_depth in ("8", "") and not settings.has_linear_colorspace
    return render.dither_intensity if is_shallow and not render.is_movie_format else 0.0


def dither_for(
    colors: ViewSettings, intensity: float, has_alpha: bool, may_be_quantized: bool
) -> Dither:
    """The noise that equals Blender's dither of that intensity."""
    view = as_table(colors)
    steps = _steps(view.table, view.gamma)
    return Dither(steps, view.gain, _STRENGTH * intensity, not has_alpha, may_be_quantized)


def dithered(pixels: PixelArray, dither: Dither) -> PixelArray:
    """Add the noise to a picture that has left the GPU."""
    gpu_context.ensure()
    with Pipeline() as pipeline:
        return download(pipeline.run(Stack(()), upload_frame(pixels, dither=dither)).buffer)


@lru_cache(maxsize=1)
def _steps(view: Table | None, gamma: float) -> Table:
    """A table of the light that makes each color up to one 8-bit step brighter in each channel."""
    light = lattice()[..., :3]
    encoded = view.texels[..., :3] if view else linear_to_srgb(light)
    shown = encoded.clip(0, 1) ** (1 / gamma) * 255
    axis = light[0, 0, :, 0]
    slopes = [np.gradient(shown, axis, axis=2 - channel) for channel in range(3)]
    own = np.stack([slope[..., channel] for channel, slope in enumerate(slopes)], axis=-1)
    is_mixed = (shown > 0.5) & (shown < 254.5) & (own > 0)  # Black and white stay pure.
    limit = light / 4 + 1e-3
    steps = np.minimum(is_mixed / np.where(is_mixed, own, 1), limit)

    def seen() -> PixelArray:
        return np.sum([slope * steps[..., [c]] for c, slope in enumerate(slopes)], axis=0)

    # A view such as AgX mixes channels, and a bright one's step is many steps of a dark one.
    for _ in range(_REFINEMENTS):
        steps = np.minimum(steps / seen().clip(0.5, 2), limit)
    largest = np.abs(seen()).max(axis=-1)
    return Table(np.insert(steps / np.maximum(largest, 1)[..., None], 3, 0, axis=-1))
