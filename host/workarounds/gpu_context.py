"""Gets a GPU context under `blender --background`, where Blender starts with none."""

from __future__ import annotations

import sys
import threading
from typing import Any, cast

import bpy
import gpu

from .. import gate, handlers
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
    if is_active():
        return
    if bpy.app.background and not driver_probe.is_usable():
        raise PostFXError(NO_DRIVER)
    try:
        if hasattr(gpu, "init"):
            cast(Any, gpu).init()
        elif bpy.app.background:
            _render_with_context()
    except (RuntimeError, SystemError) as error:
        raise PostFXError(NO_DRIVER) from error
    if not is_active() and gate.may_switch_engine():
        # After EEVEE or Workbench has drawn a frame, Blender 5 leaves no context active until the
        # render ends. Freeing the engine's kept data, which this does, makes one active again.
        bpy.data.scenes[0].update_render_engine()
    if not is_active() and bpy.app.background and hasattr(gpu, "init"):
        _render_with_context()  # Grease Pencil over a Cycles frame leaves none either
    if not is_active():
        raise PostFXError(NO_DRIVER)


def is_active() -> bool:
    if threading.current_thread() is not threading.main_thread():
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
