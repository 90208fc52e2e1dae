"""Converts a Blender camera to the pipeline's `Camera`."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from bpy.types import Object, Scene
from mathutils import Matrix

from ..pipeline import Lens, Size
from ..pipeline.graph.frame import Camera
from .panoramas import is_panoramic, panorama_of


def frame_size(scene: Scene) -> Size:
    render = scene.render
    percent = render.resolution_percentage
    return (
        max(1, render.resolution_x * percent // 100),
        max(1, render.resolution_y * percent // 100),
    )


def frame_rate(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def scene_camera(
    scene: Scene, size: Size, camera: Object | None = None, pixel_aspect: float = 1.0
) -> Camera:
    """Converts `camera`, or the scene's, for a whole frame of `size`. Pass evaluated data.

    `pixel_aspect` is that of an input file. Files that have none say 1, so then the scene's is
    used.
    """
    camera, render = camera or scene.camera, scene.render
    if pixel_aspect == 1:
        pixel_aspect = render.pixel_aspect_x / render.pixel_aspect_y
    aspect = size[0] * pixel_aspect / size[1]
    if camera is None or camera.type != "CAMERA":
        return replace(Camera.default(aspect), pixel_aspect=pixel_aspect)
    data = camera.data
    is_fit_to_width = data.sensor_fit == "HORIZONTAL" or (data.sensor_fit == "AUTO" and aspect >= 1)
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    width = 1.0 if is_fit_to_width else aspect  # of the frame, in lengths of the fitted side
    lens = Lens(
        focal_length=data.lens,
        sensor_width=sensor * width,
        focus_distance=_focus_distance(camera),
        ortho_width=data.ortho_scale * width if data.type == "ORTHO" else 0.0,
        **aperture_of(camera),
    )
    shift = (2 * data.shift_x / width, 2 * data.shift_y * aspect / width)
    projection = _projection(lens, aspect, shift, data.clip_start, data.clip_end)
    covered = (lens.sensor_width, lens.sensor_width / aspect)
    return Camera(
        lens,
        camera.matrix_world.normalized().inverted_safe(),
        projection,
        far=data.clip_end,
        pixel_aspect=pixel_aspect,
        panorama=panorama_of(data, covered) if is_panoramic(scene, camera) else None,
    )


def camera_data(camera: Object | None) -> Any:
    """Returns the object's camera data, or None if it is no camera."""
    return camera.data if camera and camera.type == "CAMERA" else None


def aperture_of(camera: Object | None) -> dict[str, Any]:
    """Returns the aperture's fields of a `Lens`, or none if the object is no camera."""
    if camera is None or camera.type != "CAMERA":
        return {}
    dof = camera.data.dof
    return {
        "f_stop": dof.aperture_fstop,
        "blades": dof.aperture_blades,
        "blade_rotation": dof.aperture_rotation,
        "blade_ratio": dof.aperture_ratio,
    }


def eye_camera(scene: Scene, size: Size, camera: Object | None, view: Any) -> Camera:
    """Returns the camera of one stereo or multi-view `view`."""
    if camera is None or camera.type != "CAMERA":
        return scene_camera(scene, size, camera)
    if scene.render.views_format == "MULTIVIEW":  # cameras named alike but for the view's suffix
        suffixes = (x.camera_suffix for x in scene.render.views)
        own = max((x for x in suffixes if camera.name.endswith(x)), key=len, default="")
        sibling = scene.objects.get(camera.name.removesuffix(own) + view.camera_suffix)
        return scene_camera(scene, size, sibling or camera)
    middle, stereo = scene_camera(scene, size, camera), camera.data.stereo
    pivot = {"LEFT": 0.0, "CENTER": 0.5, "RIGHT": 1.0}[stereo.pivot]
    side = (1.0 if view.name == "right" else 0.0) - pivot
    offset = side * stereo.interocular_distance
    slope = offset / stereo.convergence_distance
    to_eye, projection = Matrix.Translation((-offset, 0, 0)), middle.projection.copy()
    if stereo.convergence_mode == "TOE":
        to_eye = Matrix.Rotation(-math.atan(slope), 4, "Y") @ to_eye
    elif stereo.convergence_mode == "OFFAXIS":
        projection[0][2] -= projection[0][0] * slope
    return replace(middle, view=to_eye @ middle.view, projection=projection)


def _projection(
    lens: Lens, aspect: float, shift: tuple[float, float], near: float, far: float
) -> Matrix:
    span = max(far - near, 1e-6)
    if lens.ortho_width:
        zoom = 2 / lens.ortho_width
        return Matrix(
            [
                (zoom, 0, 0, -shift[0]),
                (0, zoom * aspect, 0, -shift[1]),
                (0, 0, -2 / span, -(far + near) / span),
                (0, 0, 0, 1),
            ]
        )
    zoom = 2 * lens.focal_length / lens.sensor_width
    return Matrix(
        [
            (zoom, 0, shift[0], 0),
            (0, zoom * aspect, shift[1], 0),
            (0, 0, -(far + near) / span, -2 * far * near / span),
            (0, 0, -1, 0),
        ]
    )


def _focus_distance(camera: Object) -> float:
    dof = camera.data.dof
    target = dof.focus_object
    if target is None:
        return float(dof.focus_distance)
    bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
    point = (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
    axis = camera.matrix_world.to_3x3().transposed()[2].normalized()
    return max(abs(axis.dot(point - camera.matrix_world.translation)), 1e-5)
