"""Lets Metal reuse the buffers through which frames go to the GPU and back.

Blender recycles them only at a render step, and only once more than 120 are waiting. A window
takes a step at each redraw, but a background process takes none outside EEVEE and Workbench.
"""

from __future__ import annotations

from typing import Any, cast

import bpy
import gpu
from mathutils import Matrix

from .. import handlers
from ..temp_data import overridden, scratch_scene

_BYTES_BETWEEN_STEPS = 256 * 2**20
_ENOUGH_BUFFERS = 121

_waiting = 0


def note_transfer(size: int) -> None:
    """Count the bytes that went to the GPU and back. Call it between frames."""
    global _waiting
    if bpy.app.background and gpu.platform.backend_type_get() == "METAL":
        _waiting += size
        if _waiting >= _BYTES_BETWEEN_STEPS:
            _waiting = 0
            take_render_steps()


def take_render_steps() -> None:
    """Make Blender take render steps, by drawing an empty scene off screen in Workbench."""
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    area: Any = next((area for area in areas if area.type == "VIEW_3D"), None)
    if area is None:
        return
    for _ in range(_ENOUGH_BUFFERS):
        gpu.types.GPUUniformBuf(cast(Any, bytes(16)))
    space = area.spaces.active
    region = next(region for region in area.regions if region.type == "WINDOW")
    target = gpu.types.GPUOffScreen(4, 4)
    with (
        handlers.silenced("depsgraph_update"),
        scratch_scene("render step") as scene,
        overridden(space.shading, type="SOLID"),
        overridden(space.overlay, show_overlays=False),
    ):
        scene.view_layers[0].update()  # without a dependency graph, the draw crashes
        target.draw_view3d(scene, scene.view_layers[0], space, region, Matrix(), Matrix())
    target.free()
