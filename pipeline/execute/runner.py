"""Runs stacks on frames. A viewport, a render and a script each own one `Pipeline`."""

from __future__ import annotations

import gc
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast
from weakref import WeakSet

import gpu
from gpu.types import GPUTexture, GPUUniformBuf

from ..compile.counters import counters
from ..compile.shader_cache import shader_for
from ..graph.frame import Frame, Result, pack_frame_uniforms
from ..graph.inputs import COLOR
from ..graph.nodes import Borrowed, Call, Image, Size, Supplied, Table
from ..record.debug_views import Inspection
from ..record.effect import Stack
from ..record.recorder import Recording
from . import bands, pass_stats
from .deferred_pass import DeferredPass
from .history import HistoryStore
from .loop_budget import LoopBudget
from .plan import Plan, Step, make_plan
from .plan_patch import update
from .seam_padding import SeamPadding, has_seam, padding_columns
from .target_pool import RenderTarget, TargetPool, bytes_per_texel
from .transfer import bound, free_tables, table_texture, wait_for_gpu

_SPARE_FRAMES = 3  # idle render targets kept in case a slider moves back, in frames of bytes
_PLAIN = ("NONE", "NONE", False)
_pipelines: WeakSet[Pipeline] = WeakSet()

Timings = list[tuple[tuple[str, ...], float]]  # for each pass: the layers in it, and seconds
_Draw = tuple[Step, RenderTarget, GPUUniformBuf, list[GPUTexture]]


@dataclass
class _Draws:
    """A plan with its render targets assigned, ready to replay."""

    made_for: object
    revision: int  # of the plan, as the uniform buffers have it
    draws: list[_Draw]
    end: Result | DeferredPass


