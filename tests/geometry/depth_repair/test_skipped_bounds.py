"""The screen bounds of skipped objects, outside which the geometry pass is trusted."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from bl_ext.user_default.postfx.geometry.depth_repair import skipped_bounds
from bl_ext.user_default.postfx.scene.camera import scene_camera

RECT = (-20, 10, 1920, 1080)


def extent(scene, drawn=()):
    corners = skipped_bounds.corners_of(bpy.context.evaluated_depsgraph_get(), frozenset(drawn))
    return skipped_bounds.screen_bounds(corners, scene_camera(scene, RECT[2:], scene.camera), RECT)


@pytest.fixture
def cube():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    return bpy.data.objects["Cube"]


def test_the_bounds_hold_an_object_as_its_modifiers_leave_it(cube):
    scene = bpy.context.scene
    cube.location, cube.rotation_euler, cube.scale = (1, -1, 0), (0.3, 0.5, 1), (0.3, 0.5, 0.2)
    cube.modifiers.new("Array", "ARRAY")
    found = extent(scene)
    points = cube.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    seen = [world_to_camera_view(scene, scene.camera, cube.matrix_world @ x.co)[:2] for x in points]
    pixels = np.array(seen) * RECT[2:] + RECT[:2]
    assert found == pytest.approx([*pixels.min(axis=0) - 16, *pixels.max(axis=0) + 16], abs=0.1)
    assert extent(scene, ["Cube"]) == skipped_bounds.NOWHERE


def test_a_box_is_cut_off_behind_the_eye(cube):
    scene, (x, y, width, height) = bpy.context.scene, RECT
    scene.camera.location, scene.camera.rotation_euler = (0, 0, 2), (np.pi / 2, 0, 0)
    cube.scale = (30, 30, 0.5)  # a ground
    left, bottom, right, top = extent(scene)
    far_edge = world_to_camera_view(scene, scene.camera, Vector((0, 30, 0.5))).y
    assert left < x and bottom < y and right > x + width
    assert top == pytest.approx(y + far_edge * height + 16, abs=0.1)
    cube.scale.z = 30
    assert extent(scene)[3] > y + height
    cube.location.y = -31
    assert extent(scene) == skipped_bounds.NOWHERE


def test_more_than_200_skipped_objects_may_be_anywhere(cube):
    scene = bpy.context.scene
    for _ in range(199):
        scene.collection.objects.link(cube.copy())
    assert extent(scene) != skipped_bounds.ANYWHERE
    scene.collection.objects.link(cube.copy())
    assert extent(scene) == skipped_bounds.ANYWHERE


@pytest.mark.parametrize("case", ["instances", "displaced", "sculpted", "hair"])
def test_an_object_that_no_box_can_bound_may_be_anywhere(cube, case):
    if case == "instances":
        bpy.ops.mesh.primitive_cube_add()
        bpy.context.object.parent, cube.instance_type = cube, "VERTS"
    elif case == "displaced":
        cube.active_material.displacement_method = "DISPLACEMENT"
    elif case == "sculpted":
        bpy.ops.object.mode_set(mode="SCULPT")
    else:
        cube.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    assert extent(bpy.context.scene) == skipped_bounds.ANYWHERE
