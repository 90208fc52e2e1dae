"""The shipped limits on what the geometry pass draws, each from both sides."""

import bpy
import pytest

from bl_ext.user_default.postfx.geometry.depth_repair.budget import affordable

ALL = None


def grid(name, corners, size=2.0, height=5.0):
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=50, y_subdivisions=corners // 200, size=size, location=(0, 0, height)
    )
    bpy.context.object.name = name
    return bpy.context.object


def copies(scene, made, count):
    for _ in range(count):
        scene.collection.objects.link(made.copy())


def drawn(is_at_rest=False, has_grid=False):
    return affordable(bpy.context.evaluated_depsgraph_get(), is_at_rest, has_grid)


@pytest.fixture(autouse=True)
def empty(scene):
    bpy.data.batch_remove(list(scene.objects))


def test_in_motion_a_scene_of_100_000_corners_is_drawn_and_of_more_its_largest_objects():
    grid("Large", 60_000, size=4)
    grid("Small", 38_000)
    assert drawn() is ALL
    grid("Medium", 3000, size=3)
    assert drawn() == {"Large", "Medium"}
    assert drawn(is_at_rest=True) is ALL


def test_in_motion_250_objects_are_too_many_however_simple(scene):
    simple = grid("Simple", 200)
    simple.data = bpy.data.meshes.new("Empty")
    copies(scene, simple, 249)
    assert drawn() is ALL
    copies(scene, simple, 1)
    assert len(drawn()) == 250


def test_at_rest_a_scene_of_6_million_corners_is_drawn(scene):
    heavy = grid("Heavy", 100_000)
    copies(scene, heavy, 58)
    assert drawn(is_at_rest=True) is ALL
    copies(scene, heavy, 1)
    assert len(drawn(is_at_rest=True)) == 59


def test_under_the_grid_a_heavy_ground_is_drawn_in_motion_too():
    grid("Ground", 120_000, size=40, height=0)
    grid("Roof", 120_000)
    assert drawn() == set()
    assert drawn(has_grid=True) == {"Ground"}
