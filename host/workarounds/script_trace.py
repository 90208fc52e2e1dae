"""Calls back at the moment when `bpy.ops.render.render` returns to the script that called it.

Blender has no handler for it, and ignores what handlers raise. A trace function on the script's
frame runs before its next instruction, and what that raises is raised in the script.
"""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any

import bpy

from .. import main_thread


class RenderError(RuntimeError):
    """A failed render. It is a `RuntimeError`, as Blender's own failures are."""


def is_possible() -> bool:
    """Whether trace functions run now. They do not at a debugger's prompt, which is inside one."""
    calls: list[object] = []
    before = sys.gettrace()
    sys.settrace(lambda frame, *_: calls.append(frame))
    (lambda: None)()
    sys.settrace(before)
    return bool(calls)


def on_return(
    script: FrameType, callback: Callable[[], None], on_interrupt: Callable[[], None]
) -> None:
    """Run `callback` before the script's next instruction.

    With a `bpy` wheel, Ctrl+C would be raised in a handler and lost, so it waits for that too.
    """
    interrupted = threading.Event()

    def hold_interrupt(*_: Any) -> None:
        interrupted.set()
        on_interrupt()

    is_pythons = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if holds_interrupts := is_pythons and main_thread.is_current() and not bpy.app.binary_path:
        signal.signal(signal.SIGINT, hold_interrupt)
    debugger = (sys.gettrace(), script.f_trace, script.f_trace_opcodes)

    def resume(*_: Any) -> Any:
        sys.settrace(debugger[0])
        script.f_trace, script.f_trace_opcodes = debugger[1:]
        try:
            sys.call_tracing(callback, ())  # a render that it starts can then be traced too
        finally:
            if holds_interrupts:
                signal.signal(signal.SIGINT, signal.default_int_handler)
        if interrupted.is_set():
            raise KeyboardInterrupt
        return debugger[1]

    script.f_trace, script.f_trace_opcodes = resume, True
    sys.settrace(lambda *_: None)


def fail(message: str) -> RenderError:
    """An error that ends a background Blender with status 1, unless the script catches it."""
    error, report = RenderError(message), sys.excepthook

    def on_uncaught(kind: type, raised: BaseException, trace: TracebackType | None) -> None:
        report(kind, raised, trace)
        if isinstance(raised, RenderError):
            sys.exit(1)

    # A wheel's Python gives that status itself, and an exit from the hook would crash it.
    if bpy.app.background and bpy.app.binary_path and report.__module__ != __name__:
        sys.excepthook = on_uncaught
    return error
