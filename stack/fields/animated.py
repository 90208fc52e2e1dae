"""The field for a number whose effect needs its whole F-Curve, not only the current value."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from bpy.types import Scene

from ...effects.algorithms.animated_params import AnimatedFloat, AnimatedValue, SampledCurve
from ...host.arrays import array_of
from ...host.bounded_cache import BoundedCache
from ...scene import fcurves
from .plain import FloatField

_POINT_PARTS = (
    *((name, np.float32, 2) for name in ("co", "handle_left", "handle_right")),
    *((name, np.float32, 1) for name in ("back", "amplitude", "period")),
    *((name, np.int32, 1) for name in ("interpolation", "easing")),
)
# A viewport asks at each redraw, and a shot may be long.
_sampled_curves = BoundedCache[Hashable, SampledCurve](64)


def with_keys(value: float, owner: Any, attribute: str, param: AnimatedFloat) -> float:
    """Returns `value` with its F-Curve sampled at each frame, if it has keyframes."""
    curve = fcurves.action_curve(owner, attribute)
    if curve is None:
        return value
    block, (low, high) = owner.id_data, param.limits
    is_scene = isinstance(block, Scene)
    pace = block.render.frame_map_old / block.render.frame_map_new if is_scene else 1.0
    start, end = math.floor(curve.range()[0] / pace), math.ceil(curve.range()[1] / pace)
    first, last = start, end
    if is_scene and (curve.modifiers or curve.extrapolation != "CONSTANT"):
        first, last = min(start, 0, block.frame_current), max(end, 0, block.frame_current)

    def sampled() -> SampledCurve:
        values = [min(max(curve.evaluate(x * pace), low), high) for x in range(first, last + 1)]
        return SampledCurve(first, tuple(values), peak=max(values[start - first : end - first + 1]))

    if curve.modifiers:
        return AnimatedValue(value, ((1.0, sampled()),))
    if (key := (_shape_of(curve), first, last, pace, param.limits)) not in _sampled_curves:
        _sampled_curves[key] = sampled()
    return AnimatedValue(value, ((1.0, _sampled_curves[key]),))


def _shape_of(curve: Any) -> Hashable:
    """Returns a cache key of all that decides the curve's values, except its modifiers."""
    points = curve.keyframe_points or curve.sampled_points
    parts = _POINT_PARTS if curve.keyframe_points else _POINT_PARTS[:1]
    return (curve.extrapolation, *(array_of(points, *part).tobytes() for part in parts))


class AnimatedFloatField(FloatField):
    """A float property that is read together with its keyframes."""

    kind = AnimatedFloat

    def read(self, group: Any, param: Any) -> float:
        return with_keys(super().read(group, param), group, param.name, param)
