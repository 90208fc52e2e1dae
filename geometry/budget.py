"""Which objects are cheap enough to read and draw again at every change, or at every rest."""

from __future__ import annotations

from collections.abc import Collection
from itertools import accumulate
from typing import Any

from bpy.types import Depsgraph
from mathutils import Matrix, Vector

from .strands import particle_hair_points

CORNERS = 100_000
_CORNERS_AT_REST = 6_000_000
_OBJECT = 400  # what finding and placing one costs, in corners
_POINT = 20  # of hair or a point cloud


def affordable(
    depsgraph: Depsgraph, is_at_rest: bool, spared: Collection[str] = ()
) -> frozenset[str] | None:
    """None if the whole scene is. Else the largest, such as a ground, and no instances.

    A ground among `spared` does not count toward the budget.
    """
    budget = _CORNERS_AT_REST if is_at_rest else CORNERS
    costs = accumulate(_cost(instance.object) for instance in depsgraph.object_instances)
    if all(cost <= budget for cost in costs):
        return None
    chosen, left = [], budget
    for shown in sorted(depsgraph.objects, key=lambda x: -x.dimensions.length)[: budget // _OBJECT]:
        if shown.name_full in spared and is_ground(shown, shown.matrix_world):
            chosen.append(shown.name_full)
        elif (cost := _cost(shown)) <= left:
            chosen.append(shown.name_full)
            left -= cost
    return frozenset(chosen)


def is_ground(shown: Any, matrix: Matrix) -> bool:
    """Wide, low, and under Blender's grid, which in the distance spoils all of its depth."""
    axes = list(zip(*(matrix @ Vector(corner) for corner in shown.bound_box), strict=True))
    *across, height = (max(axis) - min(axis) for axis in axes)
    return bool(min(across) > 4 * height and min(axes[2]) < 0.002 * max(across))


def _cost(shown: Any) -> int:
    data, cost = shown.data, _OBJECT
    if shown.type == "MESH":
        cost += len(data.loops) or len(shown.original.data.loops if shown.mode == "EDIT" else ())
        cost += _POINT * particle_hair_points(shown)
    elif shown.type in ("CURVES", "POINTCLOUD"):
        cost += _POINT * len(data.points)
    elif shown.type == "GREASEPENCIL":
        frames = filter(None, (layer.current_frame() for layer in data.layers))
        cost += _OBJECT * sum(len(x.drawing.curve_offsets) for x in frames if x.drawing)
    return cost