class Pipeline:
    """Runs stacks, and keeps render targets, history and the last plan between frames.

    A steady frame only replays that plan's draws. As a context manager, it frees itself.
    """

    _format: tuple[Size, bool] | None
    _output: RenderTarget | None
    _replay: _Draws | None

    def __init__(self) -> None:
        self._pool = TargetPool()
        self._seam = SeamPadding()
        self._loops = LoopBudget()
        self._reset()
        _pipelines.add(self)

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, *_: object) -> None:
        self.free()

    def run(
        self,
        stack: Stack,
        frame: Frame,
        inspection: Inspection | None = None,
        timings: Timings | None = None,
    ) -> Result:
        """Run a stack on a frame. With `timings`, wait for each pass and append its time there."""
        return cast(Result, self._run(stack, frame, inspection, timings, False))

    def run_for_screen(
        self, stack: Stack, frame: Frame, inspection: Inspection | None
    ) -> DeferredPass:
        """Run a stack up to its last pass, for a picture that is only shown and never stored."""
        end = self._run(stack, frame, inspection, None, True)
        return end if isinstance(end, DeferredPass) else DeferredPass.of(end)

    def wants_redraw(self) -> bool:
        """Whether a viewport should run it once more, to check a user's loops. Polled."""
        return self._loops.wants_redraw()

    def _run(
        self,
        stack: Stack,
        frame: Frame,
        inspection: Inspection | None,
        timings: Timings | None,
        may_defer: bool,
    ) -> Result | DeferredPass:
        stack = stack.for_360_panorama if frame.camera.wraps else stack
        columns = padding_columns(stack, frame) if has_seam(frame) else 0
        if not columns:
            self._seam.free()
            return self._run_plan(stack, frame, inspection, timings, may_defer)
        if inspection and inspection.wipe is not None:
            width = frame.size[0]
            wipe = (inspection.wipe * width + columns) / (width + 2 * columns)
            inspection = replace(inspection, wipe=wipe)
        with plain_state():
            wide = self._seam.widen(frame, columns)
            result = self._run_plan(stack, wide, inspection, timings, False)
            return self._seam.narrow(cast(Result, result), frame, columns)

    def _run_plan(
        self,
        stack: Stack,
        frame: Frame,
        inspection: Inspection | None,
        timings: Timings | None,
        may_defer: bool,
    ) -> Result | DeferredPass:
        if (frame.size, frame.precise) != self._format:
            self._pool.free()
            self._reset()
            self._format = (frame.size, frame.precise)
        self._history.move_to(frame.number, frame.cut)
        scale = stack.scale(frame.rect[3])
        plan = self._plan_for(stack, frame, scale, inspection)
        frame_uniforms = self._frame_uniforms(frame, scale)
        self._loops.begin_frame(plan.counted_steps, self._frame_key, frame.precise)
        is_light = plan.steps[-1].work <= bands.MAX_DRAW
        defers_last = may_defer and plan.can_defer_last_pass and is_light

        made_for = (plan, frame.color, frame.inputs, defers_last)
        if self._replay and self._replay.made_for == made_for:
            if self._replay.revision != plan.revision:
                self._replay.revision = plan.revision
                for index, draw in enumerate(self._replay.draws, start=1):
                    if draw[0].uniforms is not self._uniforms[index][1]:
                        self._uniform_buffer(index, draw[0].uniforms)
            _draw(self._replay.draws, frame_uniforms, self._loops, timings)
            return self._replay.end

        self._replay = None
        if self._output:
            self._pool.release(self._output)
            self._output = None
        self._history.begin_frame()
        try:
            steps = plan.steps[:-1] if defers_last else plan.steps
            draws, stored = self._assign_buffers(steps, frame)
            end: Result | DeferredPass
            if defers_last:
                last = plan.steps[-1]
                textures = self._textures(last, stored, frame)
                end = DeferredPass(
                    plan.output, textures, plan.display_referred, last, frame_uniforms
                )
                self._release(last, stored)
            else:
                end = Result(stored[plan.output].offscreen, plan.display_referred)
                self._output = None if plan.output in plan.kept.values() else stored[plan.output]
            _draw(draws, frame_uniforms, self._loops, timings)
        except BaseException:
            self.free()
            raise
        for key, image in plan.kept.items():
            self._history.keep(key, stored[image])
        # A viewport gives the same textures each time. Holding a render's would only cost memory.
        if not (frame.precise or plan.kept or plan.borrows):
            self._replay = _Draws(made_for, plan.revision, draws, end)
        frame_bytes = frame.size[0] * frame.size[1] * bytes_per_texel(frame.precise)
        self._pool.trim({draw[1] for draw in draws}, _SPARE_FRAMES * frame_bytes)
        return end

    def free(self) -> None:
        """Free every buffer. The pipeline can run again, with no history."""
        self._seam.free()
        self._loops.free()
        self._pool.free()
        self._reset()

    def _reset(self) -> None:
        self._history = HistoryStore(self._pool)
        self._format = None
        self._output = None
        self._plan: Plan | None = None
        self._plan_key: object = None
        self._frame_key: object = None
        self._replay = None
        self._uniforms: list[tuple[GPUUniformBuf, bytes]] = []

    def _plan_for(
        self, stack: Stack, frame: Frame, scale: float, inspection: Inspection | None
    ) -> Plan:
        past = self._history.past()
        sizes = {key: (texture.width, texture.height) for key, texture in frame.inputs.items()}
        shape = (frame.rect, frame.camera.pixel_aspect, frame.camera.panorama)
        key = (inspection, past, sizes, scale, shape, frame.fps, frame.view, frame.straight_alpha)
        recording = Recording(frame, scale, past)
        plan, self._plan = self._plan, None  # an error may leave it half updated
        if not (plan and key == self._plan_key and update(plan, stack, recording)):
            plan = make_plan(stack, recording, inspection)
        self._plan, self._plan_key = plan, key
        return plan

    def _frame_uniforms(self, frame: Frame, scale: float) -> GPUUniformBuf:
        key = (frame.camera, frame.rect, frame.size, scale, frame.number, frame.fps)
        if key != self._frame_key:
            self._uniform_buffer(0, pack_frame_uniforms(*key))
            self._frame_key = key
        return self._uniforms[0][0]

    def _assign_buffers(
        self, steps: list[Step], frame: Frame
    ) -> tuple[list[_Draw], dict[Image, RenderTarget]]:
        """Give each step a render target and textures. Also gives the images that outlast them."""
        draws: list[_Draw] = []
        stored: dict[Image, RenderTarget] = {}
        for index, step in enumerate(steps, start=1):
            result = step.draw.result
            target = stored[result] = self._pool.acquire(result.size, step.precise)
            textures = list(self._textures(step, stored, frame).values())
            draws.append((step, target, self._uniform_buffer(index, step.uniforms), textures))
            self._release(step, stored)
        return draws, stored

    def _textures(
        self, step: Step, stored: dict[Image, RenderTarget], frame: Frame
    ) -> dict[Image, GPUTexture]:
        return {
            image: stored[image].texture if isinstance(image, Call) else self._texture(image, frame)
            for image in step.draw.reads
        }

    def _release(self, step: Step, stored: dict[Image, RenderTarget]) -> None:
        for image in step.last_reads:
            self._pool.release(stored.pop(image))

    def _uniform_buffer(self, index: int, data: Any) -> GPUUniformBuf:
        if index == len(self._uniforms):
            counters.allocated += 1
            self._uniforms.append((GPUUniformBuf(data), data))
        buffer, held = self._uniforms[index]
        if held != data:
            buffer.update(data)
            self._uniforms[index] = (buffer, data)
        return buffer

    def _texture(self, image: Image, frame: Frame) -> GPUTexture:
        if isinstance(image, Supplied):
            if image.key == COLOR:
                return frame.color
            return frame.inputs.get(image.key) or self._history.previous[image.key].texture
        if isinstance(image, Table):
            return table_texture(image)
        assert isinstance(image, Borrowed)
        return image.fetch(frame.number)


