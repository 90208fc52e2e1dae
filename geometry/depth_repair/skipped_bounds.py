"""The screen bounds of the objects that the budget left out of the geometry pass.

Outside those bounds the geometry pass is complete, and is trusted over the engine's depth.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Depsgraph

from ...pipeline.graph.frame import Camera, Rect
from ..extract.strands import particle_hair_points

ScreenBounds = tuple[float, float, float, float]  # left, bottom, right and top, in pixels

NO_CORNERS = np.empty((0, 4))
NOWHERE: ScreenBounds = (1.0, 1.0, -1.0, -1.0)
ANYWHERE: ScreenBounds = (-1e9, -1e9, 1e9, 1e9)
_BODILESS = ("ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT", "LIGHT_PROBE", "SPEAKER")
_MOST_OBJECTS = 200  # more would cover the picture anyway
_NEAREST = 1e-6
_MARGIN = 16  # pixels: EEVEE's jitter, and the quads that a repair looks at


def corners_of(depsgraph: Depsgraph, drawn: frozenset[str]) -> np.ndarray | None:
    """The world-space bounding-box corners of the objects that are not `drawn`.

    None if boxes can't bound them, as with instances, hair or displacement.
    """
    others = [x for x in depsgraph.objects if x.name_full not in drawn and x.type not in _BODILESS]
    if len(others) > _MOST_OBJECTS or any(x.is_instance for x in depsgraph.object_instances):
        return None
    corners = [NO_CORNERS]
    for shown in others:
        if not _stays_in_its_box(shown):
            return None
        box = np.column_stack([np.array(shown.bound_box), np.ones(8)])
        corners.append(box @ np.array(shown.matrix_world.copy()).T)
    return np.concatenate(corners)


def screen_bounds(corners: np.ndarray | None, camera: Camera, rect: Rect) -> ScreenBounds:
    """The pixels that boxes with those corners may cover."""
    if corners is None:
        return ANYWHERE
    if not len(corners):
        return NOWHERE
    clip = _before_the_eye(corners @ np.array(camera.projection @ camera.view).T)
    if not len(clip):
        return NOWHERE
    pixels = (clip[:, :2] / clip[:, 3:] + 1) / 2 * rect[2:] + rect[:2]
    (left, bottom), (right, top) = pixels.min(axis=0) - _MARGIN, pixels.max(axis=0) + _MARGIN
    return (float(left), float(bottom), float(right), float(top))


def _before_the_eye(clip: np.ndarray) -> np.ndarray:
    """Clip each box at the eye's plane, and give points that span what is left in front."""
    boxes = clip.reshape(-1, 8, 4)
    is_before = boxes[..., 3] > _NEAREST
    box, front, back = np.nonzero(is_before[:, :, None] & ~is_before[:, None, :])
    start, end = boxes[box, front], boxes[box, back]
    share = (start[:, 3:] - _NEAREST) / (start[:, 3:] - end[:, 3:])
    return np.concatenate([boxes[is_before], start + share * (end - start)])


def _stays_in_its_box(shown: Any) -> bool:
    """Whether an object is within its bounding box. In Sculpt Mode, that box ignores Multires."""
    if shown.type != "MESH" or shown.mode == "SCULPT" or particle_hair_points(shown):
        return False
    return not any(
        slot.material and slot.material.displacement_method != "BUMP"
        for slot in shown.material_slots
    )
