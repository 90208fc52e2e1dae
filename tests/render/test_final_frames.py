"""Renders inside this Blender: colour management, transparency, and leaving the scene alone."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.render.frame import temp_settings
from bl_ext.user_default.postfx.render.playblast import saved_view
from support import scenes
from support.pictures import effect, preset
from support.scenes import names, read
from support.situations import state_of


def saved_png(scene, folder, **settings):
    scenes.set_format(scene, "PNG", color_mode="RGBA", **settings)
    scene.render.filepath = str(folder / "still.png")
    bpy.ops.render.render(write_still=True)
    return read(folder / "still.png")


def constant_lut(folder, color):
    (folder / "flat.cube").write_text("LUT_3D_SIZE 2\n" + f"{color}\n" * 8)
    return effect("lut", file=str(folder / "flat.cube"))


def test_a_scene_with_no_active_effect_takes_blenders_own_path(scene, tmp_path):
    scenes.stage(scene)
    api.add_effect(scene, "bloom").show_render = False
    seen, drawn = [], counters.drawn
    bpy.app.handlers.render_pre.append(lambda *_: seen.append(scene.render.filepath))
    saved_png(scene, tmp_path)
    assert seen == [str(tmp_path / "still.png")] and counters.drawn == drawn


@pytest.mark.parametrize("dither", [0, 1])
def test_under_agx_a_lut_that_gives_yellow_saves_just_that(scene, tmp_path, dither):
    scenes.stage(scene).view_settings.view_transform = "AgX"
    scene.render.dither_intensity = dither
    api.load_preset(scene, preset(constant_lut(tmp_path, "1 1 0")))
    assert (saved_png(scene, tmp_path) == (1, 1, 0, 1)).all()


@pytest.mark.parametrize(
    ("view", "look", "exposure"), [("Standard", "None", 1), ("AgX", "AgX - Punchy", 0.5)]
)
def test_the_view_transform_happens_once_before_a_display_effect(
    scene, tmp_path, view, look, exposure
):
    scenes.stage(scene)
    for index, color in enumerate([(0.9, 0.1, 0.02), (0.1, 3, 0.3), (8, 8, 12), (0.01, 0.02, 0.2)]):
        scenes.card(scene, "Card", index - 1.5, 0, 5, 0.45, color)
    scene.view_settings.view_transform, scene.view_settings.look = view, look
    scene.view_settings.exposure = exposure
    blenders = saved_png(scene, tmp_path)
    corners = (f"{r} {g} {b}\n" for b in (0, 1) for g in (0, 1) for r in (0, 1))
    (tmp_path / "same.cube").write_text("LUT_3D_SIZE 2\n" + "".join(corners))
    api.load_preset(scene, preset(effect("lut", file=str(tmp_path / "same.cube"))))
    np.testing.assert_allclose(saved_png(scene, tmp_path), blenders, atol=1.001 / 255)


@pytest.mark.parametrize("view", ["Standard", "AgX"])
def test_a_glow_over_transparency_shows_over_black_and_never_darkens_white(scene, tmp_path, view):
    scenes.stage(scene, (160, 90)).view_settings.view_transform = view
    scenes.card(scene, "Lamp", 0, 0, 5, 0.15, (1, 1, 1), 40)
    scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
    api.load_preset(scene, preset(effect("bloom", radius=150), reference_height=1080))
    opaque = saved_png(scene, tmp_path)[..., :3]
    scene.render.film_transparent = True
    png = saved_png(scene, tmp_path)
    color, alpha = png[..., :3], png[..., 3:]
    assert opaque[45, 90, 0] > 0.2
    np.testing.assert_allclose(color * alpha, opaque, atol=0.03)
    assert (color * alpha + 1 - alpha).min() > 0.985
    assert alpha[0, 0] == 0


def test_the_scene_is_as_before(scene, tmp_path):
    scenes.with_moving_card(scenes.stage(scene))
    scene.camera.data.dof.use_dof = scene.render.use_motion_blur = scene.render.use_stamp = True
    scene.view_settings.view_transform = "AgX"
    scenes.set_format(scene, "JPEG", quality=71)
    scene.render.filepath = f"{tmp_path}/"
    grab = effect("exposure", stops=1) | {"mask": {"type": "screen_grab", "objects": ["Card"]}}
    kinds = ("depth_of_field", "motion_blur", "outline", "posterize")
    api.load_preset(scene, preset(grab, *map(effect, kinds)))
    scene.frame_set(1)
    before = state_of(scene)
    bpy.ops.render.render(animation=True)
    assert names(tmp_path) == ["0001.jpg", "0002.jpg", "0003.jpg"]
    for found, expected in zip(state_of(scene), before, strict=True):
        assert found == expected


def test_a_session_that_was_recovered_in_mid_render_gets_its_own_settings_back(scene, tmp_path):
    scene.render.filepath = "//mine/"
    changes = temp_settings.TempSettings(scene)
    changes.set("render", "", "filepath", "/somewhere/else")
    changes.set("layer", scene.view_layers[0].name, "use_pass_normal", True)
    bpy.ops.wm.open_mainfile(filepath=str(scenes.save(tmp_path)))
    assert bpy.context.scene.render.filepath == "//mine/"
    assert not bpy.context.scene.view_layers[0].use_pass_normal


def test_the_panels_button_saves_a_numbered_file(scene, tmp_path):
    scenes.stage(scene).render.filepath = f"{tmp_path}/"
    api.add_effect(scene, "exposure").params.stops = 5
    scene.frame_set(2)
    bpy.ops.postfx.render()
    assert names(tmp_path) == ["0002.png"] and read(tmp_path / "0002.png").min() == 1


@pytest.mark.parametrize("crop", [False, True])
def test_in_a_border_the_frame_is_still_the_whole_camera_frame(scene, tmp_path, crop):
    scenes.stage(scene)
    api.load_preset(scene, preset(effect("vignette"), effect("film_grain"), reference_height=48))
    whole = scenes.rendered(scene, tmp_path)
    render = scene.render
    render.use_border, render.use_crop_to_border = True, crop
    render.border_min_x, render.border_min_y = 0.5, 0.25
    part = scenes.rendered(scene, tmp_path)
    np.testing.assert_allclose(part[-36:, -32:], whole[12:, 32:], atol=1e-5)
    assert crop or not part[:12].any()


def test_the_playblast_button_saves_a_still_and_leaves_the_viewport_as_it_was(scene, tmp_path):
    scenes.stage(scene).render.filepath = f"{tmp_path}/"
    api.add_effect(scene, "exposure").params.stops = 9
    space, _ = saved_view()
    bpy.ops.postfx.playblast(write_still=True)
    assert read(tmp_path / "0001.png").min() == 1
    assert space.overlay.show_overlays and space.region_3d.view_perspective == "PERSP"
