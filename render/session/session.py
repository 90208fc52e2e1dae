"""A render with effects, from its first handler until Blender has let go of it.

Our handler is the first in each list and calls the others itself, so they find the scene as the
user left it, and finished files.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import bpy
from bpy.types import Depsgraph, Scene

from ...files.atomic_write import check_writable
from ...host import main_thread
from ...host.errors import PostFXError, describe, print_error
from ...host.handlers import Others
from ...host.temp_data import in_scene, preferring, set_range
from ...host.workarounds import stub_engine
from ...library import hot_reload
from ..frame import preroll
from ..frame.paths import frame_path
from ..frame.preroll import history
from ..frame.request import RenderRequest
from ..result.regrade import shown
from ..sequencer.strip_history import takes
from . import argv
from .frame_steps import Work
from .launch_mode import Caller
from .main_thread_steps import Steps

_LONGEST_SAVE = 10.0  # seconds that a frame's evaluation waits for a save to end

renders: list[Render] = []  # the last is the innermost, such as a run-up


class Render:
    def __init__(
        self,
        scene: Scene,
        caller: Caller,
        order: RenderRequest | None = None,
        outer: Render | None = None,
    ) -> None:
        self.scene, self.caller, self._outer = scene, caller, outer
        self.has_begun = self.has_ended = False
        self.steps = Steps(self._on_no_answer)
        self.work = Work(scene, caller, order, self.steps)
        self._later: Iterator[RenderRequest] | None = None
        self._late_end: Others | None = None
        self._is_not_saving = threading.Event()
        self._is_not_saving.set()
        renders.append(self)

    def on_init(self, others: Others, frames: range | None) -> None:
        """`frames` are those of the command line."""
        steps, work = self.steps, self.work
        if work.is_ordered:
            steps.run(work.restore)
            self._tell(others, is_heard=self._outer is None)
        steps.run(lambda: self._begin(frames))
        steps.run(work.add_margin)
        steps.run(work.cover_start, even_if_failed=True)

    def on_pre(self, others: Others) -> None:
        steps, work = self.steps, self.work
        if not self.has_begun:  # a script has cleared `render_init`
            steps.run(lambda: self._begin(None))
        work.is_in_frame = True
        if others or work.put_off:
            steps.run(work.enter_frame, even_if_failed=True)
            self._tell(others, work.are_frames_heard)
            steps.run(work.prepare_frame, even_if_failed=True)
        else:  # each step waits for the interface
            steps.run(work.enter_frame, work.prepare_frame, even_if_failed=True)

    def on_frame_change(self, others: Others, depsgraph: Depsgraph | None) -> None:
        """It must not wait for the main thread; see `main_thread`."""
        steps, work = self.steps, self.work
        if not main_thread.is_current():
            self._is_not_saving.wait(_LONGEST_SAVE)
        self._tell_in_mid_frame(others, is_heard=True)
        if depsgraph is None or depsgraph.mode != "RENDER":
            return
        if work.put_off:
            work.put_off.note_evaluation(depsgraph.view_layer.name)
        elif work.capture and not steps.error:
            try:
                work.capture.note_evaluation(depsgraph)
            except Exception as error:
                steps.note(error)

    def on_stats(self, others: Others, text: object) -> None:
        if self.work.redirect:
            self.work.redirect.note_progress(text)
        self._tell_in_mid_frame(others, self.work.are_frames_heard)

    def on_post(self, others: Others) -> None:
        steps, work = self.steps, self.work
        if work.redirect and self.caller is Caller.JOB and work.is_animation:
            work.redirect.is_past_write = True  # a job hears no `render_stats` that would tell
        work.is_in_frame = False
        work.is_finish_due = True
        may_wait = work.is_animation is False and not (others or work.looks.renders_again)
        if may_wait:  # nobody minds if `let_go` does it
            main_thread.offer(partial(steps.attempt, work.finish_frame))
        else:
            steps.run(work.finish_frame, even_if_failed=True)
            work.is_finish_due = False
        self._tell(others, work.are_frames_heard)

    def on_write(self, others: Others) -> None:
        work = self.work
        if work.delivery and work.delivery.awaits_video_name and not work.put_off:
            self.steps.run(work.take_over_video)
        self._tell(others, work.are_frames_heard)

    def on_end(self, others: Others, is_cancelled: bool) -> None:
        steps, work = self.steps, self.work
        self.has_ended, work.is_in_frame = True, False
        steps.is_cancelled |= is_cancelled
        if is_cancelled and steps.is_unanswered:  # the interface was waiting for this end
            steps.error = None
        if not is_cancelled:  # a still that was cut short may have no pixels to read
            steps.error = steps.error or work.unread
        work.close_files()
        if self._outer or ((work.put_off or steps.error) and not is_cancelled):
            self._late_end = None if self._outer else others
            others.withhold()
        elif others:
            main_thread.offer(partial(steps.guarded, work.catch_up, work.restore, shown.load))
            others.call()
        if self.caller is Caller.COMMAND_LINE:
            self.let_go()

    def on_save(self, is_over: bool) -> None:
        work = self.work
        if is_over:
            for overrides in (work.overrides, *work.strips.overrides):
                overrides.resume()
            if work.looks.previews:
                work.looks.previews.rest()
            self._is_not_saving.set()
        else:
            self._is_not_saving.clear()
            work.looks.previews.wake()
            for overrides in (work.overrides, *work.strips.overrides):
                overrides.lift()

    def let_go(self, may_render: bool = True) -> None:
        """Blender's render is over. With a window, this may start the next part and return."""
        steps, work = self.steps, self.work
        if self not in renders:
            return
        if self.scene not in bpy.data.scenes[:]:
            self.abandon()
            return
        self.has_ended = True
        if may_render:
            steps.guarded(work.catch_up)
        work.close_files()
        steps.guarded(work.restore, work.strips.forget_pictures)
        work.put_off.close()
        if work.put_off and self._later is None:
            work.order = replace(work.order, layer=work.put_off.named_layer or work.order.layer)
            self._later = work.put_off.orders(work.order, bool(work.is_animation))
        steps.is_cancelled |= self._later is not None and not may_render
        if self._later and self._render_parts(self._later):
            return
        renders.remove(self)
        work.held.close()
        if self._outer:
            self._outer.steps.error = self._outer.steps.error or steps.error
            self._outer.steps.is_cancelled |= steps.is_cancelled
        else:
            self._conclude(may_render)

    def abandon(self) -> None:
        """Its scene is gone, or an undo step has taken its place."""
        renders.remove(self)
        self.work.close_files()
        self.work.held.close()

    def refuse(self, cause: str) -> None:
        """In mid-frame, where a break would crash the engine. The frame's end will raise it."""
        self.steps.note(PostFXError(cause))
        self.has_begun = self.work.is_in_frame = True
        self.work.take_charge().cover_frame(None)

    def _tell(self, others: Others, is_heard: bool) -> None:
        if is_heard:
            others.call()
        else:
            others.withhold()

    def _tell_in_mid_frame(self, others: Others, is_heard: bool) -> None:
        if not is_heard:
            others.withhold()
        elif others and self.work.overrides.has_output_path:
            with self.work.overrides.users_output_path():
                others.call()

    def _begin(self, frames: range | None) -> None:
        steps, work = self.steps, self.work
        scene, self.has_begun = self.scene, True
        hot_reload.before_render(may_follow=not self._outer)
        work.take_charge()
        shown.forget()
        shown.error = ""
        if not work.is_ordered:
            work.is_animation = self.caller.asks_for_animation()
        if self.caller is Caller.JOB and not self._outer:
            history.forget()
            takes.forget()
        steps.is_cancelled = self.caller is Caller.COMMAND_LINE and argv.given.is_cancelled
        if steps.is_cancelled:  # Blender passes over the rest of its command line too
            return
        work.begin()
        if frames or work.saves_frames_as_job:
            check_writable(frame_path(scene, frames[0] if frames else scene.frame_start).parent)
        if frames:
            self._run_up_for(frames)
        work.open_delivery()

    def _run_up_for(self, frames: range) -> None:
        """Blender's own loop has not begun, so other renders of the scene can still come first."""
        scene, start = self.scene, preroll.shot_start(self.scene)
        if not preroll.has_memory(scene):
            return
        orders = preroll.split(scene, RenderRequest(frames))
        if scene.render.use_overwrite or scene.render.is_movie_format:
            self._render_parts(preroll.before(scene, frames[0], start))
        else:  # Blender then finds every frame there
            self._render_parts(preroll.with_run_ups(scene, orders, start))

    def _render_parts(self, orders: Iterator[RenderRequest]) -> bool:
        """Returns whether one is still running."""
        while not (self.steps.error or self.steps.is_cancelled) and (order := next(orders, None)):
            order = replace(order, layer=self.work.order.layer)
            if launch(self.scene, order, self.caller is Caller.JOB, self) in renders:
                return True
        return False

    def _conclude(self, may_render: bool) -> None:
        steps = self.steps
        is_seen = self.caller is not Caller.COMMAND_LINE or argv.given.has_script_next
        is_quiet = bpy.app.background and steps.is_cancelled  # Blender's status must stay 1
        if may_render and is_seen and not is_quiet and self.work.order.is_shown:
            steps.guarded(lambda: shown.load(with_metadata=self.caller is not Caller.COMMAND_LINE))
        if steps.is_cancelled and bpy.app.background:
            history.forget()
        if self._late_end:
            is_complete = not (steps.error or steps.is_cancelled)
            self._late_end.call_late("render_complete" if is_complete else "render_cancel")
        if self.caller is Caller.COMMAND_LINE:
            argv.given.is_cancelled |= steps.is_cancelled or bool(steps.error)
            if steps.error:
                print_error(steps.error)
                stub_engine.raise_break_flag()  # for the status, if the last write has failed
        elif steps.error and self.caller is Caller.JOB:
            shown.report(describe(steps.error))
        elif steps.error and may_render:
            stub_engine.lower_break_flag()

    def _on_no_answer(self) -> None:
        if self.work.redirect:
            self.work.redirect.block()


def launch(
    scene: Scene, order: RenderRequest, as_job: bool = False, outer: Render | None = None
) -> Render:
    """Blender's own render. It is over on return, unless it is still among `renders`."""
    render = Render(scene, Caller.JOB if as_job else Caller.POSTFX, order, outer)
    if order.frames:
        set_range(scene, order.frames[0], order.frames[-1])
    options: dict[str, Any] = {
        "animation": bool(order.frames),
        "write_still": order.writes_still and not order.frames,
    }
    options |= {"layer": order.layer} if order.layer else {}
    preferences = bpy.context.preferences
    status: Any = set()
    with ExitStack() as changes:
        changes.enter_context(in_scene(scene))
        if outer and as_job:  # its window is open already
            changes.enter_context(preferring(preferences.view, render_display_type="NONE"))
            changes.enter_context(
                bpy.context.temp_override(window=bpy.context.window_manager.windows[0])
            )
        try:
            status = bpy.ops.render.render(
                "INVOKE_DEFAULT" if as_job else "EXEC_DEFAULT", **options
            )
        except RuntimeError as error:
            render.steps.note(PostFXError(str(error).removeprefix("Error: ")))
    if "RUNNING_MODAL" not in status:
        render.let_go()
    return render
