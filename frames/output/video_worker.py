"""The second Blender of a video. It renders an animation whose frames come from standard input.

So the view transform, dither, stereo, tags and sound are all Blender's own.
"""

from __future__ import annotations

import os
import pickle
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import RenderEngine, Scene

from ...files.atomic_write import PROBE_BYTES, check_writable
from ...host import temp_files
from ...host.compat import MAX_FRAME, as_literal_path
from ...host.console import say
from ...host.errors import PostFXError, describe
from ...host.temp_data import assign
from ...host.workarounds import messages, stub_engine
from ...scene.view_transform import ViewSettings
from .srgb8_fast_path import ByteStrip

FAILURE = "PostFX encoder: "
DONE = "PostFX encoder is done"


@dataclass
class Job:
    """The first message. A `FrameHeader` and its pixels follow for each frame, and then None."""

    blend: Path
    scene: str
    target: Path
    step: int
    temporary: Path  # the first Blender's, to delete if that one is killed
    in_bytes: bool  # else in floats


@dataclass
class FrameHeader:
    """The message that comes before each frame's pixels."""

    number: int
    views: list[str]
    shape: tuple[int, ...]
    colors: dict[str, Any]
    dither: float


class _Feed:
    def __init__(self) -> None:
        self._pipe: Any = sys.stdin.buffer
        self.job = Job(**pickle.load(self._pipe))
        self.header: FrameHeader | None = None
        self.pixels: Any = None

    def advance(self) -> None:
        """Read the next whole frame, if there is one."""
        self.header = None
        try:
            if message := pickle.load(self._pipe):
                header = FrameHeader(**message)
                if self.pixels is None:
                    kind = np.uint8 if self.job.in_bytes else np.float32
                    self.pixels = np.empty((len(header.views), *header.shape, 4), kind)
                if self._pipe.readinto(self.pixels.data) < self.pixels.nbytes:
                    raise EOFError
                self.header = header
        except (EOFError, pickle.UnpicklingError):
            temp_files.delete(self.job.temporary)


def main() -> None:
    try:
        _encode(_Feed())
    except Exception as error:
        say(f"\n{FAILURE}{describe(error)}")
        sys.exit(1)
    say(f"\n{DONE}")


def _encode(feed: _Feed) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(feed.job.blend), load_ui=False)
    scene = bpy.data.scenes[feed.job.scene]
    feed.advance()
    if feed.header is None:
        return
    _set_up(scene, feed.job, feed.header)

    strip = ByteStrip(scene, feed.job.blend.with_name("frame.tif"))
    source: AbstractContextManager[None] = nullcontext()
    if feed.job.in_bytes:
        strip.add(feed.pixels[0])
    else:
        source = stub_engine.as_engine(scene, lambda engine: _fill(engine, scene, feed))

    def after_write(*_: Any) -> None:
        feed.advance()
        if feed.header is None:
            scene.frame_current = MAX_FRAME  # this is the counter of Blender's loop
        elif feed.job.in_bytes:
            strip.add(feed.pixels[0])

    bpy.app.handlers.render_write.append(after_write)
    try:
        with source:
            bpy.ops.render.render(animation=True, scene=scene.name)
    except RuntimeError as error:
        raise PostFXError(_cause(feed.job.target) or messages.cause_of(error)) from error
    if feed.header is not None:
        raise PostFXError(_cause(feed.job.target) or "Blender stopped encoding")
    # Blender does not notice a failure of the last write.
    if cause := _cause_in(feed.job.target.parent):
        raise PostFXError(cause)


def _set_up(scene: Scene, job: Job, first: FrameHeader) -> None:
    assign(scene, {"frame_end": MAX_FRAME, "frame_start": first.number, "frame_step": job.step})
    height, width = first.shape
    settings = {
        "resolution_x": width,
        "resolution_y": height,
        "resolution_percentage": 100,
        "use_border": False,
        "use_multiview": len(first.views) > 1,
        # Without it, Autosplit would put its number after the extension.
        "use_file_extension": scene.render.use_file_extension and scene.render.ffmpeg.use_autosplit,
        "filepath": as_literal_path(job.target),
        "save_output": True,
    }
    assign(scene.render, {x: settings[x] for x in settings if hasattr(scene.render, x)})
    scene.render.image_settings.color_management = "FOLLOW_SCENE"
    ViewSettings(**first.colors).apply_to(scene)  # the file's tags are chosen before any frame


def _fill(engine: RenderEngine, scene: Scene, feed: _Feed) -> None:
    assert feed.header
    ViewSettings(**feed.header.colors).apply_to(scene)
    assign(scene.render, {"dither_intensity": feed.header.dither})
    height, width = feed.header.shape
    for view, pixels in zip(feed.header.views, feed.pixels, strict=True):
        result: Any = engine.begin_result(0, 0, width, height, view=view)
        result.layers[0].passes[0].rect.foreach_set(pixels.reshape(-1))
        engine.end_result(result)


def _cause(target: Path) -> str:
    """Find out why a write failed by trying one more, since Blender does not say."""
    try:
        with target.open("r+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            try:
                for _ in range(2):  # the first may be cut short without an error
                    file.write(bytes(PROBE_BYTES))
            finally:
                if file.tell() != size:
                    file.truncate(size)
    except FileNotFoundError:  # views and Autosplit add to the name
        return _cause_in(target.parent)
    except OSError as error:
        return describe(error)
    return ""


def _cause_in(folder: Path) -> str:
    try:
        check_writable(folder)
    except PostFXError as error:
        return describe(error.__cause__ or error)
    return ""
