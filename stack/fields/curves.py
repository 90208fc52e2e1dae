"""Stores curves. Only a node can own what the widget edits, so each is in a hidden node group."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import PointerProperty
from bpy.types import UILayout

from ...effects import EFFECTS
from ...host.errors import PostFXError
from ...pipeline import Space
from ...pipeline.graph.curve_param import DIAGONAL, HANDLES, Curve, Curves, CurveSet, Point
from .base import Field, check_keys, quote, refuse
from .plain import shortest_decimal

MAX_POINTS = 256
_LIMIT = 100.0  # the widget's own, on both axes
_TREE = ".PostFX Curves"  # the dot hides it from Blender's lists
_NODE = "Curves"
_CHANNELS = ("red", "green", "blue", "combined")  # in Blender's order


class CurvesField(Field):
    """Stores a `Curves` setting as a pointer to its node group."""

    kind = Curves

    def properties(self, param: Any, space: Space) -> dict[str, Any]:
        pointer = PointerProperty(
            type=bpy.types.NodeTree, name=param.title, description=param.description
        )
        return {param.name: pointer}

    def read(self, group: Any, param: Any) -> CurveSet:
        node = _node(getattr(group, param.name))
        if node is None:
            return param.default
        mapping = node.mapping
        red, green, blue, combined = map(_read_curve, mapping.curves)
        return CurveSet(red, green, blue, combined, mapping.extend == "EXTRAPOLATED")

    def write(self, group: Any, param: Any, value: CurveSet) -> None:
        if not _has_own_node(group, param):
            tree: Any = bpy.data.node_groups.new(_TREE, "ShaderNodeTree")
            tree.nodes.new("ShaderNodeRGBCurve").name = _NODE
            setattr(group, param.name, tree)
        _remove_unused()
        mapping = _node(getattr(group, param.name)).mapping
        curves = [getattr(value, channel) for channel in _CHANNELS]
        mapping.extend = "EXTRAPOLATED" if value.extrapolate else "HORIZONTAL"
        mapping.use_clip = all(0 <= n <= 1 for curve in curves for p in curve for n in p[:2])
        for stored, curve in zip(mapping.curves, curves, strict=True):
            _write_curve(stored.points, curve)
        mapping.update()

    def parse(self, param: Any, given: Any, folder: Path) -> CurveSet:
        """Read lists of points by channel, and "extrapolate". A bare list is the combined curve."""
        given = {"combined": given} if isinstance(given, list) else given
        check_keys(given, [*_CHANNELS, "extrapolate"])
        extrapolate = given.get("extrapolate", True)
        if not isinstance(extrapolate, bool):
            raise PostFXError(f'"extrapolate" must be true or false, not {quote(extrapolate)}')
        curves = {name: _parse_curve(param, given[name]) for name in _CHANNELS if name in given}
        return CurveSet(**curves, extrapolate=extrapolate)

    def dump(self, param: Any, value: CurveSet) -> dict[str, Any]:
        curves = {name: getattr(value, name) for name in _CHANNELS}
        bent = {name: list(map(_dump_point, c)) for name, c in curves.items() if c != DIAGONAL}
        return bent | ({} if value.extrapolate else {"extrapolate": False})

    def draw(self, layout: UILayout, group: Any, param: Any) -> None:
        if node := _node(getattr(group, param.name)):
            column = layout.column()
            column.use_property_split = False
            column.template_curve_mapping(
                node, "mapping", type="NONE" if param.is_single else "COLOR"
            )


def tidy(scenes: Iterable[Any]) -> None:
    """Give each effect of these scenes a node group of its own, and remove unused ones.

    A copied scene shares its original's, and Blender tells nobody when it copies or deletes one.
    """
    field = CurvesField()
    for group, param in _stored_curves(scenes):
        if not _has_own_node(group, param):
            field.write(group, param, field.read(group, param))
    _remove_unused()


def _stored_curves(scenes: Iterable[Any]) -> Iterator[tuple[Any, Curves]]:
    for scene in scenes:
        for item in () if scene.library else scene.postfx.effects:
            params = EFFECTS[item.type].params if item.type in EFFECTS else ()
            yield from ((item.params, param) for param in params if isinstance(param, Curves))


def _node(tree: Any) -> Any:
    """The curve node of the original tree. An edit does not always reach the evaluated copy."""
    return tree.original.nodes.get(_NODE) if tree else None


def _has_own_node(group: Any, param: Curves) -> bool:
    tree = getattr(group, param.name)
    return bool(_node(tree)) and not tree.library and tree.users - tree.use_fake_user <= 1


def _remove_unused() -> None:
    trees = bpy.data.node_groups
    users = np.empty(len(trees), np.int32)
    trees.foreach_get("users", users)  # polled, so no Python runs for a tree that is in use
    for tree in [trees[int(index)] for index in np.flatnonzero(users == 0)]:
        if tree.name.startswith(_TREE):
            trees.remove(tree)


def _read_curve(curve: Any) -> Curve:
    points = (Point(p.location.x, p.location.y, p.handle_type.lower()) for p in curve.points)
    return tuple(sorted(points, key=lambda point: point.x))


def _write_curve(points: Any, curve: Curve) -> None:
    while len(points) > len(curve):
        points.remove(points[1])
    while len(points) < len(curve):
        points.new(0.5, 0.5)
    for stored, point in zip(points, curve, strict=True):
        stored.location, stored.handle_type = point[:2], point.handle.upper()


def _parse_curve(param: Curves, given: Any) -> Curve:
    if not isinstance(given, list | tuple) or not 2 <= len(given) <= MAX_POINTS:
        refuse(param, f"lists of 2 to {MAX_POINTS} points", given)
    return tuple(sorted((_parse_point(param, x) for x in given), key=lambda point: point.x))


def _parse_point(param: Curves, given: Any) -> Point:
    if not isinstance(given, list | tuple) or len(given) not in (2, 3):
        refuse(param, "made of points, [x, y] or [x, y, handle]", given)
    x, y, handle = given[0], given[1], given[2] if len(given) == 3 else "auto"
    for number in (x, y):
        is_number = isinstance(number, numbers.Real) and not isinstance(number, bool)
        if not (is_number and abs(number) <= _LIMIT):
            refuse(param, f"made of numbers from {-_LIMIT:g} to {_LIMIT:g}", given)
    if handle not in HANDLES:
        refuse(param, f"made of points whose handle is one of {', '.join(HANDLES)}", given)
    return Point(float(x), float(y), handle)


def _dump_point(point: Point) -> list[Any]:
    location = [shortest_decimal(number) for number in point[:2]]
    return location if point.handle == "auto" else [*location, point.handle]
