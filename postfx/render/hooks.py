"""The render handlers: F12, Ctrl+F12, `-f` and `-a` all come through here."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import scratch
from ..errors import PostFXError, describe
from . import main_thread, overrides, schedule, sources
from .grader import Grader
from .job import Job, Order
from .redirect import frame_path
from .result import shown
from .shot import possible_stack


@dataclass
class _State:
    job: Job | None = None
    has_failed: bool = False
    numbers_still: bool = False
    order: Order | None = None
    scene_name: str = ""  # of the last render, not counting those of its scene strips
    is_in_frame: bool = False
    grader: Grader | None = None  # `-f 1..9`, or a script's loop, is nine renders with one history


_state = _State()


@contextmanager
def ordered(order: Order) -> Iterator[None]:
    _state.order = order
    try:
        yield
    finally:
        _state.order = None
        _end()


def number_next_still() -> None:
    """Blender names a saved still after the output path alone: "/tmp/" gives "/tmp/.png"."""
    _state.numbers_still = True


def is_rendering() -> bool:
    return _state.job is not None


def end_if_over() -> None:
    """With a window: a video can be encoded only once Blender's render has let go."""
    if scratch.is_holding() and not bpy.app.is_job_running("RENDER"):
        _end()


def _begin(scene: Any) -> None:
    _end()
    _state.has_failed = False
    scratch.hold()
    shown.forget()
    is_raw = _state.order is not None and _state.order.raw_only
    if scene.name_full != _state.scene_name and _state.grader:
        _state.grader.free()
        _state.grader = None
    _state.scene_name = scene.name_full
    _go_last()
    try:
        sources.check_scene_strips(scene)
        is_active = is_raw or bool(possible_stack(scene).layers)
    except PostFXError:
        is_active = True  # the job's own check says why, and stops the render
    order, numbers_still, _state.numbers_still = _state.order, _state.numbers_still, False
    if numbers_still:
        order = Order(scene.frame_current, path=frame_path(scene, scene.frame_current))
    if is_active or numbers_still:
        _state.job = Job(scene, order, _state.grader)
        _state.job.begin()


def _after_frame(scene: Any) -> None:
    job = _state.job
    if job is None:
        shown.note_plain_render(scene)
        return
    job.after_frame()
    if job.last and not bpy.app.background:
        shown.show(scene, job.grader, *job.last)


def _end() -> None:
    job, _state.job, _state.is_in_frame = _state.job, None, False
    scratch.release()
    if job is None:
        return
    try:
        if not _state.has_failed:
            job.finish()
    except Exception as error:
        _fail(job, error)
    finally:
        job.close()
    if bpy.app.background:
        _state.grader = job.grader


def _guarded(step: Callable[[], None]) -> None:
    """Blender ignores a handler's exception, and would go on without the effects."""

    def attempt() -> None:
        try:
            step()
        except Exception as error:
            _fail(_state.job, error)

    if not _state.has_failed:
        try:
            main_thread.run(attempt)
        except PostFXError as error:
            _state.has_failed, shown.error = True, describe(error)
            if _state.job:
                _state.job.stop()


def _fail(job: Job | None, error: Exception) -> None:
    if not isinstance(error, PostFXError | OSError):
        traceback.print_exception(error)
    sys.stdout.flush()
    print(f"PostFX: {describe(error)}", file=sys.stderr, flush=True)
    if bpy.app.background:
        try:
            if job:
                job.close()
        finally:
            os._exit(1)  # SystemExit would tear Blender down in the middle of its render
    _state.has_failed = True
    if job and job is _state.job:
        job.stop()
    shown.report(describe(error))


def _is_strip(scene: Any) -> bool:
    """The sequencer renders a scene strip inside the frame, with all the same handlers."""
    return _state.is_in_frame and scene.original.name_full != _state.scene_name


@persistent
def _on_init(scene: Any, *_: Any) -> None:
    if not _is_strip(scene):
        _state.has_failed = False
        _guarded(lambda: _begin(scene))


@persistent
def _on_pre(scene: Any, *_: Any) -> None:
    if not _is_strip(scene):
        _state.is_in_frame = True
        if _state.job:
            _guarded(_state.job.before_frame)


@persistent
def _before_others(scene: Any, *_: Any) -> None:
    if _state.job and not _is_strip(scene):
        _guarded(_state.job.before_other_handlers)


@persistent
def _on_evaluated(scene: Any, depsgraph: Any) -> None:
    job = _state.job
    if job and not _is_strip(scene):
        _guarded(lambda: job.after_evaluation(depsgraph))


@persistent
def _on_post(scene: Any, *_: Any) -> None:
    if not _is_strip(scene):
        _state.is_in_frame = False
        if _state.job or not bpy.app.background:
            _guarded(lambda: _after_frame(scene))


@persistent
def _on_end(scene: Any, *_: Any) -> None:
    if main_thread.is_current() and not _is_strip(scene):
        _end()


@persistent
def _on_leaving(*_: Any) -> None:
    main_thread.stop_answering()
    if _state.job:
        _state.job.abandon()
    if _state.grader:
        _state.grader.free()
    _state.job, _state.grader, _state.is_in_frame = None, None, False
    shown.forget()


@persistent
def _on_other_data(*_: Any) -> None:
    if _state.job is None:
        for scene in bpy.data.scenes:
            overrides.recover(scene)


@persistent
def _on_load_or_save(*_: Any) -> None:
    if _state.order is None:
        schedule.remember_shot_starts()


_HANDLERS = (
    ("render_init", _on_init),
    ("render_pre", _before_others),
    ("render_pre", _on_pre),
    ("frame_change_pre", _before_others),
    ("frame_change_post", _on_evaluated),
    ("render_post", _on_post),
    ("render_complete", _on_end),
    ("render_cancel", _on_end),
    ("load_pre", _on_leaving),
    ("exit_pre", _on_leaving),
    ("load_post", _on_other_data),
    ("undo_post", _on_other_data),
    ("redo_post", _on_other_data),
    ("load_post", _on_load_or_save),
    ("save_pre", _on_load_or_save),
)


def _go_last() -> None:
    """Those that redirect the output run after other add-ons' handlers; the others run before.

    So those see the user's own path, may change it, and find finished files under their names.
    """
    for event, handler in _HANDLERS:
        if handler in (_on_pre, _on_evaluated):
            getattr(bpy.app.handlers, event).remove(handler)
            getattr(bpy.app.handlers, event).append(handler)


def register() -> None:
    for event, handler in _HANDLERS:
        handlers = getattr(bpy.app.handlers, event, [])
        handlers.insert(0, handler)


def unregister() -> None:
    _end()
    _on_leaving()
    for event, handler in _HANDLERS:
        if handler in (handlers := getattr(bpy.app.handlers, event, [])):
            handlers.remove(handler)
