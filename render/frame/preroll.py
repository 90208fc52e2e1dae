"""Effects with history remember earlier frames. A run-up renders those, and writes none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import bpy
from bpy.types import Scene

from ...frames.frame_state import frames_that_matter, possible_stack
from ...frames.processor import FrameProcessor
from ...host.console import say
from ...pipeline.record.effect import Stack
from ...scene.camera import frame_rate
from .paths import frame_path, view_files
from .request import RenderRequest


class RenderHistory:
    """It outlasts a render, since `-f 1..9` or a script's loop is many renders of one shot."""

    def __init__(self) -> None:
        self._processor = FrameProcessor()
        self._scene_name = ""

    def of(self, scene: Scene) -> FrameProcessor:
        if scene.name_full != self._scene_name:
            self.forget()
        self._scene_name = scene.name_full
        return self._processor

    def owns(self, processor: FrameProcessor) -> bool:
        return processor is self._processor

    def forget(self) -> None:
        self._processor.close()

    def leads_to(self, scene: Scene, number: int) -> bool:
        return self.of(scene).last_number in (number - scene.frame_step, number)


history = RenderHistory()


def remember_shot_starts() -> None:
    """On load and save: `-s` later overwrites the scene's first frame."""
    for scene in bpy.data.scenes:
        if not scene.library and scene.postfx.shot_start != scene.frame_start:
            scene.postfx.shot_start = scene.frame_start


def shot_start(scene: Scene) -> int:
    """In the background, a later start than the saved one is a chunk's."""
    is_saved = bpy.app.background and bpy.data.filepath
    return min(scene.postfx.shot_start, scene.frame_start) if is_saved else scene.frame_start


def has_memory(scene: Scene) -> bool:
    return any(layer.effect.memory for layer in possible_stack(scene).flattened)


def is_due(scene: Scene, stack: Stack) -> bool:
    """Whether the current frame remembers frames that the history lacks."""
    number = scene.frame_current
    has_past = (
        number - scene.frame_step >= shot_start(scene) and stack.memory(frame_rate(scene)) > 0
    )
    return has_past and not history.leads_to(scene, number)


def with_run_ups(
    scene: Scene, orders: Iterable[RenderRequest], start: int
) -> Iterator[RenderRequest]:
    """Lazy, since each depends on the history that the one before has left."""
    for order in orders:
        first = order.frames[0] if order.frames else scene.frame_current
        yield from before(scene, first, start)
        yield order


def before(scene: Scene, first: int, start: int) -> Iterator[RenderRequest]:
    if history.leads_to(scene, first):
        return
    frames = range(frames_that_matter(scene, first, start), first, scene.frame_step)
    last = history.of(scene).last_number
    if last is not None and last in frames:
        frames = frames[frames.index(last) + 1 :]
    else:
        history.forget()
    if frames:
        names = ", ".join(x.name for x in possible_stack(scene).flattened if x.effect.memory)
        span = f"frames {frames[0]}-{frames[-1]}" if len(frames) > 1 else f"frame {frames[0]}"
        say(f"PostFX: running {span} first, unsaved, for {names} at frame {first}")
        yield RenderRequest(frames, is_run_up=True, overwrites=True)


def split(scene: Scene, order: RenderRequest) -> Iterator[RenderRequest]:
    """With Overwrite off, frame by frame: another machine may take any of them meanwhile."""
    render = scene.render
    if not order.frames or render.use_overwrite or render.is_movie_format or not has_memory(scene):
        yield order
        return
    for number in order.frames:
        if not any(file.exists() for file in view_files(scene, frame_path(scene, number))):
            yield replace(order, frames=range(number, number + 1))
