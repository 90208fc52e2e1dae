"""Wide working spaces, and wide and HDR displays. Blender's own saved picture is the reference."""

from contextlib import closing
from dataclasses import replace

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api, cli
from bl_ext.user_default.postfx.frames.finish import Destination, FinishedFrame, finish
from bl_ext.user_default.postfx.frames.output import image_writer, lut_export
from bl_ext.user_default.postfx.frames.processor import FrameProcessor
from bl_ext.user_default.postfx.frames.raw import RawFrame, RawView
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera
from bl_ext.user_default.postfx.scene.displays import from_rec_709
from bl_ext.user_default.postfx.scene.view_transform import ViewSettings
from bl_ext.user_default.postfx.stack import presets
from support import scenes
from support.pictures import LUMA, effect, noise, preset, run

IS_WIDE = hasattr(bpy.data, "colorspace")  # Blender 4 has only Rec. 709, and no HDR display
DISPLAYS = ["sRGB", "Display P3", "Rec.1886", *["Rec.2100-PQ", "Rec.2100-HLG"] * IS_WIDE]


@pytest.fixture
def wide(scene):
    if IS_WIDE:
        bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=False)
    return bpy.context.scene


@pytest.fixture
def identity(tmp_path):
    path = tmp_path / "identity.cube"
    path.write_text(
        "LUT_3D_SIZE 2\n" + "".join(f"{i & 1} {i >> 1 & 1} {i >> 2}\n" for i in range(8))
    )
    return str(path)


def light(peak=3.0):
    """Of Rec. 709's colors, in the working space."""
    pixels = noise(16, 16)
    pixels[..., :3] = (peak * pixels[..., :3] ** 3) @ from_rec_709().T
    return pixels


def saved(pixels, colors):
    return 255 * image_writer.display_values(FinishedFrame({"": pixels}, colors, {}))[""].clip(0, 1)


def on(scene, display, view="Standard"):
    scene.display_settings.display_device, scene.view_settings.view_transform = display, view
    return ViewSettings.of(scene)


def test_an_identity_lut_changes_nothing_on_any_display(wide, identity):
    for display in DISPLAYS:
        colors, source = on(wide, display), light()
        found = saved(run(source, "lut", file=identity), colors)
        assert np.abs(found - saved(source, colors)).max() < 1, display
    colors = on(wide, "Display P3", "AgX")
    errors = np.abs(
        saved(run(source, "lut", file=identity), colors.standard) - saved(source, colors)
    )
    assert errors.mean() < 0.2 and errors.max() < 5


def test_a_lut_gets_the_values_that_the_display_is_sent(wide, tmp_path):
    (tmp_path / "half.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n")
    for display in DISPLAYS:
        colors, source = on(wide, display), light()
        found = saved(run(source, "lut", file=str(tmp_path / "half.cube")), colors)
        assert np.abs(found - saved(source, colors) / 2)[..., :3].max() < 1, display


def test_a_tone_map_and_a_cameras_lut_give_the_same_light_on_any_display(wide, identity):
    for entry in (effect("tone_map"), effect("lut", file=identity, input_space="arri_logc3")):
        results = []
        for display in DISPLAYS:
            on(wide, display)
            results.append(api.apply(light(), preset(entry)))
        np.testing.assert_allclose(results, [results[0]] * len(results), atol=1e-3)


def test_a_looks_tone_map_that_is_skipped_converts_no_color(wide, tmp_path):
    """An edit's shot that is display-referred already has the working space's primaries."""
    look = scenes.write_preset(tmp_path, preset(effect("tone_map")))
    stack = presets.parse(preset(effect("look", file=str(look))))
    source, colors = light(peak=1), on(wide, "Display P3")
    raw = RawFrame(1, {"": RawView(source, Camera.default(1), (0, 0, 16, 16))}, is_displayed=True)
    with closing(FrameProcessor()) as processor:
        picture = finish(raw, stack, processor, Destination(colors))
    np.testing.assert_array_equal(picture.views[""], source)


def test_a_luminance_mask_goes_by_the_true_luminance(wide):
    luminance = light()[..., :3] @ np.linalg.inv(from_rec_709()).T @ LUMA
    mask = {"type": "luminance", "low": 0.3, "softness": 0}
    found = api.apply(light(), preset(effect("exposure", stops=1) | {"mask": mask}))
    assert np.array_equal(found[..., 1] > light()[..., 1], luminance > 0.3)


@pytest.mark.parametrize("space", ["display", "log", "acescct"])
def test_an_exported_lut_gives_the_look_again(wide, tmp_path, space):
    colors = on(wide, "Display P3")
    grade = [effect("white_balance", temperature=8000), effect("hue_vibrance", hue=0.4)]
    grade += [effect("tone_map", method="reinhard")] * (space != "display")
    export = lut_export.plan(presets.parse(preset(*grade)), colors, space)
    lut_export.write(export, tmp_path / "look.cube", "cube", 33)
    source = light(0.4) + np.float32([0.05, 0.05, 0.05, 0])
    found = run(source, "lut", file=str(tmp_path / "look.cube"), input_space=space)
    colors = replace(colors, view_transform="Standard")
    assert (
        np.abs(saved(found, colors) - saved(api.apply(source, preset(*grade)), colors)).mean() < 0.5
    )


def test_apply_keeps_the_wide_colors_of_a_p3_picture(scene, identity, tmp_path):
    source = scenes.write(tmp_path / "in.png", noise(16, 16))
    stack = scenes.write_preset(tmp_path, preset(effect("lut", file=identity)))
    options = ["--input-space", "Display P3", "--output", str(tmp_path / "out.png")]
    assert cli.main(["apply", str(source), "--preset", str(stack), *options]) == 0
    np.testing.assert_allclose(scenes.read(tmp_path / "out.png"), scenes.read(source), atol=1e-3)


def test_a_raw_frame_keeps_its_colors_in_another_working_space(wide, tmp_path):
    scenes.card(scenes.stage(wide, (8, 8)), "Wall", 0, 0, 1, 1, (0.6, 0.2, 0.1))
    api.load_preset(wide, preset(effect("exposure")))
    expected = np.linalg.solve(from_rec_709(), (0.6, 0.2, 0.1))
    raw, graded = tmp_path / "raw.exr", tmp_path / "graded.exr"
    assert cli.main(["render", "--raw", "--frames", "1", "--output", str(raw)]) == 0
    if IS_WIDE:
        bpy.ops.wm.set_working_color_space(working_space="Linear Rec.709", convert_colors=False)
    options = ["--preset", str(scenes.write_preset(tmp_path, preset(effect("exposure"))))]
    assert cli.main(["apply", str(raw), *options, "--output", str(graded)]) == 0
    np.testing.assert_allclose(scenes.read(graded)[4, 4, :3], expected, atol=2e-3)
