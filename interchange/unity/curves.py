"""Converts between Unity's curves, whose keys have slopes, and Blender's, which have handles.

Each way, a point is added where the two are furthest apart, until they agree.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...host.errors import PostFXError
from ...pipeline.graph.curve_param import Curve, Numbers, Point, evaluate
from .profile import number_of

MAX_KEYS = 256

_X = np.linspace(0, 1, 257)
_TOLERANCE = 0.0005
_KEY = ("time", "value", "inSlope", "outSlope")


def points_of(given: Any, what: str, loops: bool) -> list[list[Any]] | None:
    """Converts a Unity curve to a preset's points. None if it has no keys."""
    keys = _keys(given, what)
    if not len(keys):
        return None
    if loops and len(keys) > 1:
        keys = np.vstack([keys[-1] - (1, 0, 0, 0), keys, keys[0] + (1, 0, 0, 0)])
    wanted = _hermite(keys).clip(0, 1)
    for handle, most in (("auto", 24), ("vector", 128)):

        def curve(chosen: list[int], handle: str = handle) -> Curve:
            return tuple(Point(float(_X[i]), float(wanted[i]), handle) for i in chosen)

        chosen = _fit(wanted, lambda each: evaluate(curve(each), _X, False).clip(0, 1), most)
        if len(chosen) < most:
            break
    return [list(point) for point in curve(chosen)]


def is_weighted(given: Any) -> bool:
    return any(key.get("weightedMode", "0") != "0" for key in _listed(given, ""))


def texture_curve(curve: Curve, extrapolate: bool, loops: bool, at_rest: float) -> dict[str, Any]:
    """Converts a curve to Unity's `TextureCurve`. `at_rest` is its value without keys."""
    wanted = evaluate(curve, _X, extrapolate).clip(0, 1)
    slopes = np.gradient(wanted, _X, edge_order=2)
    keys = np.stack([_X, wanted, slopes, slopes], axis=-1)
    is_level = at_rest and np.abs(wanted - at_rest).max() < _TOLERANCE
    chosen = [] if is_level else _fit(wanted, lambda each: _hermite(keys[each]).clip(0, 1), 64)
    unweighted = {"tangentMode": 0, "weightedMode": 0, "inWeight": 0, "outWeight": 0}
    listed = [
        {"serializedVersion": 3, **dict(zip(_KEY, keys[i].tolist(), strict=True)), **unweighted}
        for i in chosen
    ]
    ends = {"m_PreInfinity": 2, "m_PostInfinity": 2, "m_RotationOrder": 4}
    return {
        "<length>k__BackingField": len(listed),
        "m_Loop": loops,
        "m_ZeroValue": at_rest,
        "m_Range": 1,
        "m_Curve": {"serializedVersion": 2, "m_Curve": listed, **ends},
    }


def _fit(wanted: Numbers, through: Callable[[list[int]], Numbers], most: int) -> list[int]:
    chosen = [0, len(_X) - 1]
    # Near 0 the sRGB curve magnifies an error, and near 1 the way back to scene light does.
    weight = 1 / (3 * np.sqrt(np.minimum(wanted, 1 - wanted))).clip(0.2, 1)
    while len(chosen) < most:
        error = weight * np.abs(through(chosen) - wanted)
        error[chosen] = 0
        if error.max() < _TOLERANCE:
            break
        chosen = sorted([*chosen, int(error.argmax())])
    return chosen


def _listed(given: Any, what: str) -> list[dict[str, Any]]:
    for _ in range(2):  # a spline holds an animation curve, and that the keys
        given = given.get("m_Curve", given.get("curve")) if isinstance(given, dict) else given
    if not (isinstance(given, list) and all(isinstance(key, dict) for key in given)):
        raise PostFXError(f"{what} must be a curve")
    if len(given) > MAX_KEYS:
        raise PostFXError(f"{what} has more keys than the limit of {MAX_KEYS}")
    return given


def _keys(given: Any, what: str) -> Numbers:
    rows = [
        [number_of(key.get(name, "0"), f"{what}: a key's {name}", "Slope" in name) for name in _KEY]
        for key in _listed(given, what)
    ]
    return np.array(sorted(rows))


def _hermite(keys: Numbers) -> Numbers:
    """Evaluates Unity's Hermite spline: flat outside its keys, and a step at an infinite slope."""
    if len(keys) == 1:
        return np.full_like(_X, keys[0, 1])
    span = (np.searchsorted(keys[:, 0], _X, side="right") - 1).clip(0, len(keys) - 2)
    (x0, y0, _, leaving), (x1, y1, arriving, _) = keys[span].T, keys[span + 1].T
    width = np.maximum(x1 - x0, 1e-9)
    t = ((_X - x0) / width).clip(0, 1)
    is_step = np.isinf(leaving) | np.isinf(arriving)
    leaving, arriving = (np.where(is_step, 0, slope) * width for slope in (leaving, arriving))
    rise = np.where(is_step, t >= 1, t * t * (3 - 2 * t))
    return y0 + (y1 - y0) * rise + t * (1 - t) * ((1 - t) * leaving - t * arriving)
