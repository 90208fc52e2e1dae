"""Finds the planes in which panes bend a camera's rays, and a view of what is behind each."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from mathutils import Matrix, Vector

from ...pipeline.graph.frame import Camera
from ..extract.material_glass import Refraction
from ..extract.shapes import Instances, Mesh

_MOST = 8  # each plane draws the scene once more
_PARALLEL = 0.9999


@dataclass(frozen=True)
class PanePlane:
    """The points p of view space with `normal` · p = `distance`, give or take `tolerance`."""

    normal: tuple[float, ...]  # away from the camera
    distance: float
    tolerance: float
    ior: float  # behind the plane, over that before it
    is_sphere: bool

    def squash(self, camera: Camera) -> float:
        """How many times nearer to the plane things look: tan(incidence) / tan(refraction).

        That varies over the frame. This is for the ray that meets the plane most squarely.
        """
        ray, projection = Vector((0, 0, -1)), camera.projection
        for axis in () if camera.lens.ortho_width else (0, 1):
            zoom, shift = projection[axis][axis], projection[axis][2]
            wanted = self.normal[axis] / max(-self.normal[2], 1e-6)
            ray[axis] = min(max(wanted, (shift - 1) / zoom), (shift + 1) / zoom)
        incidence = min(max(ray.angle(self.normal), 0.01), 1.5)
        refraction = math.asin(min(math.sin(incidence) / self.ior, 0.999))
        refraction += self.is_sphere * (refraction - incidence)
        return 1 / min(max(math.tan(refraction) / math.tan(incidence), 0.1), 10)

    def view_behind(self, camera: Camera) -> Camera:
        """A camera that sees only what is behind the plane, squashed toward it."""
        plane = np.array((*self.normal, -self.distance))
        squashed = np.eye(4) - (1 - 1 / self.squash(camera)) * np.outer((*self.normal, 0), plane)
        # The plane becomes the near clipping plane (Lengyel 2005). `scale` sets the far one.
        projection = np.array(camera.projection)
        scale = abs(projection[2, 2]) / 2 if camera.lens.ortho_width else 0.25
        projection[2] = scale * plane - projection[3]
        view = Matrix(squashed.tolist()) @ camera.view
        return replace(camera, view=view, projection=Matrix(projection.tolist()))


def planes_in_view(panes: list[Instances], camera: Camera) -> list[PanePlane]:
    """The planes of the bending panes that look largest. The windows of one wall share a plane."""
    rows = np.concatenate([_in_view_space(group, camera) for group in panes])
    rows = rows[np.argsort(-rows[:, 0], kind="stable")]
    planes: list[PanePlane] = []
    while len(rows) and len(planes) < _MOST:
        centers, normals, tolerances, glass = rows[:, 1:4], rows[:, 4:7], rows[:, 7], rows[:, 8:]
        distance = normals[0] @ centers[0]
        is_same = (normals @ normals[0] > _PARALLEL) & (glass == glass[0]).all(axis=1)
        misses = np.abs(centers @ normals[0] - distance)
        is_same &= misses <= tolerances
        tolerance = (misses + tolerances)[is_same].max()
        ior, is_sphere = float(glass[0, 0]), bool(glass[0, 1])
        planes.append(PanePlane(tuple(normals[0]), float(distance), tolerance, ior, is_sphere))
        is_same[0] = True
        rows = rows[~is_same]
    return planes


def _in_view_space(group: Instances, camera: Camera) -> np.ndarray:
    """For each pane in view: its apparent size, center, normal, tolerance, IOR and `is_sphere`."""
    assert isinstance(group.shape, Mesh)
    local, glass = group.shape.bending, group.shape.opacity.glass
    assert local and glass
    matrices = np.array(camera.view) @ np.array(group.matrices)
    linear = matrices[:, :3, :3].transpose(0, 2, 1)
    centers = (local.centers @ linear + matrices[:, None, :3, 3]).reshape(-1, 3)
    normals = (local.normals @ np.linalg.pinv(matrices[:, :3, :3])).reshape(-1, 3)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    radii = np.linalg.norm(local.half_sizes @ np.abs(linear), axis=-1).ravel()
    thicknesses = np.linalg.norm(local.half_thicknesses @ linear, axis=-1).ravel()

    is_orthographic = bool(camera.lens.ortho_width)
    is_back = (-normals[:, 2] if is_orthographic else (normals * centers).sum(axis=1)) > 0
    normals[~is_back] *= -1
    # Cycles takes a ray that meets a back face to be leaving the glass.
    iors = np.where(is_back & (glass.refraction is Refraction.TRACED), 1 / glass.ior, glass.ior)
    is_sphere = np.full(len(iors), glass.refraction is Refraction.SPHERE)
    away = np.linalg.norm(centers, axis=1)
    sizes = radii if is_orthographic else radii / np.maximum(away, 1e-9)
    tolerances = thicknesses + 1e-3 * (away + radii)

    x, y, _, w = np.array(camera.projection)
    sides = np.array((w + x, w - x, w + y, w - y))
    inward = (centers @ sides[:, :3].T + sides[:, 3]) / np.linalg.norm(sides[:, :3], axis=1)
    rows = np.column_stack((sizes, centers, normals, tolerances, iors, is_sphere))
    return rows[inward.min(axis=1) > -radii]
