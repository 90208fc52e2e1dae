"""Gets a GPU context where Blender has none active, as under `blender --background`."""

from __future__ import annotations

import sys
from typing import Any, cast

import bpy
import gpu

from .. import gate, handlers, main_thread
from ..errors import PostFXError
from ..temp_data import overridden, scratch_scene
from . import driver_probe, gpu_windows, stub_engine

NO_DRIVER = (
    "No GPU driver with OpenGL 4.3 was found. Install your GPU's, or Mesa's software one"
    + (
        " (Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0)"
        if sys.platform == "linux"
        else ""
    )
)


def ensure(is_lasting: bool = False) -> None:
    """Make a GPU context active on the main thread, or raise.

    `is_lasting` asks for one whose buffers can be kept for later; see gpu_windows.py.
    """
    if is_active() and not (is_lasting and gpu_windows.are_several()):
        return
    if bpy.app.background:
        _start()
    elif main_thread.is_current():
        gpu_windows.enter_main_window()  # closing a window leaves no context active, too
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
