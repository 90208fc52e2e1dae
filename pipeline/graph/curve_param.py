"""A parameter that holds color curves, and their shape as Blender's curve widget draws it.

The shape is computed here, not asked of Blender, so that a preset runs without making data.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .params import Param

Numbers = np.ndarray[Any, np.dtype[np.float64]]

HANDLES = ("auto", "auto_clamped", "vector")
_AUTO_HANDLE = 1 / 2.5614  # Blender's length of a handle, over the distance to the neighbor
_STEPS = np.linspace(0, 1, 65)[:, None]


class Point(NamedTuple):
    """A control point of a curve."""

    x: float
    y: float
    handle: str = "auto"


Curve = tuple[Point, ...]  # two or more, from left to right
DIAGONAL: Curve = (Point(0.0, 0.0), Point(1.0, 1.0))


@dataclass(frozen=True)
class CurveSet:
    """The four curves of an RGB Curves widget."""

    red: Curve = DIAGONAL
    green: Curve = DIAGONAL
    blue: Curve = DIAGONAL
    combined: Curve = DIAGONAL
    extrapolate: bool = True  # past its end points a curve goes straight on, else it is level

    def evaluate(self, x: Numbers) -> Numbers:
        """Red, green and blue for each of `x`. The combined curve comes first."""
        x = evaluate(self.combined, x, self.extrapolate)
        channels = (self.red, self.green, self.blue)
        return np.stack([evaluate(curve, x, self.extrapolate) for curve in channels], axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves(Param):
    """Curves for red, green, blue and all three. Its value is a `CurveSet`."""

    is_single: bool = False  # only the combined curve counts


def evaluate(curve: Curve, x: Numbers, extrapolate: bool) -> Numbers:
    """The curve's y at each of `x`."""
    points = np.array([point[:2] for point in curve], dtype=float)
    left, right = _handles(curve, points)
    spans = zip(points, right, left[1:], points[1:], strict=False)
    path = np.concatenate([_bezier(*span) for span in spans])
    y = np.interp(x, np.maximum.accumulate(path[:, 0]), path[:, 1])
    if extrapolate:
        y += _slope(left[0]) * np.minimum(x - points[0, 0], 0)
        y += _slope(right[-1]) * np.maximum(x - points[-1, 0], 0)
    return y


def _handles(curve: Curve, points: Numbers) -> tuple[Numbers, Numbers]:
    """The offsets from each point to its left Bézier handle, and to its right one."""
    chords = np.diff(points, axis=0)
    before, after = np.vstack([chords[:1], chords]), np.vstack([chords, chords[-1:]])
    tangents = _unit(_unit(before) + _unit(after)) * _AUTO_HANDLE
    left, right = -tangents * _length(before), tangents * _length(after)
    for i, point in enumerate(curve):
        if point.handle == "vector":
            left[i], right[i] = -before[i] / 3, after[i] / 3
        elif point.handle == "auto_clamped" and 0 < i < len(curve) - 1:
            passes_through = before[i, 1] * after[i, 1] > 0
            for handle, rise in ((left[i], before[i, 1]), (right[i], after[i, 1])):
                handle[1] = np.clip(handle[1], -abs(rise), abs(rise)) if passes_through else 0.0
    if len(curve) > 2:
        # An automatic handle at either end aims at the nearest handle of its neighbor.
        ends = ((0, 1, right, left, max), (-1, -2, left, right, min))
        for end, neighbor, inward, outward, not_backward in ends:
            aim = points[neighbor] + outward[neighbor] - points[end]
            aim[0] = not_backward(aim[0], 0)
            if curve[end].handle == "auto" and aim.any():
                inward[end] = _unit(aim) * _length(inward[end])
                outward[end] = -inward[end]
    return left, right


def _bezier(start: Numbers, out_of: Numbers, into: Numbers, end: Numbers) -> Numbers:
    """Points along one span. Handles that would cross are shortened, so that x never turns back."""
    reach = abs(out_of[0]) + abs(into[0])
    share = min(1.0, (end[0] - start[0]) / reach) if reach else 1.0
    t, s = _STEPS, 1 - _STEPS
    near, far = start + share * out_of, end + share * into
    return s**3 * start + 3 * s * t * (s * near + t * far) + t**3 * end


def _slope(handle: Numbers) -> float:
    """A handle's slope; 0 for a vertical one, where Blender's curve jumps by thousands."""
    return float(handle[1] / handle[0]) if abs(handle[0]) > 1e-9 else 0.0


def _length(vectors: Numbers) -> Numbers:
    return np.linalg.norm(vectors, axis=-1, keepdims=True)


def _unit(vectors: Numbers) -> Numbers:
    return vectors / np.maximum(_length(vectors), 1e-12)
