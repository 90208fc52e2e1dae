"""Notices Esc while a session is detached.

Blender's job has ended by the time that it handles a key pressed during a block, and the job that
resumes the animation would clear its flag. So a modal operator listens during animations.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

_INTERVAL = 0.25  # seconds between the events at which it may end

_listeners: list[Callable[[], None]] = []


class POSTFX_OT_watch_escape(Operator):
    """Cancel a paused render on Esc"""

    bl_idname = "postfx.watch_escape"
    bl_label = "Watch for Esc"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Any:
        self._timer = context.window_manager.event_timer_add(_INTERVAL, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if not _listeners:
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            for listener in _listeners:
                listener()
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)


def listen(listener: Callable[[], None]) -> None:
    """Call `listener` for each Esc in any window, until `stop`."""
    _listeners.append(listener)
    context: Any = bpy.context
    operators: Any = bpy.ops
    for window in context.window_manager.windows:
        if all(x.bl_idname != POSTFX_OT_watch_escape.__name__ for x in window.modal_operators):
            with context.temp_override(window=window):
                operators.postfx.watch_escape("INVOKE_DEFAULT")


def stop(listener: Callable[[], None]) -> None:
    if listener in _listeners:
        _listeners.remove(listener)


def register() -> None:
    bpy.utils.register_class(POSTFX_OT_watch_escape)


def unregister() -> None:
    bpy.utils.unregister_class(POSTFX_OT_watch_escape)
