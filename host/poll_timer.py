"""One timer for all that polls: files on disk, settings changed by scripts, a render's end.

PostFX's properties have no update callbacks, since those make EEVEE sample from the start.
"""

from __future__ import annotations

import traceback
from collections.abc import Callable

import bpy

INTERVAL = 0.1

_watchers: list[Callable[[], None]] = []


def add(watcher: Callable[[], None]) -> None:
    _watchers.append(watcher)


def _tick() -> float:
    for watcher in _watchers:
        try:
            watcher()
        except Exception:  # Blender would drop the timer, and every other watcher with it
            traceback.print_exc()
    return INTERVAL


def register() -> None:
    if not bpy.app.background:
        bpy.app.timers.register(_tick, persistent=True)


def unregister() -> None:
    _watchers.clear()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
