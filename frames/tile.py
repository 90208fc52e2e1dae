"""A border render with overscan, so that its effects equal those of the whole frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..files.images.exr_windows import resized
from ..files.images.image_files import Part
from ..files.images.multilayer_exr import Layers
from ..host.arrays import PixelArray
from ..pipeline import Size
from ..pipeline.graph.frame import Box

# What Blender leaves in a pass outside the border, where that is not zero.
_EMPTY = {"Depth": 1e10, "Vector": 1e4}


@dataclass(frozen=True)
class Tile:
    """The border that was asked for, and the wider one that was rendered."""

    frame: Size
    border: Box  # the one that was asked for
    is_cropped: bool  # as was asked for; else the frame is empty around it
    rendered: Box  # the border with its margin
    is_in_frame: bool  # the render has the whole frame's size; else it is cropped to `rendered`

    def trim(self, pixels: PixelArray, empty: float | list[float] = 0.0) -> PixelArray:
        """Remove the overscan. Outside an uncropped border the pixels are `empty`."""
        x, y, width, height = self.border
        left, bottom = (x, y) if self.is_in_frame else (x - self.rendered[0], y - self.rendered[1])
        inside = pixels[bottom : bottom + height, left : left + width]
        if self.is_cropped:
            return inside.copy()
        whole = np.full((*self.frame[::-1], *pixels.shape[2:]), empty, dtype=np.float32)
        whole[y : y + height, x : x + width] = inside
        return whole

    def trim_layers(self, layers: Layers) -> Layers:
        """Remove the overscan from every pass."""
        return Layers([self._trim_part(layers, part) for part in layers.parts])

    def _trim_part(self, layers: Layers, part: Part) -> Part:
        passes = (layers.identify(part, name).pass_name for name in part.spec.channelnames)
        return resized(part, self.trim(part.pixels, [_EMPTY.get(name, 0.0) for name in passes]))
