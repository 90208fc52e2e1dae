"""Recognizes a ground under Blender's grid, whose lines erase its depth toward the horizon."""

from __future__ import annotations

from itertools import islice
from typing import Any

from bpy.types import Depsgraph
from mathutils import Matrix, Vector

_SAMPLES = 32
_GOLDEN = 0.6180339887  # a stride that falls in step with no row of faces
_INSTANCES_SEARCHED = 2000
_SMALLEST_TILE = 2.0  # meters; smaller instances are litter


def is_ground(shown: Any, matrix: Matrix, smallest: float = 0.0) -> bool:
    """Whether an object is a ground: it reaches down to the grid's plane, and is flat.

    A terrain that is not flat counts if a tenth of its footprint is land below that plane.
    """
    axes = list(zip(*(matrix @ Vector(corner) for corner in shown.bound_box), strict=True))
    width, length, height = (max(axis) - min(axis) for axis in axes)
    floor, across = 0.002 * max(width, length), min(width, length)
    if min(axes[2]) >= floor or across <= max(height, smallest):
        return False
    return bool(across > 4 * height or _land_below(floor, shown, matrix) > 0.1 * width * length)


def has_instanced_ground(depsgraph: Depsgraph) -> bool:
    """Whether a ground is among the first instances, as a field of tiles is."""
    judged = set()
    for instance in islice(depsgraph.object_instances, _INSTANCES_SEARCHED):
        shown = instance.object
        if instance.is_instance and shown.type == "MESH" and shown.data.as_pointer() not in judged:
            judged.add(shown.data.as_pointer())
            if is_ground(shown, instance.matrix_world, _SMALLEST_TILE):
                return True
    return False


def _land_below(level: float, shown: Any, matrix: Matrix) -> float:
    """Estimate the area, seen from above, of the upward faces below `level`."""
    if shown.type != "MESH":
        return 0.0
    faces = shown.data.polygons or (shown.original.data.polygons if shown.mode == "EDIT" else ())
    # This row of the cofactor matrix takes a face's area vector to its area in the plan.
    up: Any = matrix[0].xyz.cross(matrix[1].xyz) * (-1 if matrix.is_negative else 1)
    some = [faces[int(i * _GOLDEN % 1 * len(faces))] for i in range(_SAMPLES if faces else 0)]
    areas = (x.area * max(up.dot(x.normal), 0.0) for x in some if (matrix @ x.center).z < level)
    return float(sum(areas) * len(faces) / _SAMPLES)
