"""Makes EEVEE's viewport draw at a Pixel Size of 1 while a material needs EEVEE's own depth.

With larger pixels, which a high-DPI screen has by default, Blender replaces that depth with the
overlays' before any handler runs; Blender 4 leaves it in blocks. That costs nothing where the
geometry pass can draw each surface, so only procedural cut-outs and displacement call for this.

Only the evaluated scene is changed. The user's setting, the undo steps and the file are not.
"""

from __future__ import annotations

import bpy
from bpy.types import Depsgraph, Scene

from ..extract.collect import ShapeCache
from ..extract.material_alpha import in_eevee

_held: set[int] = set()  # scenes, by `session_uid`


def is_coarse(scene: Scene) -> bool:
    """Whether the Pixel Size is above 1. The evaluated scene has the one that is drawn with."""
    size = scene.render.preview_pixel_size
    return bpy.context.preferences.system.pixel_size > 1.5 if size == "AUTO" else size != "1"


def is_needed(depsgraph: Depsgraph, shapes: ShapeCache) -> bool:
    """Whether only EEVEE knows the surface of one of the scene's materials."""
    materials = (depsgraph.id_eval_get(material) for material in bpy.data.materials)
    return any(in_eevee(shapes.opacity(x), x).takes_engine for x in materials if x.is_evaluated)


def hold(scenes: set[int]) -> None:
    """Hold just these scenes at 1, from their next update on. That also restarts the sampling."""
    changed = scenes ^ _held
    _held.symmetric_difference_update(changed)
    for scene in bpy.data.scenes if changed else ():
        if scene.session_uid in changed:
            scene.update_tag()


def apply(depsgraph: Depsgraph) -> None:
    """Call it after each update, since Blender may have copied the scene again."""
    evaluated = depsgraph.scene_eval
    if depsgraph.scene.session_uid in _held and is_coarse(evaluated):
        evaluated.render.preview_pixel_size = "1"