def _draw(
    draws: list[_Draw], frame_uniforms: GPUUniformBuf, loops: LoopBudget, timings: Timings | None
) -> None:
    counters.drawn += len(draws)
    for step, target, _, textures in draws if pass_stats.current is not None else ():
        texel_bytes = bytes_per_texel(target.precise)
        pass_stats.note_pass(step.draw.name, target.size, texel_bytes, textures, step.draw.owners)
    queued = 0.0  # taps since the last wait
    with plain_state():
        for step, target, uniforms, textures in draws:
            draw = partial(step.shader.draw, frame_uniforms, uniforms, textures)
            with bound(target.offscreen):
                work = loops.work_of(step) if step.counts_turns else step.work
                if timings is not None or (queued and queued + work > bands.MAX_SUBMISSION):
                    wait_for_gpu()
                    queued, start = 0.0, time.perf_counter()
                if step.counts_turns:
                    loops.draw(step, target, uniforms, draw)
                elif work > bands.MAX_DRAW:
                    bands.draw_apart(target.size, step.taps, draw)
                else:
                    draw()
                queued = queued + work if work <= bands.MAX_DRAW else 0.0
                if timings is not None:
                    wait_for_gpu()
                    timings.append((step.draw.owners, time.perf_counter() - start))


class plain_state:
    """A context with no blending and no depth test, whatever the caller was drawing with.

    It is a class, like the other contexts of a redraw, since a generator is measurably slower.
    """

    def __enter__(self) -> None:
        state: Any = gpu.state
        self._found = (state.depth_test_get(), state.blend_get(), state.depth_mask_get())
        if self._found != _PLAIN:
            set_state(*_PLAIN)

    def __exit__(self, *_: object) -> None:
        set_state(*self._found)


def set_state(depth_test: Any, blend: Any, write_depth: bool) -> None:
    gpu.state.blend_set(blend)
    gpu.state.depth_test_set(depth_test)
    gpu.state.depth_mask_set(write_depth)


def free_everything() -> None:
    """Free all GPU resources of all pipelines, before the GPU context goes."""
    for pipeline in _pipelines:
        pipeline.free()
    shader_for.cache_clear()
    free_tables()
    gc.collect()  # a traceback may hold textures, which must go while the GPU is still there
