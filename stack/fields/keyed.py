"""Numbers that are read with their keyframes."""

from __future__ import annotations

import math
from typing import Any

from bpy.types import Scene

from ...effects.shared.keyed import Course, Keyed, Tracked
from .. import animation
from .plain import FloatField


def with_keys(value: float, owner: Any, attribute: str, param: Tracked) -> float:
    curve = animation.action_curve(owner, attribute)
    if curve is None:
        return value
    block, (low, high) = owner.id_data, param.limits
    is_scene = isinstance(block, Scene)
    pace = block.render.frame_map_old / block.render.frame_map_new if is_scene else 1.0
    start, end = math.floor(curve.range()[0] / pace), math.ceil(curve.range()[1] / pace)
    first, last = start, end
    if is_scene and (curve.modifiers or curve.extrapolation != "CONSTANT"):
        first, last = min(start, 0, block.frame_current), max(end, 0, block.frame_current)
    values = tuple(min(max(curve.evaluate(x * pace), low), high) for x in range(first, last + 1))
    course = Course(first, values, peak=max(values[start - first : end - first + 1]))
    return Keyed(value, ((1.0, course),))


class TrackedField(FloatField):
    kind = Tracked

    def read(self, group: Any, param: Any) -> float:
        return with_keys(super().read(group, param), group, param.name, param)
