"""Gets a GPU context where Blender has none active, as under `blender --background`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Any, cast

import bpy
import gpu

from .. import gate, handlers, main_thread
from ..console import captured_console
from ..errors import PostFXError
from ..temp_data import overridden, scratch_scene
from . import driver_probe, stub_engine

NO_DRIVER = (
    "No GPU driver with OpenGL 4.3 was found. Install your GPU's, or Mesa's software one"
    + (
        " (Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0)"
        if sys.platform == "linux"
        else ""
    )
)


def ensure() -> None:
    """Make a GPU context active on the main thread, or raise."""
    if is_active():
        return
    if bpy.app.background:
        _start()
    else:
        _redraw()  # closing a window leaves none active until another is drawn
    if not is_active() and gate.may_switch_engine():
        # After EEVEE or Workbench has drawn a frame, Blender 5 leaves no context active until the
        # render ends. Freeing the engine's kept data, which this does, makes one active again.
        bpy.data.scenes[0].update_render_engine()
    if not is_active() and bpy.app.background and hasattr(gpu, "init"):
        _render_with_context()  # Grease Pencil over a Cycles frame leaves none either
    if not is_active():
        raise PostFXError(NO_DRIVER)


def _start() -> None:
    if not driver_probe.is_usable():
        raise PostFXError(NO_DRIVER)
    try:
        if hasattr(gpu, "init"):
            cast(Any, gpu).init()
        else:
            _render_with_context()
    except (RuntimeError, SystemError) as error:
        raise PostFXError(NO_DRIVER) from error


def _redraw() -> None:
    if main_thread.is_current():
        context: Any = bpy.context
        window = context.window_manager.windows[0]
        with context.temp_override(window=window), captured_console(), redirect_stdout(None):
            bpy.ops.wm.redraw_timer(type="DRAW_SWAP", iterations=1)


def is_active() -> bool:
    if not main_thread.is_current():
        return False
    try:
        gpu.types.GPUUniformBuf(cast(Any, bytes(16)))  # a GPUOffScreen would unbind the framebuffer
    except (RuntimeError, SystemError):
        return False
    return True


def _render_with_context() -> None:
    """Get a context as a render engine does. It outlives the render."""
    with (
        scratch_scene("context") as scene,
        stub_engine.registered(uses_gpu=True) as settings,
        overridden(scene.render, resolution_x=4, resolution_y=4, **settings),
        handlers.silenced("render_", "frame_change"),
    ):
        stub_engine.render_still(scene)
