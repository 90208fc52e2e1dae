"""Finds object motion, by pairing a scene's shapes with what they were at an earlier frame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Depsgraph
from mathutils import Matrix

from ...scene.fcurves import has_jumped
from .shapes import Instances, Shape


@dataclass(eq=False)
class Mover:
    """Instances that have moved or deformed, with their earlier state."""

    group: Instances
    earlier_matrices: list[Matrix]
    earlier_positions: np.ndarray | None  # if it deforms


@dataclass(eq=False)
class Motion:
    """All that has moved between two frames."""

    movers: list[Mover]
    frames: int  # since the earlier one


def may_deform(shown: Any) -> bool:
    """Whether an object's shape can change with time."""
    data = shown.original.data
    is_keyed = getattr(data, "shape_keys", None) or getattr(data, "animation_data", None)
    return bool(shown.original.modifiers or is_keyed or shown.type in ("GREASEPENCIL", "META"))


def may_move(shown: Any) -> bool:
    """Whether an object's shape or place can change with time, and so is read for motion."""
    own = shown.original
    is_driven = own.animation_data or own.constraints or own.rigid_body or own.is_instancer
    return bool(is_driven or may_deform(shown) or (own.parent and may_move(own.parent)))


def motion_between(earlier: list[Instances], scene: list[Instances], frames: int) -> Motion:
    """The motion from one collected scene to the next.

    A new object stands still, and one whose number of points has changed moves only as a whole.
    """
    before = {
        place: (group.shape, matrix)
        for group in earlier
        for place, matrix in zip(group.ids, group.matrices, strict=True)
    }
    movers = []
    for group in scene:
        pairs = zip(group.ids, group.matrices, strict=True)
        twins = [before.get(place, (group.shape, matrix)) for place, matrix in pairs]
        matrices = [matrix for _, matrix in twins]
        positions = _deformed_from(twins[0][0], group.shape)
        if group.is_seen and (positions is not None or matrices != group.matrices):
            movers.append(Mover(group, matrices, positions))
    return Motion(movers, frames)


def without_jumps(motion: Motion, depsgraph: Depsgraph, frame: int) -> Motion:
    """Leave out the objects whose keyframes make them jump to this frame."""
    moved = {name for mover in motion.movers for name in mover.group.names}
    objects = (x for x in depsgraph.objects if x.name_full in moved) if moved else ()
    known: dict[object, bool] = {}
    jumped = {x.name_full for x in objects if has_jumped(x.original, frame, known)}
    return Motion([x for x in motion.movers if jumped.isdisjoint(x.group.names)], motion.frames)


def _deformed_from(earlier: Shape, shape: Shape) -> np.ndarray | None:
    was, now = earlier.positions, shape.positions
    return None if was is now or was.shape != now.shape or np.array_equal(was, now) else was
