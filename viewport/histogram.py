"""A histogram of the picture's display values, in a corner of the viewport."""

from __future__ import annotations

from typing import Any

import gpu
import numpy as np
from bpy.types import Context
from gpu_extras.batch import batch_for_shader

from ..pipeline.execute.blit import Blit
from ..pipeline.execute.target_pool import PersistentTarget, Result
from ..pipeline.execute.transfer import bound, download
from ..pipeline.graph.formats import Format
from ..pipeline.graph.frame import ViewTransform
from .present import display_arguments

BINS = 64
_PROBES = (256, 144)
_SIZE, _MARGIN = (256, 96), 16
_CHANNEL_COLORS = ((0.7, 0.02, 0.02, 1), (0.02, 0.6, 0.02, 1), (0.03, 0.08, 0.8, 1))


class Histogram:
    """Counts red, green and blue in a grid of samples, and draws the counts."""

    def __init__(self) -> None:
        self.counts = np.zeros((3, BINS))
        self._target = PersistentTarget(Format.RGBA16F)
        self._probe = Blit("lib/viewport", "viewport_probe")

    def measure(self, result: Result, view: ViewTransform) -> None:
        picture = result.buffer
        probes = self._target.sized(_PROBES)
        with bound(probes):
            stride = (picture.size[0] / _PROBES[0], picture.size[1] / _PROBES[1])
            display = display_arguments(result.display_referred, view)
            self._probe.draw(picture=picture.texture, stride=stride, **display)
        samples = download(probes).reshape(-1, 4)
        bins = np.clip(samples[samples[:, 3] > 0, :3] * BINS, 0, BINS - 1).astype(int)
        self.counts = np.array([np.bincount(channel, minlength=BINS) for channel in bins.T])

    def draw(self, context: Context) -> None:
        """Draw the last counts over the viewport, in `POST_PIXEL`."""
        scale = context.preferences.system.ui_scale
        toolbar = next(region for region in context.area.regions if region.type == "TOOLS")
        left, bottom = toolbar.width + _MARGIN * scale, _MARGIN * scale
        width, height = _SIZE[0] * scale, _SIZE[1] * scale
        xs = np.linspace(left, left + width, BINS)
        _fill(xs, bottom, np.full(BINS, height), (0, 0, 0, 0.7), "ALPHA")
        # Clipped black and white would flatten all the rest.
        tallest = max(self.counts[:, 1:-1].max(), 1)
        for counts, color in zip(self.counts, _CHANNEL_COLORS, strict=True):
            _fill(xs, bottom, np.sqrt(np.minimum(counts / tallest, 1)) * height, color, "ADDITIVE")

    def free(self) -> None:
        self._target.free()


def _fill(xs: Any, bottom: float, heights: Any, color: tuple[float, ...], blend: Any) -> None:
    columns = zip(xs, heights, strict=True)
    points = [(x, y) for x, height in columns for y in (bottom, bottom + height)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", color)
    gpu.state.blend_set(blend)
    batch_for_shader(shader, "TRI_STRIP", {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")
