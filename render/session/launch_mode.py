"""The ways in which a render is started. Each knows its frames, its end, and how to tell an error.

| Started by       | Frames               | It is over when           | An error is        |
|------------------|----------------------|---------------------------|--------------------|
| job              | the operator's       | the job no longer runs    | a message          |
| command line     | those of `-a`, `-f`  | the last handler comes    | a line, status 1   |
| script, thread   | unknown              | the call returns          | a `RuntimeError`   |
| debugger         | unknown              | Blender updates the scene | a line             |
| internal         | the request's        | `start_render` returns    | its caller's       |
"""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from types import FrameType
from typing import Any, NamedTuple, Protocol

import bpy
from bpy.types import Scene

from ...host import editors, handlers, main_thread
from ...host.errors import PostFXError, describe, print_error
from ...host.temp_data import preferring
from ...host.workarounds import break_flag, script_trace
from ..frame import preroll
from ..frame.request import RenderRequest
from ..result.regrade import regrader
from . import argv

LONGEST_SCRIPT = 15.0  # seconds for which a script may keep the main thread from its own render
_LOOK_INTERVAL = 0.05


class Session(Protocol):
    """What a launch mode may do to its `RenderSession`."""

    def finalize(self) -> None: ...
    def cancel(self) -> None: ...
    def fail(self, error: PostFXError) -> None: ...


class LaunchMode:
    """A way to start a render. The defaults suit one whose caller waits on the main thread."""

    is_job = False  # it runs on a thread of its own, beside the interface
    may_defer_frames = True  # somebody waits who can render them afterwards
    may_name_layer = True  # with `layer`, which a background Blender does not show us

    def watch(self, session: Session) -> None:
        """Arrange for `session.finalize`, if nothing else will call it."""

    def request(self) -> RenderRequest | None:
        """What Blender was asked to render; None where only the first frame's end will tell."""
        return None

    def only_displays(self) -> bool:
        """Whether the render is only displayed, as with F12, and writes no file."""
        return False

    def renders_before(self, scene: Scene) -> Iterator[RenderRequest]:
        """The renders that must come first, in `render_init`."""
        return iter(())

    @contextmanager
    def child_context(self) -> Iterator[dict[str, Any]]:
        """The context in which a child session starts, and more options for its operator."""
        yield {}

    def was_closed(self) -> bool:
        """Whether the user has closed the render's window."""
        return False

    def refuse_waiting_script(self, session: Session) -> None:
        """Called when the main thread has not answered the first step."""

    def send(
        self, task: Callable[[], None], gives_up: Callable[[float], bool], next_within: float
    ) -> None:
        """Run a task where the GPU is; see `main_thread.run`."""
        main_thread.run(task, gives_up, next_within)

    def is_over_at_end(self) -> bool:
        """Whether the last handler is the last chance to finalize."""
        return False

    def is_over_at_frame_change(self, script: FrameType | None) -> bool:
        """Whether a `frame_change_post` called from `script` means that its render call returns."""
        return False

    def is_over_when(self, later: LaunchMode) -> bool:
        """Whether the start of a `later` render shows that this one is over."""
        return False

    def is_result_seen(self) -> bool:
        """Whether anybody can look at the Render Result afterwards."""
        return True

    def report(self, error: PostFXError | None, is_cancelled: bool, may_render: bool) -> None:
        """Tell whoever has started the render how it ended."""
        if error and may_render:
            break_flag.lower_flag()


class InternalLaunch(LaunchMode):
    """`start_render` waits for the render, and its caller looks at the session's error."""


class _Operator(NamedTuple):
    """What is known of a job's operator."""

    request: RenderRequest | None = None
    window: int = 0  # its address
    uses_viewport: bool = False


