"""A playblast's depth, masks and motion, against what the scene is built to give."""

import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.pipeline.graph.params import Selection
from bl_ext.user_default.postfx.render.playblast import saved_view
from bl_ext.user_default.postfx.render.playblast_capture import PlayblastCapture
from support import scenes, shapes
from support.pictures import effect, preset
from support.scenes import EEVEE, card

RED = (1, 0, 0)


@pytest.fixture
def capture(scene):
    scenes.stage(scene, (192, 128), EEVEE)
    space, region = saved_view()
    space.shading.light = "FLAT"
    made = PlayblastCapture(scene, space, region, None)
    yield made
    made.free()


def test_depth_and_masks_are_where_eevee_drew(scene, capture):
    saved_view()[0].shading.type = "RENDERED"
    scene.render.preview_pixel_size = "2"  # as on a high-DPI screen
    shapes.hair(scene, -1.3, 0.6, 4, RED)
    shapes.points(scene, 0, 0.6, 4, RED)
    shapes.cut_out(scene, "Leaf", -1.3, -0.6, 4, RED)
    shapes.cut_out(scene, "Lace", 0, -0.6, 4, RED, by="nodes")
    chosen = [x.name for x in scene.objects if x.type != "CAMERA"]
    shapes.displaced(scene, 1.3, -0.6, 4, RED)
    card(scene, "Wall", -6, 0, 9, 6, (0, 0, 1))
    masked = effect("fog") | {"mask": {"type": "objects", "objects": chosen}}
    api.load_preset(scene, preset(masked))
    view = capture.draw().raw.views[""]
    (mask,) = (values for key, values in view.inputs.items() if isinstance(key, Selection))
    red, is_near = view.color[..., 0], np.abs(view.inputs[Input.DEPTH] - 4) < 0.2
    assert (red > 0.8).sum() > 5000
    assert is_near[red > 0.8].mean() > 0.99 and is_near[red < 0.2].mean() < 0.002
    assert np.abs(mask - red)[:, :128].sum() < 0.12 * red[:, :128].sum()


def test_velocity_follows_objects_armatures_hair_and_the_camera(scene, capture):
    shapes.bending_arm(scene, -1, 0, 4, RED)
    strands = shapes.hair(scene, 1, 0, 4, RED)
    card(scene, "Post", -1, 0.25, 2, 0.03, RED).location.x = -0.5
    for frame in range(5):
        strands.location.y = 0.25 * (frame - 2)
        strands.keyframe_insert("location", frame=frame)
    api.add_effect(scene, "motion_blur")
    scene.frame_set(2)
    view = capture.draw().raw.views[""]
    velocity, depth = view.inputs[Input.VELOCITY][..., :2], view.inputs[Input.DEPTH]
    pixels_a_unit = 192 / 4
    for row in (44, 64, 84):  # the card is two triangles, over which the push grows upward
        push = 0.5 * ((row + 0.5 - 64) / pixels_a_unit + 0.5)
        assert velocity[row, 36] == pytest.approx([push * pixels_a_unit, 0], abs=0.1)
    assert depth[88, 48] == pytest.approx(2) and np.abs(velocity[87, 48]).max() < 0.01
    on_hair = velocity[:, 96:][depth[:, 96:] < 5]
    assert len(on_hair) > 500 and np.abs(on_hair - (0, 0.25 * pixels_a_unit)).max() < 0.1

    scene.frame_set(3)
    scene.camera.location.x = 0.125
    view = capture.draw().raw.views[""]
    on_hair = view.inputs[Input.VELOCITY][:, 96:, :2][view.inputs[Input.DEPTH][:, 96:] < 5]
    assert np.abs(on_hair - (-6, 12)).max() < 0.1


@pytest.mark.parametrize("mover", ["Parent", "Camera"])
def test_a_jump_between_constant_keys_is_no_motion(scene, capture, mover):
    card(scene, "Card", 0, 0, 0, 1, RED).parent = card(scene, "Parent", 0, 0, 4, 0.1, RED)
    scenes.jump(scene.objects[mover], frame=3)
    api.add_effect(scene, "motion_blur")
    scene.frame_set(3)
    view = capture.draw().raw.views[""]
    assert view.camera.previous in (None, view.camera.projection @ view.camera.view)
    assert Input.VELOCITY not in view.inputs


@pytest.mark.parametrize("engine", ["BLENDER_WORKBENCH", "CYCLES"])
def test_a_wireframe_view_is_drawn_solid(scene, capture, engine):
    card(scene, "Card", 0, 0, 4, 1, RED)
    scene.render.engine, shading = engine, saved_view()[0].shading
    pictures = []
    for shading.type in ("SOLID", "WIREFRAME"):
        pictures.append(capture.draw().raw.views[""].color)
    assert shading.type == "WIREFRAME" and pictures[0][64, 96, 0] > 0.9
    np.testing.assert_allclose(pictures[1][64, 96], pictures[0][64, 96], atol=0.01)
