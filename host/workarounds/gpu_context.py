"""Gets a GPU context under `blender --background`, where Blender starts with none."""

from __future__ import annotations

import sys
import threading
from typing import Any, cast

import bpy
import gpu
from bpy.types import Depsgraph

from .. import handlers
from ..errors import PostFXError
from ..temp_data import remove, scratch_scene
from . import driver_probe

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
    if not is_active():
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


class _ContextEngine(bpy.types.RenderEngine):
    bl_idname = "POSTFX_CONTEXT"
    bl_label = "PostFX GPU context"
    bl_use_gpu_context = True

    def render(self, depsgraph: Depsgraph) -> None:  # type: ignore[override]
        """Blender has made the context by now, and it outlives the render."""


def _render_with_context() -> None:
    """Before `gpu.init()`, only a render engine could ask for a context."""
    with scratch_scene("context") as scene:
        scene.render.resolution_x = scene.render.resolution_y = 4
        made: tuple[Any, ...] = ()
        cameras = (x for x in bpy.data.objects if x.type == "CAMERA")
        scene.camera = scene.camera or next(cameras, None)
        if scene.camera is None:  # never within a render, where removing it would crash
            lens = bpy.data.cameras.new(".PostFX")
            scene.camera = bpy.data.objects.new(".PostFX", lens)
            made = (scene.camera, lens)
        bpy.utils.register_class(_ContextEngine)
        scene.render.engine = _ContextEngine.bl_idname
        try:
            with handlers.silenced("render_", "frame_change"):
                bpy.ops.render.render(scene=scene.name)
        finally:
            bpy.utils.unregister_class(_ContextEngine)
            remove(*made)
