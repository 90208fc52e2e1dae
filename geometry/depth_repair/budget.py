"""Chooses the objects that are cheap enough for the geometry pass to draw beside the engine.

Drawing a heavy scene again would double its cost. So only the largest objects are drawn, within a
budget of face corners that is far higher once the view is at rest.
"""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from bpy.types import Depsgraph

from ..extract.strands import particle_hair_points
from .ground import has_instanced_ground, is_ground

CORNERS = 100_000
_CORNERS_AT_REST = 6_000_000
_OBJECT = 400  # what finding and placing one costs, in corners
_POINT = 20  # of hair or a point cloud


def affordable(
    depsgraph: Depsgraph, is_at_rest: bool, has_grid: bool = False
) -> frozenset[str] | None:
    """The names of the largest objects within the budget, or None if the whole scene fits.

    Instances are never chosen. The grid spoils a ground's depth, so under the grid a ground gets
    the budget of a view at rest.
    """
    budget = _CORNERS_AT_REST if is_at_rest else CORNERS
    if _fits(depsgraph, budget):
        return None
    left_for_grounds = _CORNERS_AT_REST if has_grid and not is_at_rest else 0
    if left_for_grounds and has_instanced_ground(depsgraph) and _fits(depsgraph, left_for_grounds):
        return None
    chosen, left = [], budget
    for shown in sorted(depsgraph.objects, key=lambda x: -x.dimensions.length)[: budget // _OBJECT]:
        cost = _cost(shown)
        if cost <= left_for_grounds and is_ground(shown, shown.matrix_world):
            chosen.append(shown.name_full)
            left_for_grounds -= cost
        elif cost <= left:
            chosen.append(shown.name_full)
            left -= cost
    return frozenset(chosen)


def _fits(depsgraph: Depsgraph, budget: int) -> bool:
    costs = accumulate(_cost(instance.object) for instance in depsgraph.object_instances)
    return all(cost <= budget for cost in costs)


def _cost(shown: Any) -> int:
    """What reading and drawing an object costs, in face corners."""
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
