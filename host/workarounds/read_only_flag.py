"""Clears Blender's read-only flag for Python, where a race has left it set.

Blender sets that flag while a panel draws, and each of its calls into Python puts back the value
that it found. If Cycles' thread enters such a call during a draw and leaves after it, the flag
stays set for good, and no timer may change any data. The same overlap, reversed, clears it:

1. a thread enters a property's getter, within which Blender clears the flag;
2. the main thread enters an operator's `poll`, which finds it clear;
3. the getter returns, and sets it again;
4. the `poll` returns, and puts back what it found.
"""

from __future__ import annotations

import threading
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Operator

from .. import main_thread

_LONGEST_WAIT = 5.0  # seconds
_MANAGER: Any = bpy.types.WindowManager

_is_in_getter, _may_return = threading.Event(), threading.Event()
_threads: list[threading.Thread] = []


def clear_if_stuck() -> None:
    """Call it in a timer, where the flag should never be set."""
    if bpy.app.background or not main_thread.is_current() or not is_set():
        return
    manager = bpy.data.window_managers[0]
    _is_in_getter.clear()
    _may_return.clear()
    _threads.append(threading.Thread(target=getattr, args=(manager, "postfx_allows_writes")))
    _threads[-1].start()
    _is_in_getter.wait(_LONGEST_WAIT)
    operators: Any = bpy.ops
    operators.postfx.allow_writes.poll()


def is_set() -> bool:
    scene = bpy.data.scenes[0]
    try:
        scene.tag = scene.tag  # a write that nothing notices
    except AttributeError:
        return True
    return False


class POSTFX_OT_allow_writes(Operator):
    """Let scripts change data again, after a render has left Blender read-only"""

    bl_idname = "postfx.allow_writes"
    bl_label = "Allow Writes"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        _may_return.set()
        while _threads:
            _threads.pop().join(_LONGEST_WAIT)
        return False


def _wait_in_getter(_: object) -> bool:
    if _threads:
        _is_in_getter.set()
        _may_return.wait(_LONGEST_WAIT)
    return True


def register() -> None:
    if not bpy.app.background:
        bpy.utils.register_class(POSTFX_OT_allow_writes)
        _MANAGER.postfx_allows_writes = BoolProperty(get=_wait_in_getter, options={"HIDDEN"})


def unregister() -> None:
    if not bpy.app.background:
        del _MANAGER.postfx_allows_writes
        bpy.utils.unregister_class(POSTFX_OT_allow_writes)