class JobLaunch(LaunchMode):
    """F12, Ctrl+F12, a button, or a script's `INVOKE_DEFAULT`."""

    is_job = True

    def __init__(self, scene: Scene) -> None:
        self._frames = (scene.frame_start, scene.frame_end, scene.frame_step)
        self._starter = _main_threads_script()

    def request(self) -> RenderRequest | None:
        return self._operator.request

    def only_displays(self) -> bool:
        request = self.request()
        return request is not None and not (request.frames or request.writes_still)

    def was_closed(self) -> bool:
        return self._operator.window != 0 and self._window() is None

    @contextmanager
    def child_context(self) -> Iterator[dict[str, Any]]:
        """The same window, so that closing it still cancels; or the view of the local camera."""
        context: Any = bpy.context
        view = _view_of_rendered_camera() if self._operator.uses_viewport else None
        place = view or {"window": self._window() or context.window_manager.windows[0]}
        with (
            preferring(context.preferences.view, render_display_type="NONE"),  # it is open already
            context.temp_override(**place),
        ):
            yield {"use_viewport": view is not None}

    @staticmethod
    def has_operator() -> bool:
        """Whether a window runs the render's operator. Closing it ends that, and then the job."""
        return bool(_render_operators())

    def is_over_when(self, later: LaunchMode) -> bool:
        return later.is_job or not bpy.app.is_job_running("RENDER")

    def refuse_waiting_script(self, session: Session) -> None:
        """Fail if the script that started the job keeps the main thread to wait for its end.

        The job's own thread waits to see that. Its last handler then wakes the script.
        """
        events = ("render_post", "render_write", "render_complete", "render_cancel")
        if not (self._starter and handlers.has_others(*events)):
            return
        for _ in range(round(LONGEST_SCRIPT / _LOOK_INTERVAL)):
            if _main_threads_script() is not self._starter:
                return
            time.sleep(_LOOK_INTERVAL)
        cause = (
            "Effects need Blender's main thread, which the script that started this render has "
            f"kept for {LONGEST_SCRIPT:.0f} s. Return to Blender before you wait for the render, "
            "or start it without INVOKE_DEFAULT"
        )
        session.fail(PostFXError(cause))

    def report(self, error: PostFXError | None, is_cancelled: bool, may_render: bool) -> None:
        if error:
            print_error(error)
            regrader.report(describe(error))

    def _window(self) -> Any:
        windows = bpy.data.window_managers[0].windows
        return next((x for x in windows if x.as_pointer() == self._operator.window), None)

    @cached_property
    def _operator(self) -> _Operator:
        """What the operator was given. A window lists it only once the job is running."""
        found = [
            _Operator(
                self._request_of(x.properties), window.as_pointer(), x.properties.use_viewport
            )
            for window, x in _render_operators()
        ]
        # An earlier render's operator lingers until its window has an event.
        return found[-1] if len({x.request for x in found}) == 1 else _Operator()

    def _request_of(self, options: Any) -> RenderRequest:
        first, last, step = self._frames
        if hasattr(options, "frame_start"):  # from Blender 5 on
            first = options.frame_start if options.is_property_set("frame_start") else first
            last = options.frame_end if options.is_property_set("frame_end") else last
        frames = range(first, last + 1, step) if options.animation else None
        return RenderRequest(frames, writes_still=options.write_still, layer=options.layer)


class CommandLineLaunch(LaunchMode):
    """`-a`, or `-f`, which renders each of its frames as an animation of its own."""

    may_defer_frames = may_name_layer = False

    def __init__(self, frames: range) -> None:
        """`frames` is empty if they are not known."""
        self._frames = frames

    def watch(self, session: Session) -> None:
        if argv.given.is_cancelled:  # Blender passes over the rest of its command line too
            session.cancel()

    def request(self) -> RenderRequest | None:
        return RenderRequest(self._frames)

    def renders_before(self, scene: Scene) -> Iterator[RenderRequest]:
        return preroll.for_command_line(scene, self._frames)

    def is_over_at_end(self) -> bool:
        return True

    def is_over_when(self, later: LaunchMode) -> bool:
        return isinstance(later, CommandLineLaunch)

    def is_result_seen(self) -> bool:
        return argv.given.has_script_next

    def report(self, error: PostFXError | None, is_cancelled: bool, may_render: bool) -> None:
        argv.given.is_cancelled |= is_cancelled or error is not None
        if error:
            print_error(error)
            break_flag.raise_flag()  # for the exit status, if the last write has failed


