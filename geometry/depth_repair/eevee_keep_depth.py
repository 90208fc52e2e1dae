"""Without overlays, EEVEE keeps a depth buffer only for a scene that has Grease Pencil data.

Where a material needs EEVEE's own depth, the scene therefore gets a pointer to an empty drawing.
It belongs to no object, and is let go before each save, so no file holds it. Undo would free it
under a scene that it takes for unchanged, so it is let go before that too.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import PointerProperty
from bpy.types import Depsgraph, Scene

from ...host import handlers
from ...host.compat import pencils

_NAME = ".PostFX depth"
_SCENE: Any = Scene
_EVENTS = ("save_pre", "undo_pre", "redo_pre")


def is_kept(depsgraph: Depsgraph) -> bool:
    return any(depsgraph.id_eval_get(drawing).is_evaluated for drawing in pencils())


def ask(scene: Scene) -> None:
    if scene.library is None and not bpy.app.is_job_running("RENDER"):
        _point(scene, pencils().get(_NAME) or pencils().new(_NAME))


def _point(scene: Any, drawing: Any) -> None:
    if scene.postfx_depth_request != drawing:
        scene.postfx_depth_request = drawing


@persistent
def _let_go(*_: object) -> None:
    for scene in bpy.data.scenes:
        _point(scene, None)


def register() -> None:
    # Only with a callback does setting it rebuild the dependency graph.
    _SCENE.postfx_depth_request = PointerProperty(
        type=bpy.types.ID, update=lambda _scene, _context: None
    )
    for event in _EVENTS:
        handlers.listed(event).append(_let_go)


def unregister() -> None:
    for event in _EVENTS:
        handlers.remove(event, _let_go)
    if hasattr(bpy.data, "scenes"):  # not while Blender starts
        _let_go()
    del _SCENE.postfx_depth_request
