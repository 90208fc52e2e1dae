"""Writes video files. A second Blender encodes each frame as it comes; see video_worker.py.

It closes a playable file when its input ends, also if this Blender is killed.
"""

from __future__ import annotations

import pickle
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...files.atomic_write import check_writable
from ...host import compat, subprocess_blender, temp_data, temp_files
from ...host.arrays import PixelArray
from ...host.errors import PostFXError
from ..finish import FinishedFrame
from . import srgb8_fast_path, video_worker
from .flat_colors import is_all_flat

CONTAINERS = {".mp4": "MPEG4", ".mov": "QUICKTIME", ".mkv": "MKV", ".webm": "WEBM", ".avi": "AVI"}


class Video:
    """A video being written, with the codec, sound and stereo settings that the scene has now."""

    def __init__(self, scene: Scene, in_bytes: bool = False) -> None:
        """`in_bytes` sends 8 bits, if every frame suits srgb8_fast_path.py."""
        self._in_bytes = in_bytes
        self._folder = temp_files.new_folder()
        self._codec = scene.render.ffmpeg.codec
        self._dither = scene.render.dither_intensity
        self._process: subprocess.Popen[bytes] | None = None
        self._target, self._shape = Path(), (0, 0)
        self._scene_name = _save_for_encoder(scene, self._folder / "scene.blend")

    def open(self, target: Path, step: int) -> None:
        """Start the encoder, which then loads while the first frame renders."""
        check_writable(target.parent)
        self._target = target
        self._log = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        self._process = subprocess_blender.start("frames.output.video_worker", self._log)
        job = video_worker.Job(
            self._folder / "scene.blend",
            self._scene_name,
            target,
            step,
            temp_files.root(),
            self._in_bytes,
        )
        self._send(vars(job))

    def add(self, number: int, picture: FinishedFrame) -> None:
        height, width = shape = next(iter(picture.views.values())).shape[:2]
        if self._shape not in ((0, 0), shape):
            raise PostFXError(f"Frame {number} has another size than the video's first frame")
        if self._codec in ("H264", "H265") and (width % 2 or height % 2):
            raise PostFXError(
                f"{self._codec} video needs an even width and height, not {width}×{height}. "
                "WebM takes any size"
            )
        self._shape = (height, width)
        dither = 0.0 if self._dither and is_all_flat(picture) else self._dither
        header = video_worker.FrameHeader(
            max(number, 0), list(picture.views), shape, asdict(picture.colors), dither
        )
        views = picture.views.values()
        self._send(
            vars(header), *(map(srgb8_fast_path.as_bytes, views) if self._in_bytes else views)
        )

    def check(self) -> None:
        if self._process and self._process.poll() is not None:
            raise self._failure()

    def close(self) -> None:
        """Waits until the file is complete. It needs no `bpy`, so any thread may call it."""
        try:
            if self._process:
                self._send(None)
                self._end_input()
                # A Blender that crashes while it quits has written the file all the same.
                if self._process.wait() and video_worker.DONE not in self._printed():
                    raise self._failure()
        finally:
            self._stop()
            temp_files.delete(self._folder)

    def _send(self, message: object, *arrays: PixelArray) -> None:
        assert self._process and self._process.stdin
        try:
            pickle.dump(message, self._process.stdin)
            for array in arrays:
                self._process.stdin.write(np.ascontiguousarray(array).data)
            self._process.stdin.flush()
        except OSError as error:
            raise self._failure() from error

    def _failure(self) -> PostFXError:
        assert self._process
        status = self._process.wait()
        lines = self._printed()
        self._stop()
        said = [
            x.removeprefix(video_worker.FAILURE)
            for x in lines
            if x.startswith(video_worker.FAILURE)
        ]
        died = f"its encoder ended with status {status}"
        if status < 0:
            died = f"its encoder was ended by signal {-status}"
        cause = said[-1] if said else died
        return PostFXError(f"Can't write {self._target}: {cause}")

    def _printed(self) -> list[str]:
        self._log.seek(0)
        return self._log.read().decode(errors="replace").splitlines()

    def _stop(self) -> None:
        self._end_input()
        process, self._process = self._process, None
        if process:
            process.wait()
            self._log.close()

    def _end_input(self) -> None:
        """Close the pipe. After Ctrl+C in mid-frame, the encoder would wait for the rest."""
        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()


def use_container(scene: Scene, suffix: str) -> None:
    """Make the scene write this kind of video. One that already does keeps its codec."""
    render, container = scene.render, CONTAINERS[suffix.lower()]
    if not (render.is_movie_format and render.ffmpeg.format == container):
        temp_data.assign(render.image_settings, compat.format_settings("FFMPEG"))
        is_webm = container == "WEBM"
        temp_data.assign(
            render.ffmpeg, {"format": container, "codec": "WEBM" if is_webm else "H264"}
        )
        render.ffmpeg.constant_rate_factor = "HIGH"
        if render.ffmpeg.audio_codec != "NONE":
            render.ffmpeg.audio_codec = "OPUS" if is_webm else "AAC"


def _save_for_encoder(scene: Scene, path: Path) -> str:
    """Save a copy of the scene with its sound but no objects, and return its name."""
    is_silent = scene.render.ffmpeg.audio_codec == "NONE"
    with temp_data.scratch_copy(scene) as copy:
        for child in list(copy.collection.children):
            copy.collection.children.unlink(child)
        for member in list(copy.collection.objects):
            copy.collection.objects.unlink(member)
        for speaker in () if is_silent else _speakers(scene):
            copy.collection.objects.link(speaker)
        if is_silent:
            copy.sequence_editor_clear()
        if copy.rigidbody_world:
            copy.rigidbody_world.collection = copy.rigidbody_world.constraints = None
        compat.remove_compositor(copy)
        copy.world = copy.background_set = None
        copy.postfx.effects.clear()
        bpy.data.libraries.write(str(path), {copy}, path_remap="ABSOLUTE")
        return str(copy.name)


def _speakers(scene: Scene) -> list[Object]:
    return [x for x in scene.view_layers[0].objects if x.type == "SPEAKER"]
