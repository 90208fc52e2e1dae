"""Where a render's frames go: image files, a video, and raw frames."""

from __future__ import annotations

from pathlib import Path

from bpy.types import Scene

from ...files.atomic_write import staged
from ...files.images.image_formats import format_for
from ...frames.finish import FinishedFrame
from ...frames.output import image_writer, multilayer, raw_files
from ...frames.output.multilayer import RenderPasses
from ...frames.output.video import Video
from ...frames.raw import RawFrame
from ..frame.request import RenderRequest
from .output_redirect import Written


class Delivery:
    def __init__(self, scene: Scene, order: RenderRequest, may_be_video: bool) -> None:
        self._scene, self._order = scene, order
        render = scene.render
        is_saved = may_be_video and getattr(render, "save_output", True) and not order.is_run_up
        self._video = Video(scene) if render.is_movie_format and is_saved else None
        self._video_path: Path | None = None

    @property
    def awaits_video_name(self) -> bool:
        return self._video is not None and self._video_path is None

    def open_video(self, target: Path) -> None:
        assert self._video
        self._video_path = self._order.path or target
        self._video.open(self._video_path, self._scene.frame_step)

    def check(self) -> None:
        if self._video:
            self._video.check()

    def keep_raw(self, raw: RawFrame, written: Written | None) -> None:
        if self._order.is_run_up or not (self._order.raw_only or self._scene.postfx.keep_raw):
            return
        if self._video_path:
            name = self._video_path.with_name(f"{self._video_path.stem}_{raw.number:04}")
        elif written:
            name = self._order.path or written.target
        else:
            return
        stem = name.stem if format_for(name.suffix) else name.name
        with staged(name.parent / ("" if self._order.raw_only else "raw") / f"{stem}.exr") as path:
            raw_files.save(path, raw)

    def write(self, picture: FinishedFrame, passes: RenderPasses, written: Written | None) -> None:
        scene = self._scene
        if self._video and self._video_path:
            self._video.add(scene.frame_current, picture)
        if written is None or self._order.is_run_up:
            return
        with (
            staged(self._order.path or written.target) as path,
            image_writer.output_scene(scene) as output,
        ):
            settings = output.render.image_settings
            if settings.file_format != "OPEN_EXR_MULTILAYER":
                image_writer.write(picture, path, output)
            else:
                for file in (file for file in written.unprocessed if file.suffix != ".jpg"):
                    multilayer.write_file(path, picture, passes, file, scene)
            if settings.use_preview and settings.file_format.startswith("OPEN_EXR"):
                image_writer.write_preview(picture, path.with_suffix(".jpg"), output)

    def close(self) -> None:
        """Also after a cancel: the frames so far are the video, as in Blender. On any thread."""
        video, self._video = self._video, None
        if video:
            video.close()
