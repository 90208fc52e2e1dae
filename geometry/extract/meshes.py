"""Reads a mesh's triangles, split by the opacity of their materials."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ...host.arrays import array_of
from .material_alpha import OPAQUE, Opacity
from .panes import split_off_panes
from .shapes import Mesh, Shape, attribute, transformed


def read_mesh(
    shown: Any,
    opacities: tuple[Opacity, ...],
    hides_faces: bool,
    proportions: tuple[float, ...],
    with_normals: bool,
) -> list[Shape]:
    """One shape for each distinct opacity, with panes apart from other glass.

    `opacities` has one for each slot, or one for all. `proportions` is the object's scale.
    """
    by_corner = with_normals or any(x.image or x.glass for x in opacities)
    with _mesh_of(shown) as data:
        meshes = _parts(data, opacities, hides_faces, by_corner)
    return [part for mesh in meshes for part in split_off_panes(mesh, proportions)]


@contextmanager
def _mesh_of(shown: Any) -> Iterator[Any]:
    if shown.mode == "SCULPT" and not _is_evaluated_after_strokes(shown.original):
        yield shown.original.data
    elif not shown.data.is_editmode and shown.mode != "EDIT":
        yield shown.data
    else:
        try:  # in edit mode the evaluated mesh is only a wrapper
            yield shown.to_mesh()
        finally:
            shown.to_mesh_clear()


def is_unreadable(shown: Any) -> bool:
    """Whether it is being sculpted with Dyntopo or Multires, whose mesh Python can't read."""
    if shown.mode != "SCULPT":
        return False
    has_levels = any(x.type == "MULTIRES" and x.show_viewport for x in shown.modifiers)
    return bool(has_levels or shown.original.use_dynamic_topology_sculpting)


def _is_evaluated_after_strokes(original: Any) -> bool:
    return bool(original.data.shape_keys) or any(x.show_viewport for x in original.modifiers)


def _parts(
    data: Any, opacities: tuple[Opacity, ...], hides_faces: bool, by_corner: bool
) -> list[Mesh]:
    """With `by_corner` each face has vertices of its own, as normals and UVs need."""
    if not data.loops:
        return []
    corners = attribute(data, ".corner_vert", len(data.loops), 0)
    positions, normals = array_of(data.attributes["position"].data, "vector", width=3), None
    # Read as signed, these take a hundred times as long.
    triangles = array_of(data.loop_triangles, "loops", np.uint32, 3).view(np.int32)
    if by_corner:
        positions, normals = positions[corners], array_of(data.corner_normals, "vector", width=3)
    else:
        triangles = corners.take(triangles)
    kinds = list(dict.fromkeys(opacities or (OPAQUE,)))
    parts = [triangles]
    if len(kinds) > 1 or hides_faces:
        slots = attribute(data, "material_index", len(data.polygons), 0)
        kind_of_slot = np.array([kinds.index(opacity) for opacity in opacities or kinds])
        kind_of_face = kind_of_slot.take(slots, mode="clip")
        if hides_faces:
            kind_of_face[array_of(data.polygons, "hide", np.bool_)] = -1
        faces = array_of(data.loop_triangle_polygons, "value", np.int32)
        parts = [triangles[kind_of_face[faces] == index] for index in range(len(kinds))]
    shapes = []
    for opacity, part in zip(kinds, parts, strict=True):
        uvs = _uvs(data, opacity) if opacity.image else None
        if len(part) and not (opacity.is_constant and opacity.bias <= 0):
            is_lost = bool(opacity.image) and uvs is None
            kept = replace(opacity, bias=1.0, image="", is_known=False) if is_lost else opacity
            shapes.append(Mesh(positions, normals, part, kept, uvs))
    return shapes


def _uvs(data: Any, opacity: Opacity) -> np.ndarray | None:
    rendered = next((layer for layer in data.uv_layers if layer.active_render), None)
    layer = data.uv_layers.get(opacity.uv_map) or rendered or data.uv_layers.active
    if layer is None:
        return None
    uvs = array_of(layer.uv, "vector", width=2)
    if opacity.mapping is None:
        return uvs
    return transformed(np.pad(uvs, ((0, 0), (0, 1))), opacity.mapping)[:, :2].copy()
