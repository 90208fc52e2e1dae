"""Tracks a viewport's time: playback, scrubs and cuts, and whether the view is at rest."""

from __future__ import annotations

import time
from dataclasses import replace

import bpy
from mathutils import Matrix

from ..pipeline.graph.frame import Camera
from ..scene.fcurves import has_jumped
from .view import View

REST_SECONDS = 0.5


class Clock:
    """Compares each redraw of one region with the one before."""

    def __init__(self) -> None:
        self.has_changed = False  # the view or the scene, since the redraw before
        self._number: int | None = None
        self._view: View | None = None
        self._revision = -1
        self._moved_at = 0.0
        self._previous: Matrix | None = None

    def tick(self, number: int, view: View, revision: int, is_playing: bool) -> tuple[Camera, bool]:
        """Note a redraw. Gives the camera with its last frame's pose, and whether this is a cut."""
        last = self._view
        has_moved = last != view
        is_cut = last is None or last.camera_name != view.camera_name
        if last and self._number is not None and number != self._number:
            elapsed = number - self._number
            is_cut = is_cut or elapsed < 0 or (elapsed > 1 and not is_playing)
            # Over dropped frames, one frame's share of the way back.
            earlier = view.camera.view.lerp(last.camera.view, 1 / max(elapsed, 1))
            camera = bpy.data.objects.get(view.camera_name)
            is_still = is_cut or (camera is not None and has_jumped(camera, number))
            self._previous = None if is_still else last.camera.projection @ earlier
        elif has_moved:
            self._previous = None
        self.has_changed = last is not None and (has_moved or revision != self._revision)
        if self.has_changed:
            self._moved_at = time.monotonic()
        self._number, self._view, self._revision = number, view, revision
        if self._previous:
            return replace(view.camera, previous=self._previous), is_cut
        return view.camera, is_cut

    @property
    def is_at_rest(self) -> bool:
        return time.monotonic() - self._moved_at > REST_SECONDS
