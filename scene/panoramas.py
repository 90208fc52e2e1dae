"""Converts Blender's panoramic cameras to the pipeline's `Panorama`."""

from __future__ import annotations

import math
from typing import Any

from bpy.types import Object, Scene

from ..host.compat import PANORAMIC_ENGINES
from ..pipeline.graph.panorama import Layout, Panorama


def is_panoramic(scene: Scene, camera: Object | None) -> bool:
    is_set = camera is not None and camera.type == "CAMERA" and camera.data.type == "PANO"
    return is_set and scene.render.engine in PANORAMIC_ENGINES


def is_all_around(scene: Scene) -> bool:
    """Whether the scene's camera is a 360° panorama, whose left edge joins its right."""
    camera: Any = scene.camera
    return is_panoramic(scene, camera) and panorama_of(camera.data, (1, 1)).wraps


def panorama_of(data: Any, sensor: tuple[float, float]) -> Panorama:
    """Converts a camera's data. `sensor` is the frame's width and height in millimeters."""
    layout, (x, y, width, height) = _unshifted(data, sensor)
    span = (x + data.shift_x * width, y + data.shift_y * height, width or 1e-6, height or 1e-6)
    if data.panorama_type != "FISHEYE_LENS_POLYNOMIAL":
        return Panorama(layout, span, rim=_rim(data))
    terms = tuple(-getattr(data, f"fisheye_polynomial_k{power}") for power in range(5))
    return Panorama(layout, span, terms, _rim(data))


def _unshifted(data: Any, sensor: tuple[float, float]) -> tuple[Layout, tuple[float, ...]]:
    match data.panorama_type:
        case "EQUIRECTANGULAR":
            across = (data.longitude_min, data.longitude_max)
            return Layout.SPHERE, _between(across, (data.latitude_min, data.latitude_max))
        case "CENTRAL_CYLINDRICAL":
            across = (data.central_cylindrical_range_u_min, data.central_cylindrical_range_u_max)
            low, high = data.central_cylindrical_range_v_min, data.central_cylindrical_range_v_max
            radius = max(data.central_cylindrical_radius, 1e-6)
            return Layout.CYLINDER, _between(across, (low / radius, high / radius))
        case "EQUIANGULAR_CUBEMAP_FACE":
            return Layout.CUBE_FACE, _centered(math.pi / 2, math.pi / 2)
        case "MIRRORBALL":
            return Layout.EQUISOLID, _centered(2.0, 2.0)
        case "FISHEYE_EQUISOLID":
            return Layout.EQUISOLID, _centered(*(x / (2 * data.fisheye_lens) for x in sensor))
        case "FISHEYE_EQUIDISTANT":
            return Layout.POLYNOMIAL, _centered(data.fisheye_fov, data.fisheye_fov)
    return Layout.POLYNOMIAL, _centered(*sensor)


def _rim(data: Any) -> float:
    """Returns the radius of the image circle in the layout's units, or 0 if there is none."""
    kind, angle = data.panorama_type, data.fisheye_fov / 2
    if kind == "FISHEYE_EQUISOLID":
        return math.sin(min(angle, math.pi) / 2)
    if kind.startswith("FISHEYE"):
        return float(angle)
    return 1.0 if kind == "MIRRORBALL" else 0.0


def _between(across: tuple[float, float], up: tuple[float, float]) -> tuple[float, ...]:
    return (across[0], up[0], across[1] - across[0], up[1] - up[0])


def _centered(width: float, height: float) -> tuple[float, ...]:
    return (-width / 2, -height / 2, width, height)
