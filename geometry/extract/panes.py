"""Finds the panes in a mesh of clear glass: its connected pieces that are flat.

A pane shows a sharp, whole picture of what is behind it. A bottle or a ball does not.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from mathutils.kdtree import KDTree

from .material_glass import Refraction
from .shapes import Bending, Mesh

_PARALLEL = 0.999  # the cosine of 2.6°
_FLAT_SHARE = 0.75  # of a pane's area faces its front or its back; the rest is its rim
_THICKEST = 0.2  # the gap between the two faces of a pane, over half its diagonal


def split_off_panes(mesh: Mesh, proportions: tuple[float, ...]) -> list[Mesh]:
    """Split a mesh into what is solid, the panes that bend no ray, and the panes that do.

    `proportions` is the scale at which its shape is judged.
    """
    glass = mesh.opacity.glass
    if glass is None:
        return [mesh]
    pieces = _Pieces(mesh, np.array(proportions))
    bends = pieces.is_flat & (glass.ior != 1 and glass.refraction is not Refraction.SLAB)
    if glass.refraction is Refraction.TRACED:
        bends &= ~pieces.have_two_faces()

    def part(is_chosen: np.ndarray) -> Mesh:
        return replace(mesh, triangles=mesh.triangles[is_chosen[pieces.of_triangle]])

    parts = (
        part(~pieces.is_flat),
        replace(part(pieces.is_flat & ~bends), is_pane=True),
        replace(part(bends), is_pane=True, bending=pieces.planes(bends)),
    )
    return [x for x in parts if len(x.triangles)]


class _Pieces:
    """The connected pieces of a mesh, each measured against the plane that fits it best."""

    def __init__(self, mesh: Mesh, scale: np.ndarray) -> None:
        self._scale = scale
        self.of_triangle = piece = _connected(mesh.positions[mesh.triangles])
        corners = mesh.positions[mesh.triangles] * scale
        faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(faces, axis=1)
        total = np.maximum(self._sums(areas), 1e-30)

        scatter = self._sums(faces[:, :, None] * _unit(faces)[:, None, :])
        axes = np.linalg.eigh(scatter)[1][..., -1]
        facing = np.einsum("pi,pi->p", self._sums(faces), axes) / total  # ±1 for a single face
        self._normals = np.where(facing[:, None] < 0, -axes, axes)
        self._is_sheet = np.abs(facing) > 0.5

        # Shading normals count, since smooth shading makes a lens of a slab.
        assert mesh.normals is not None
        shading = _unit(mesh.normals[mesh.triangles] / scale)
        cosines = np.abs(np.einsum("tci,ti->tc", shading, axes[piece])).min(axis=1)
        self.is_flat = self._sums(areas * (cosines > _PARALLEL)) > _FLAT_SHARE * total

        self._centers = self._sums(areas[:, None] * corners.mean(axis=1)) / total[:, None]
        offsets = corners - self._centers[piece, None]
        self._half_sizes = self._maxima(np.abs(offsets).max(axis=1))
        heights = np.abs(np.einsum("tci,ti->tc", offsets, axes[piece]))
        self._half_thicknesses = self._maxima(heights.max(axis=1))

    def have_two_faces(self) -> np.ndarray:
        """Whether each is a slab, or a face of one whose rim has another material."""
        found = ~self._is_sheet
        sheets = np.flatnonzero(self.is_flat & self._is_sheet).tolist()
        tree = KDTree(len(sheets))
        for index in sheets:
            tree.insert(self._centers[index], index)
        tree.balance()
        gaps = _THICKEST * np.linalg.norm(self._half_sizes, axis=1)
        for index in sheets:
            near = [other for _, other, _ in tree.find_range(self._centers[index], gaps[index])]
            found[index] = (self._normals[near] @ self._normals[index] < -_PARALLEL).any()
        return found

    def planes(self, is_chosen: np.ndarray) -> Bending:
        normals, scale = self._normals[is_chosen], self._scale
        return Bending(
            self._centers[is_chosen] / scale,
            normals * scale,
            self._half_sizes[is_chosen] / scale,
            normals * self._half_thicknesses[is_chosen, None] / scale,
        )

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """Add up the triangles' values for each piece."""
        columns = values.reshape(len(values), -1).T
        sums = np.stack([np.bincount(self.of_triangle, column) for column in columns], axis=-1)
        return sums.reshape(-1, *values.shape[1:])

    def _maxima(self, values: np.ndarray) -> np.ndarray:
        maxima = np.zeros((self.of_triangle.max() + 1, *values.shape[1:]))
        np.maximum.at(maxima, self.of_triangle, values)
        return maxima


def _connected(corners: np.ndarray) -> np.ndarray:
    """Number each triangle's piece. Corners in one place are joined, as imported meshes need."""
    places = np.ascontiguousarray(corners.reshape(-1, 3) + np.float32(0))  # -0 becomes 0
    points = np.unique(places.view("V12"), return_inverse=True)[1].reshape(-1, 3)
    roots = np.arange(points.max() + 1)
    while ((found := roots[points]) != found[:, :1]).any():
        np.minimum.at(roots, found.ravel(), found.min(axis=1).repeat(3))
        while (roots != (higher := roots[roots])).any():
            roots = higher
    return np.unique(found[:, 0], return_inverse=True)[1]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
