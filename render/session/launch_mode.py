"""Who has started a render. It decides how an error is told, and when Blender has let go."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from types import FrameType

import bpy
from bpy.types import Operator

from ...host import main_thread


class Caller(Enum):
    COMMAND_LINE = auto()  # -a or -f
    SCRIPT = auto()  # it waits in `bpy.ops.render.render`
    JOB = auto()  # on a thread of its own, beside the interface
    POSTFX = auto()  # `launch` waits for it

    @classmethod
    def of(cls, script: FrameType | None) -> Caller:
        """In a handler. `script` is the Python frame below it."""
        if not main_thread.is_current():
            return cls.JOB
        return cls.SCRIPT if script else cls.COMMAND_LINE

    def asks_for_animation(self) -> bool | None:
        """None where only the first frame's end will tell. `-f` is an animation of one frame."""
        if self is not Caller.JOB:
            return True if self is Caller.COMMAND_LINE else None
        return next((x.properties.animation for x in _running_operators()), None)

    def only_looks(self) -> bool:
        """As F12 does. A script may save what it has rendered."""
        asked = (x.properties for x in _running_operators()) if self is Caller.JOB else ()
        return next((not (x.animation or x.write_still) for x in asked), False)


def has_job_lost_its_window() -> bool:
    """Closing it makes Blender wait for the job to end."""
    return not any(_running_operators())


def _running_operators() -> Iterator[Operator]:
    windows = bpy.data.window_managers[0].windows
    running = (x for window in windows for x in window.modal_operators)
    return (x for x in running if x.bl_idname == "RENDER_OT_render")
