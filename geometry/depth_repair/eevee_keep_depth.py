"""Makes EEVEE keep its depth buffer in a viewport without overlays.

It does that only for a scene that has Grease Pencil data. So where a material needs EEVEE's own
depth, the scene gets a pointer to an empty drawing, which is runtime data and in no saved file.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import Depsgraph, Scene

from ...host import gate
from ...host.compat import pencils

_NAME = ".PostFX depth"
_SCENE: Any = Scene


def is_kept(depsgraph: Depsgraph) -> bool:
    return any(depsgraph.id_eval_get(drawing).is_evaluated for drawing in pencils())


def ask(scene: Scene) -> None:
    if scene.library is None and gate.may_edit_scene():
        drawing = pencils().get(_NAME) or pencils().new(_NAME)
        if not drawing.is_runtime_data:
            drawing.is_runtime_data = True
        _point(scene, drawing)


def _point(scene: Any, drawing: Any) -> None:
    if scene.postfx_depth_request != drawing:
        scene.postfx_depth_request = drawing


def drop_requests() -> None:
    """Drop the pointers. Undo would free the drawing under a scene that it takes for unchanged."""
    for scene in bpy.data.scenes:
        _point(scene, None)


def register() -> None:
    # Only with a callback does setting it rebuild the dependency graph.
    _SCENE.postfx_depth_request = PointerProperty(
        type=bpy.types.ID, update=lambda _scene, _context: None
    )


def unregister() -> None:
    if hasattr(bpy.data, "scenes"):  # not while Blender starts
        drop_requests()
    del _SCENE.postfx_depth_request