class ScriptLaunch(LaunchMode):
    """A script waits in `bpy.ops.render.render`."""

    def __init__(self, script: FrameType) -> None:
        self._script = script
        self._error: PostFXError | None = None

    def watch(self, session: Session) -> None:
        def on_return() -> None:
            self.send(session.finalize, lambda _: False, 0)
            if self._error:
                raise script_trace.fail(f"PostFX: {self._error}")

        script_trace.on_return(self._script, on_return, session.cancel)

    def report(self, error: PostFXError | None, is_cancelled: bool, may_render: bool) -> None:
        self._error = error
        super().report(error, is_cancelled, may_render)


class ThreadLaunch(ScriptLaunch):
    """A script waits on another thread. This works only with a window, whose timers run steps."""

    def watch(self, session: Session) -> None:
        self._session, self._is_alone = session, bpy.app.background
        super().watch(session)

    def send(
        self, task: Callable[[], None], gives_up: Callable[[float], bool], next_within: float
    ) -> None:
        try:
            if not self._is_alone:
                main_thread.run(task, lambda waited: waited > LONGEST_SCRIPT, next_within)
                return
        except main_thread.NoAnswerError:
            self._is_alone = True
        cause = (
            "Effects need the GPU, which only Blender's main thread has, and this render was "
            f'started on the thread "{threading.current_thread().name}". Start it on the main one'
        )
        self._session.fail(PostFXError(cause))
        task()  # a failed render's steps only redirect its output, stop it and tidy up


class DebuggerLaunch(LaunchMode):
    """A script waits at a debugger's prompt, where no trace function can follow it."""

    def __init__(self, script: FrameType) -> None:
        self._script = script

    def is_over_at_frame_change(self, script: FrameType | None) -> bool:
        return script is self._script  # the operator's last act is to update the viewport's scene

    def report(self, error: PostFXError | None, is_cancelled: bool, may_render: bool) -> None:
        if error:
            print_error(error)
        super().report(error, is_cancelled, may_render)


def detect(scene: Scene, script: FrameType | None, is_init: bool) -> LaunchMode:
    """The launch mode of the render whose handler runs. `script` is the Python frame below it."""
    if script is None and main_thread.is_current():
        return CommandLineLaunch(argv.given.next_render(scene) if is_init else range(0))
    argv.given.is_cancelled = False
    if script is None:
        return JobLaunch(scene)
    if not main_thread.is_current():
        return ThreadLaunch(script)
    return ScriptLaunch(script) if script_trace.is_possible() else DebuggerLaunch(script)


def _render_operators() -> list[tuple[Any, Any]]:
    """Each window that runs Blender's render operator, with the newest one."""
    found = []
    for window in bpy.data.window_managers[0].windows:
        running = [x for x in window.modal_operators if x.bl_idname == "RENDER_OT_render"]
        found += [(window, x) for x in running[:1]]
    return found


def _view_of_rendered_camera() -> dict[str, Any] | None:
    """The 3D view whose local camera has rendered the last frame, as its metadata tells."""
    frame = regrader.last_frame
    name = frame.raw.metadata.get("Camera") if frame and frame.raw else None
    for window, area in editors.of_kind("VIEW_3D"):
        space: Any = area.spaces.active
        if space.use_local_camera and space.camera and space.camera.name == name:
            return {"window": window, "area": area}
    return None


def _main_threads_script() -> FrameType | None:
    """The outermost Python frame of the main thread; None while that runs no Python."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and frame.f_back:
        frame = frame.f_back
    return frame
