"""Playblasts: Viewport Render with effects. Blender's own calls no draw handler."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Region, RegionView3D, Scene, SpaceView3D

from ..files.atomic_write import print_saved_line, staged
from ..frames.finish import Destination, FinishedFrame, finish
from ..frames.output import image_writer
from ..frames.output.video import Video
from ..frames.processor import FrameProcessor
from ..host.errors import PostFXError
from .frame import preroll
from .frame.paths import frame_path
from .playblast_capture import PlayblastCapture
from .result.kept_frame import KeptFrame


class Playblast:
    """Draws, finishes and saves frames as `space` shows them, without overlays.

    With no `region_data` it looks through the camera.
    """

    def __init__(
        self,
        scene: Scene,
        space: SpaceView3D,
        region: Region,
        region_data: RegionView3D | None = None,
    ) -> None:
        self._scene = scene
        self._capture = PlayblastCapture(scene, space, region, region_data)
        self.processor = FrameProcessor()
        self.last: KeptFrame | None = None

    def still(self, target: Path | None = None) -> None:
        try:
            picture = self._draw()
        finally:
            self._capture.free()
        if target:
            self._write(picture, target)

    def animation(
        self, first: int, last: int, start: int, only: Path | None = None
    ) -> Iterator[int]:
        """Save the frames, and yield after each. Closing the generator keeps those so far.

        `start` is the shot's first frame. `only` is the name of a single image.
        """
        scene, current = self._scene, self._scene.frame_current
        video = Video(scene) if scene.render.is_movie_format else None
        try:
            if video:
                video.open(frame_path(scene, first), scene.frame_step)
            frames = range(first, last + 1, scene.frame_step)
            for number in (*preroll.plan(scene, first, start).frames, *frames):
                scene.frame_set(number)
                picture = self._draw(is_only_saved=first <= number < frames[-1])
                if number >= first and video:
                    video.add(number, picture)
                elif number >= first and (only or _is_due(scene, number)):
                    self._write(picture, only or frame_path(scene, number))
                try:
                    yield number
                except GeneratorExit:
                    break
        finally:
            scene.frame_set(current)
            self._capture.free()
            if video:
                video.close()
        if video:
            print_saved_line(frame_path(scene, first))

    def _write(self, picture: FinishedFrame, target: Path) -> None:
        with staged(target) as path, image_writer.output_scene(self._scene) as output:
            output.render.use_multiview = False
            image_writer.write(picture, path, output)

    def _draw(self, is_only_saved: bool = False) -> FinishedFrame:
        scene = self._scene
        raw, shot, stack, colors = self._capture.draw()
        raw.metadata = _metadata(scene)
        destination = Destination.of(scene, colors)
        if is_only_saved:
            destination = destination.only_saved_with(scene.render)
        picture = finish(raw, stack, self.processor, destination)
        self.last = KeptFrame(
            replace(shot, stack=stack), self.processor, raw, None, picture, colors
        )
        return picture


def saved_view() -> tuple[Any, Any]:
    """A 3D view of the file and its region: the one that was on screen, if there was one."""
    manager = bpy.context.window_manager
    for screen in (*(window.screen for window in manager.windows), *bpy.data.screens):
        for area in screen.areas:
            if area.type == "VIEW_3D":
                return area.spaces.active, next(x for x in area.regions if x.type == "WINDOW")
    raise PostFXError("This file has no 3D viewport to render with")


def _is_due(scene: Scene, number: int) -> bool:
    return scene.render.use_overwrite or not frame_path(scene, number).exists()


def _metadata(scene: Scene) -> dict[str, str]:
    render, camera, number = scene.render, scene.camera, scene.frame_current
    markers = [marker for marker in scene.timeline_markers if marker.frame <= number]
    fields = {
        "File": (render.use_stamp_filename, bpy.data.filepath or "<untitled>"),
        "Date": (render.use_stamp_date, time.strftime("%Y/%m/%d %H:%M:%S")),
        "Note": (render.use_stamp_note, render.stamp_note_text),
        "Marker": (render.use_stamp_marker, markers and max(markers, key=lambda m: m.frame).name),
        "Time": (render.use_stamp_time, bpy.utils.smpte_from_frame(number)),
        "Frame": (render.use_stamp_frame, str(number).zfill(len(str(scene.frame_end)))),
        "Camera": (render.use_stamp_camera, camera and camera.name),
        "Lens": (render.use_stamp_lens, camera and f"{getattr(camera.data, 'lens', 0):.2f}"),
        "Scene": (render.use_stamp_scene, scene.name),
    }
    return {key: text for key, (is_on, text) in fields.items() if is_on and text}
