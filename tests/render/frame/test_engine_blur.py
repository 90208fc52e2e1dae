"""Effects that read depth, on frames with the engine's own depth of field and motion blur."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support import scenes
from support.glass import glass
from support.pictures import effect, preset

HAZE = (0.3, 0.3, 0.3)
FOG = effect("fog", color=HAZE, use_height=False, start=4, distance=1)


def shot(scene, blur):
    """A near card, which the fog leaves alone, before a wall that it hides."""
    scenes.stage(scene, (64, 48))
    scene.cycles.samples, scene.cycles.use_adaptive_sampling = 128, False
    scene.cycles.filter_width = 1.5
    scenes.set_format(scene, "OPEN_EXR", color_depth="32")
    card = scenes.card(scene, "Card", 0, 0, 3, 0.4, (0.8, 0.1, 0))
    wall = scenes.card(scene, "Wall", 0, 0, 30, 30, (0, 0.2, 1))
    if blur == "lens":
        lens = scene.camera.data.dof
        lens.use_dof, lens.focus_distance, lens.aperture_fstop = True, 30, 0.15
    elif blur == "shutter":
        scene.render.use_motion_blur = True
        for frame, card.location.x in ((0, -0.5), (2, 0.5)):
            card.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    return wall


def picture(scene, folder, *effects):
    api.load_preset(scene, preset(*effects, reference_height=0))
    scene.render.filepath = f"{folder}/frame.exr"
    bpy.ops.render.render(write_still=True)
    return scenes.read(folder / "frame.exr")[..., :3]


@pytest.mark.parametrize("blur", ["none", "lens", "shutter"])
def test_fog_on_a_wall_equals_a_wall_of_its_color(scene, tmp_path, blur):
    wall = shot(scene, blur)
    fogged = picture(scene, tmp_path, FOG)
    wall.data.materials[0] = scenes.glowing(HAZE)
    assert np.abs(fogged - picture(scene, tmp_path)).max() < 0.02


@pytest.mark.parametrize("blur", ["lens", "shutter"])
def test_lines_do_not_change_with_the_seed(scene, tmp_path, blur):
    shot(scene, blur)
    lines = []
    for scene.cycles.seed in (1, 2):
        lines.append(picture(scene, tmp_path, effect("outline", width=2, lines_only=1)))
    assert lines[0].min() < 0.8
    assert (np.abs(lines[0] - lines[1]) > 0.06).mean() < 0.01


@pytest.mark.parametrize("is_blurred", [False, True])
def test_a_veil_gets_even_fog_and_no_lines_inside(scene, tmp_path, is_blurred):
    wall = shot(scene, "none")
    wall.location.z, scene.cycles.samples, scene.render.use_motion_blur = -5, 16, is_blurred
    veil = glass(1, **{"Transmission Weight": 0, "Base Color": (0, 0, 0, 1), "Alpha": 0.6})
    wall.data.materials[0] = scenes.glowing((0, 0, 0))
    scene.objects["Card"].data.materials[0] = veil
    inside = np.s_[17:31, 25:39]
    fog = effect("fog", color=(1, 1, 1), use_height=False, start=0, distance=3)
    assert picture(scene, tmp_path, fog)[inside] == pytest.approx(0.5, abs=0.02)
    lines = picture(scene, tmp_path, effect("outline", width=1, lines_only=1))
    assert lines.min() < 0.6 and lines[inside].min() > 0.98


@pytest.mark.parametrize(("blur", "reach"), [("none", 1), ("lens", 10)])
def test_fog_has_smooth_edges_with_an_artists_mist_that_ends_too_near(scene, tmp_path, blur, reach):
    wall, mist = shot(scene, blur), scene.world.mist_settings
    scene.objects["Card"].rotation_euler.z = 0.3
    scene.view_layers[0].use_pass_mist = scene.render.use_motion_blur = True
    mist.start, mist.depth = 0, reach
    fogged = picture(scene, tmp_path, FOG)
    wall.data.materials[0] = scenes.glowing(HAZE)
    assert np.abs(fogged - picture(scene, tmp_path)).max() < 0.08


@pytest.mark.parametrize("has_mist", [False, True])
def test_the_artists_passes_and_mist_are_as_without_effects(scene, tmp_path, has_mist):
    shot(scene, "lens")
    scenes.set_format(scene, "OPEN_EXR_MULTILAYER")
    scene.view_layers[0].use_pass_mist, mist = has_mist, scene.world.mist_settings
    mist.start, mist.depth, mist.falloff = 2, 40, "LINEAR"
    files = []
    for effects in ([], [FOG]):
        api.load_preset(scene, preset(*effects))
        scene.render.filepath = f"{tmp_path}/{len(effects)}.exr"
        bpy.ops.render.render(write_still=True)
        files.append(scenes.channels(scene.render.filepath))
    assert files[0].keys() == files[1].keys()
    for name in (x for x in files[0] if "Combined" not in x):
        assert np.array_equal(files[0][name], files[1][name])
    assert (mist.start, mist.depth, mist.falloff) == (2, 40, "LINEAR")
    assert scene.view_layers[0].use_pass_mist == has_mist
