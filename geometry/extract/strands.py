"""Reads hair, point clouds and Grease Pencil."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np
from mathutils import Matrix
from mathutils.geometry import tessellate_polygon

from ...host import compat
from ...host.arrays import array_of
from .shapes import Mesh, Shape, StrandProfile, Strands, attribute, transformed

_CUTS = 4  # pieces of a smooth curve between two control points
_MOST_POINTS = 1_000_000  # after cutting; denser hair is too fine for corners to show
_MOST_PARTICLE_POINTS = {False: 300_000, True: 5_000_000}  # by `is_render`; each takes a call
_POLY = 1  # a `curve_type`


def read_curves(data: Any, profile: StrandProfile, is_pointed: bool) -> list[Shape]:
    if not len(data.points):
        return []
    points = _points(data, radius=0.005)
    offsets = array_of(data.curve_offset_data, "value", np.int32)
    is_poly = (attribute(data, "curve_type", len(data.curves), 0) == _POLY).all()
    if not is_poly and len(points) * _CUTS <= _MOST_POINTS:
        points, offsets = _smoothed(points, offsets)
    if is_pointed:
        points[offsets[1:] - 1, 3] *= 1e-3
    return [_strands(points, offsets[1:] - 1, profile)]


def read_point_cloud(data: Any, profile: StrandProfile) -> list[Shape]:
    if not len(data.points):
        return []
    return [_strands(_points(data, radius=0.01), np.s_[:], profile)]


def particle_hair_points(shown: Any) -> int:
    return sum(len(numbers) * steps for _, numbers, steps in _hair_systems(shown, False))


def read_particle_hair(shown: Any, profile: StrandProfile, is_render: bool) -> list[Shape]:
    shapes: list[Shape] = []
    for system, numbers, steps in _hair_systems(shown, is_render):
        settings, at = system.settings, system.co_hair
        # Every n-th hair, n times as thick, covers as much.
        thinning = -(-len(numbers) * steps // _MOST_PARTICLE_POINTS[is_render]) or 1
        numbers = numbers[::thinning]
        places = (at(shown, particle_no=n, step=step)[:] for n in numbers for step in range(steps))
        world = np.fromiter(chain.from_iterable(places), np.float32).reshape(-1, steps, 3)
        for step in range(1, steps):  # a hair that is cut short reads as zeros from there on
            is_missing = ~world[:, step].any(axis=1)
            world[is_missing, step] = world[is_missing, step - 1]
        world = world[world.any(axis=(1, 2))]
        to_local = shown.matrix_world.inverted_safe()
        # These two settings are diameters.
        radii = np.linspace(settings.root_radius, settings.tip_radius, steps) / 2
        radii = np.tile(radii * settings.radius_scale * thinning, len(world))
        points = np.column_stack((transformed(world.reshape(-1, 3), to_local), radii))
        if len(points):
            shapes.append(_strands(points, np.s_[steps - 1 :: steps], profile))
    return shapes


def read_pencil(shown: Any) -> list[Shape]:
    strokes: list[np.ndarray] = []
    fills: list[list[np.ndarray]] = []
    inks = [slot.material and slot.material.grease_pencil for slot in shown.material_slots]
    for layer in shown.data.layers:
        frame = layer.current_frame()
        if frame and frame.drawing and not layer.hide and layer.opacity > 0:
            _read_drawing(frame.drawing, _layer_matrix(shown, layer), inks, strokes, fills)
    shapes: list[Shape] = []
    if strokes:
        ends = np.cumsum([len(stroke) for stroke in strokes]) - 1
        shapes.append(_strands(np.concatenate(strokes), ends, StrandProfile.STROKE))
    if triangles := [part for loops in fills if len(part := _filled(loops))]:
        corners = np.concatenate(triangles).astype(np.float32)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        order = np.arange(3 * len(corners), dtype=np.int32).reshape(-1, 3)
        shapes.append(Mesh(corners.reshape(-1, 3), normals.repeat(3, axis=0), order))
    return shapes


def _read_drawing(
    drawing: Any,
    matrix: Matrix,
    inks: list[Any],
    strokes: list[np.ndarray],
    fills: list[list[np.ndarray]],
) -> None:
    offsets = array_of(drawing.curve_offsets, "value", np.int32)
    if len(offsets) < 2:
        return
    points, count = _points(drawing, radius=0.01), len(offsets) - 1
    points[:, :3] = transformed(points[:, :3], matrix)
    slots, is_cyclic, fill_ids, is_hidden = (
        attribute(drawing, name, count, 0)
        for name in ("material_index", "cyclic", "fill_id", "hide_stroke")
    )
    loops: dict[int, list[np.ndarray]] = {}
    for index, curve in enumerate(np.split(points, offsets[1:-1])):
        ink = inks[min(slots[index], len(inks) - 1)] if inks else None
        if (ink and ink.hide) or not len(curve):
            continue
        has_stroke, fill = not is_hidden[index], int(fill_ids[index])
        if ink and not compat.STROKES_CHOOSE_FILL:
            has_stroke, fill = ink.show_stroke, (index + 1) * ink.show_fill
        if has_stroke and not (ink and ink.color[3] == 0):
            strokes.append(np.concatenate((curve, curve[:1])) if is_cyclic[index] else curve)
        if fill and not (ink and ink.fill_color[3] == 0):
            loops.setdefault(fill, []).append(curve[:, :3])
    fills.extend(loops.values())


def _layer_matrix(shown: Any, layer: Any) -> Matrix:
    parent = layer.parent
    if parent is None:
        return layer.matrix_local
    bone = parent.pose.bones.get(layer.parent_bone) if parent.pose else None
    world = parent.matrix_world @ bone.matrix if bone else parent.matrix_world
    to_local = shown.matrix_world.inverted_safe()
    return to_local @ world @ layer.matrix_parent_inverse @ layer.matrix_local


def _filled(loops: list[np.ndarray]) -> np.ndarray:
    triangles = tessellate_polygon([loop.tolist() for loop in loops])
    return np.concatenate(loops)[np.array(triangles, dtype=int).reshape(-1, 3)]


def _hair_systems(shown: Any, is_render: bool) -> list[tuple[Any, range, int]]:
    """Each particle system that is drawn as strands, its hairs' numbers, and points per hair."""
    found = []
    for modifier in shown.modifiers if shown.particle_systems else ():
        is_on = modifier.show_render if is_render else modifier.show_viewport
        if modifier.type != "PARTICLE_SYSTEM" or not is_on:
            continue
        system = modifier.particle_system
        settings, parents = system.settings, len(system.particles)
        if settings.type == "HAIR" and settings.render_type == "PATH":
            children = len(system.child_particles)
            first = parents if children and not settings.use_parent_particles else 0
            steps = 2 ** (settings.render_step if is_render else settings.display_step) + 1
            found.append((system, range(first, parents + children), steps))
    return found


def _points(owner: Any, radius: float) -> np.ndarray:
    places = array_of(owner.attributes["position"].data, "vector", width=3)
    return np.column_stack((places, attribute(owner, "radius", len(places), radius)))


def _strands(points: np.ndarray, ends: Any, profile: StrandProfile) -> Strands:
    points = points.astype(np.float32)
    points[:, 3] = np.maximum(points[:, 3], 1e-12)
    points[ends, 3] *= -1
    return Strands(points, profile)


def _smoothed(points: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Subdivide curves as Catmull-Rom splines. Gives the new points and offsets."""
    counts = np.diff(offsets)
    first, last = offsets[:-1].repeat(counts), (offsets[1:] - 1).repeat(counts)
    own = np.arange(len(points))
    a, b, c, d = (points[np.clip(own + step, first, last), None] for step in (-1, 0, 1, 2))
    t = (np.arange(_CUTS, dtype=np.float32) / _CUTS)[:, None]
    curve = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    is_inside = (own < last)[:, None] | (np.arange(_CUTS) == 0)
    return curve[is_inside], offsets * _CUTS - np.arange(len(offsets)) * (_CUTS - 1)
