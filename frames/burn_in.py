"""Draws Burn Into Image after the effects, which would smear it if Blender drew it before."""

from __future__ import annotations

from pathlib import Path
from typing import Any, cast

import blf
import bpy
import gpu
import numpy as np
from bpy.types import RenderSettings
from mathutils import Matrix

from ..color.pixel_math import srgb_to_linear
from ..host.arrays import PixelArray
from ..pipeline import Size
from ..pipeline.execute.runner import plain_state
from ..pipeline.execute.target_pool import PersistentTarget
from ..pipeline.execute.transfer import bound, clear, download
from ..pipeline.graph.formats import Format

_TOP_LEFT = ("File", "Date", "RenderTime", "Memory", "Hostname", "Note")
_BOTTOM_LEFT = ("Marker", "Time", "Frame", "Camera", "Lens")
_LABELS = {"Time": "Timecode ", "Memory": "Peak Memory ", "Note": ""}
_MARGIN = 2


def burn_in(
    pictures: dict[str, PixelArray], metadata: dict[str, str], render: RenderSettings
) -> dict[str, PixelArray]:
    """Draw the metadata as text on each view, where Blender would put it."""
    height, width = next(iter(pictures.values())).shape[:2]
    text, boxes = _draw(metadata, render, (width, height))
    views = {}
    for name, pixels in pictures.items():
        inks: Any = (render.stamp_background, render.stamp_foreground)
        for coverage, color in zip((boxes, text), inks, strict=True):
            ink = np.array([*srgb_to_linear(np.array(color[:3])), 1], dtype=np.float32)
            pixels = pixels + (ink - pixels) * (coverage * np.float32(color[3]))[..., None]
        views[name] = pixels
    return views


def _draw(
    metadata: dict[str, str], render: RenderSettings, size: Size
) -> tuple[PixelArray, PixelArray]:
    """The coverage of the text, and that of the boxes behind it."""

    def lines(*keys: str) -> list[str]:
        labels = {x: _LABELS.get(x, f"{x} ") if render.use_stamp_labels else "" for x in keys}
        return [x for k in keys if metadata.get(k) for x in (labels[k] + metadata[k]).splitlines()]

    font = _monospace()
    blf.size(font, render.stamp_font_size)
    blf.color(font, 1, 1, 1, 1)
    line_height = round(render.stamp_font_size * 1.2) + 2 * _MARGIN
    top = size[1] - line_height

    def width_of(line: str) -> int:
        return round(blf.dimensions(font, line)[0]) + 2 * _MARGIN

    placed = [(line, 0, top - row * line_height) for row, line in enumerate(lines(*_TOP_LEFT))]
    left = 0
    for line in lines(*_BOTTOM_LEFT):
        placed.append((line, left, 0))
        left += width_of(line) + render.stamp_font_size
    for key, y in (("Scene", 0), ("Strip", top)):
        placed += [(line, size[0] - width_of(line), y) for line in lines(key)]

    boxes = np.zeros(size[::-1], dtype=np.float32)
    target = PersistentTarget(Format.RGBA16F)
    canvas = target.sized(size)
    matrices: Any = gpu.matrix
    with bound(canvas), plain_state(), matrices.push_pop():
        clear(color=(0, 0, 0, 0))
        with matrices.push_pop_projection():
            matrices.load_identity()
            to_clip = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal(
                (2 / size[0], 2 / size[1], 1, 1)
            )
            matrices.load_projection_matrix(to_clip)
            for line, x, y in placed:
                boxes[max(y, 0) : max(y + line_height, 0), max(x, 0) : x + width_of(line)] = 1
                blf.position(font, x + _MARGIN, y + round(0.3 * line_height), 0)
                blf.draw(font, line)
    text = download(canvas)[..., 3]
    target.free()
    return text, boxes


def _monospace() -> int:
    fonts = Path(cast(Any, bpy.utils).system_resource("DATAFILES", path="fonts"))
    return max(blf.load(str(fonts / "DejaVuSansMono.woff2")), 0)
