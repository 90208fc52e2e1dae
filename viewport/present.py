"""Puts the processed picture back into the viewport, under grid, outlines and gizmos."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gpu
import numpy as np
from bpy.types import Region
from gpu.types import GPUFrameBuffer

from ..pipeline import Table
from ..pipeline.blit import Blit
from ..pipeline.ending import Ending
from ..pipeline.frame import Box, ViewTransform
from ..pipeline.pool import Canvas
from ..pipeline.transfer import bound
from .backdrop import Backdrop
from .sources import Sources

_NO_TABLE = Table(np.zeros((2, 2, 2, 4), dtype=np.float32))


class Presenter:
    def __init__(self) -> None:
        self._lines = Canvas(precise=False)
        self._take = Blit("lib/viewport", "viewport_take_overlays")
        self._place = Blit("lib/core", "unchanged")
        self._blank = Blit("lib/core", "unchanged", texel_bytes=4)
        self._under_overlays = Blit("lib/viewport", "viewport_under_overlays", texel_bytes=4)

    def as_scene_light(self, ending: Ending, box: Box, scene_buffer: GPUFrameBuffer) -> None:
        """Blender then applies its view transform and lays the overlays on top."""
        with bound(scene_buffer), _only(box):
            self._place.finish(ending, box[:2])

    def under_overlays(
        self,
        ending: Ending,
        box: Box,
        sources: Sources,
        view: ViewTransform,
        backdrop: Backdrop,
        region: Region,
        overlay_buffer: GPUFrameBuffer,
    ) -> None:
        """Into the overlay buffer, which no view transform touches."""
        overlays, overlays_origin = sources.overlays, (0, 0)
        if not sources.are_copies:
            target, overlays_origin = self._lines.sized(box[2:]), box[:2]
            overlays = self._take.into(target, source=overlays, origin=box[:2])
        scene = sources.color if backdrop.pattern else overlays
        with bound(overlay_buffer), _only(box):
            self._under_overlays.finish(
                ending,
                box[:2],
                scene=scene,
                overlays=overlays,
                origin=box[:2],
                scene_origin=sources.color_origin,
                overlays_origin=overlays_origin,
                is_encoded=sources.are_copies,
                **display_arguments(ending.display_referred, view),
                **backdrop.arguments(region, as_light=False),
            )

    def clear_backdrop(self, box: Box, overlay_buffer: GPUFrameBuffer) -> None:
        """Take the backdrop out of the overlay buffer, so that the scene's buffer shows."""
        with bound(overlay_buffer), _only(box):
            self._blank.draw(color=(0.0, 0.0, 0.0, 0.0))

    def free(self) -> None:
        self._lines.free()


def display_arguments(display_referred: bool, view: ViewTransform) -> dict[str, Any]:
    """For `viewport_display` in lib/viewport.glsl."""
    table = view.table or _NO_TABLE
    transform = 0 if display_referred else 2 if view.table else 1
    return {
        "transform": transform,
        "table": table,
        "view": (view.gain, view.gamma, table.width),
        "to_display": view.to_display,
        **view.display.on_screen,
    }


@contextmanager
def _only(box: Box) -> Iterator[None]:
    whole = gpu.state.viewport_get()
    gpu.state.viewport_set(*box)
    try:
        yield
    finally:
        gpu.state.viewport_set(*whole)
