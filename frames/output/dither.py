"""Dithers 8-bit output, which Blender does only for its own Render Result.

The noise is added to the linear light, sized to come out of the view transform as one step of 255.
So Blender still applies that transform itself.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ...color.pixel_math import linear_to_srgb
from ...host.arrays import PixelArray
from ...host.workarounds import gpu_context
from ...pipeline import Table
from ...pipeline.execute.blit import Blit
from ...pipeline.execute.runner import plain_state
from ...pipeline.execute.target_pool import PersistentTarget
from ...pipeline.execute.transfer import bound, download, upload
from ...pipeline.graph.formats import Format
from ...scene.view_transform import ViewSettings, as_table, lattice

_STRENGTH = 0.84  # of triangular noise, in steps, that equals Blender's at an intensity of 1
_REFINEMENTS = 4


def dithered(pixels: PixelArray, colors: ViewSettings, intensity: float) -> PixelArray:
    """The pixels with noise that equals Blender's dither of that intensity."""
    gpu_context.ensure()
    view, target = as_table(colors), PersistentTarget(Format.RGBA32F)
    steps = _steps(view.table, view.gamma)
    canvas = target.sized((pixels.shape[1], pixels.shape[0]))
    try:
        with plain_state(), bound(canvas):
            Blit("lib/dither", "dither").draw(
                picture=upload(pixels),
                steps=steps,
                last_node=steps.width - 1,
                gain=view.gain,
                strength=_STRENGTH * intensity,
            )
        return download(canvas)
    finally:
        target.free()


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
