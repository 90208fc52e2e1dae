"""Decides when the overlays' depth buffer can stand in for the geometry pass.

Cycles gives a viewport no depth, and neither does EEVEE at a Pixel Size above 1. So the geometry
pass serves. But with overlays on, the buffer has each solid mesh, drawn whole. While a heavy scene
moves, that saves drawing those meshes.
"""

from __future__ import annotations

from typing import Any

from bpy.types import Depsgraph

from ..extract.collect import NOT_SOLID, ShapeCache, is_traced_by_camera
from ..extract.strands import particle_hair_points
from .budget import affordable
from .ground import is_ground

_STRANDS = ("CURVES", "POINTCLOUD", "GREASEPENCIL")


def to_draw_beside(
    depsgraph: Depsgraph, shapes: ShapeCache, has_grid: bool, is_traced: bool = True
) -> frozenset[str] | None:
    """The objects that must still be drawn: the cheap ones, and those that the buffer lacks.

    None if all must be drawn: the scene is light, or the buffer has a surface that the picture has
    not, such as a cut-out's holes or a hidden emitter, and so hides what lies behind it.
    Without `is_traced` the picture is EEVEE's, which may also cull a material's back faces.
    """
    cheap = affordable(depsgraph, is_at_rest=False)
    if cheap is None:
        return None
    lacking, judged = set(cheap), set()
    for instance in depsgraph.object_instances:
        shown = instance.object
        owner = instance.parent if instance.is_instance else shown
        if shown.type == "VOLUME":
            return None
        if shown.type != "MESH" and shown.type not in _STRANDS:
            continue
        if (key := (shown.data.as_pointer(), shown.name_full, owner.name_full)) in judged:
            continue
        judged.add(key)
        is_seen, is_there = is_traced_by_camera(shown, owner, depsgraph), _is_there(shown, owner)
        is_solid = is_seen and instance.show_self and _is_opaque(shown, depsgraph, shapes)
        if is_there and not (is_solid and (is_traced or _is_two_sided(shown))):
            return None
        is_spoiled = has_grid and is_ground(shown, instance.matrix_world)
        if is_seen and (is_spoiled or not (is_there and _is_all_there(shown))):
            if instance.is_instance:  # which can't be drawn apart
                return None
            lacking.add(shown.name_full)
    return frozenset(lacking)


def _is_there(shown: Any, owner: Any) -> bool:
    """Whether the overlays draw it into the buffer. Strands get a shape of the overlays' own."""
    return not any(x.display_type in NOT_SOLID or x.show_in_front for x in (shown, owner))


def _is_all_there(shown: Any) -> bool:
    """Whether the buffer has all of it. Outside Object Mode it lacks hidden faces."""
    return shown.type == "MESH" and shown.mode == "OBJECT" and not particle_hair_points(shown)


def _is_two_sided(shown: Any) -> bool:
    return not any(x.material and x.material.use_backface_culling for x in shown.material_slots)


def _is_opaque(shown: Any, depsgraph: Depsgraph, shapes: ShapeCache) -> bool:
    override = depsgraph.view_layer.material_override
    materials = [override] if override else [slot.material for slot in shown.material_slots]
    opacities = map(shapes.opacity, materials) if shown.type == "MESH" else ()
    return all(not (x.image or x.glass) and x.bias >= 1 for x in opacities)
