"""F12, Ctrl+F12 and cancel, pressed in a real window."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.render.current import current
from bl_ext.user_default.postfx.render.result import IMAGE_NAME, shown
from support import scenes, window
from support.pictures import to_srgb
from support.scenes import EEVEE, names, read
from support.window import press, until


def stage(scene, folder, engine="CYCLES", frames=3):
    scenes.with_moving_card(scenes.stage(scene, (160, 120), engine), frames=frames)
    scene.render.filepath = f"{folder}/"
    bpy.context.preferences.view.render_display_type = "AREA"
    item = api.add_effect(scene, "exposure")
    item.params.stops = 2
    return item


def rendering(**modifiers):
    started = []
    bpy.app.handlers.render_init.append(lambda *_: started.append(True))
    yield from press("F12", **modifiers)
    yield from until(lambda: started)
    yield from finished()


def finished():
    yield from until(lambda: not bpy.app.is_job_running("RENDER") and not current.job)
    yield 0.5


def editor():
    return window.area("IMAGE_EDITOR")


def shows_background(light):
    def is_shown():
        region = next(x for x in editor().regions if x.type == "WINDOW")
        found = window.shown(region)[region.height // 2 + 40, region.width // 2, 0]
        return abs(found - 255 * to_srgb(light)) < 2

    yield from until(is_shown, seconds=30)


@pytest.mark.parametrize("engine", ["CYCLES", EEVEE])
def test_f12_shows_the_finished_frame_and_save_as_saves_it(scene, tmp_path, engine):
    stage(scene, tmp_path / "out", engine)
    scene.view_settings.exposure = 1
    yield from rendering()
    assert editor().spaces.active.image.name == IMAGE_NAME
    yield from shows_background(0.4)
    assert names(tmp_path / "out") == [] and scene.render.filepath == f"{tmp_path}/out/"
    with bpy.context.temp_override(area=editor()):
        bpy.ops.image.save_as(filepath=str(tmp_path / "saved.png"))
    assert read(tmp_path / "saved.png")[0, 0, 0] == pytest.approx(to_srgb(0.4), abs=1 / 255)


def test_changing_the_stack_grades_the_shown_frame_again(scene, tmp_path):
    stage(scene, tmp_path).enabled = False
    yield from rendering()
    assert editor().spaces.active.image.type == "RENDER_RESULT"
    renders = []
    bpy.app.handlers.render_init.append(lambda *_: renders.append(True))
    for stops in (2, 3):
        scene.postfx.effects[0].enabled, scene.postfx.effects[0].params.stops = True, stops
        yield from shows_background(0.05 * 2**stops)
    scene.postfx.effects[0].mask.type = "foreground"  # depth, which this render did not have
    yield from shows_background(0.05)
    assert not renders and not shown.error

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "shot.blend")) as (saved, _):
        assert IMAGE_NAME not in saved.images
    assert editor().spaces.active.image.name == IMAGE_NAME


def test_ctrl_f12_writes_frames_with_their_own_values(scene, tmp_path):
    item = stage(scene, tmp_path)
    item.params.driver_add("stops").driver.expression = "frame"
    yield from rendering(ctrl=True)
    found = [read(tmp_path / name)[0, 0, 0] for name in names(tmp_path)]
    assert found == pytest.approx(to_srgb([0.1, 0.2, 0.4]), abs=1 / 255)


def test_ctrl_f12_writes_a_video(scene, tmp_path):
    stage(scene, tmp_path)
    scenes.set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MKV", "FFV1"
    yield from rendering(ctrl=True)
    assert names(tmp_path) == ["0001-0003.mkv"] and bpy.data.scenes.keys() == ["Scene"]
    frames = scenes.video_frames(tmp_path / "0001-0003.mkv")
    assert frames[:, 0, 0, 0] == pytest.approx([to_srgb(0.2)] * 3, abs=2 / 255)


def test_a_cancel_leaves_whole_frames_and_the_scene_as_it_was(scene, tmp_path):
    stage(scene, tmp_path, frames=200)
    api.add_effect(scene, "fog").mix = 0.001
    scene.render.use_placeholder = True
    yield from press("F12", ctrl=True)
    yield from until(lambda: len(names(tmp_path)) >= 3)
    # Blender cancels only for a real Esc, so find the progress bar's button, which does the same.
    for x in range(1000, 300, -14):
        if bpy.app.is_job_running("RENDER"):
            yield from press("LEFTMOUSE", x=x, y=12)
    yield from finished()
    assert 2 <= len(names(tmp_path)) < 200
    for name in names(tmp_path):
        assert read(tmp_path / name)[0, 0, 0] == pytest.approx(to_srgb(0.2), abs=2 / 255)
    assert scene.render.filepath == f"{tmp_path}/" and not scene.view_layers[0].use_pass_z


def test_a_stack_that_cannot_run_stops_the_render_and_says_why(scene, tmp_path):
    stage(scene, tmp_path, frames=200).type = "from_another_add_on"
    yield from rendering(ctrl=True)
    assert "from_another_add_on" in shown.error and names(tmp_path) == []
    assert (scene.render.filepath, scene.render.resolution_y) == (f"{tmp_path}/", 120)
    yield from press("ESC")


def test_the_panels_button_gives_a_file(scene, tmp_path):
    stage(scene, tmp_path)
    with window.in_viewport():
        bpy.ops.postfx.render("INVOKE_DEFAULT")
    yield from until(lambda: names(tmp_path) == ["0001.png"])
    yield from finished()
    assert read(tmp_path / "0001.png")[0, 0, 0] == pytest.approx(to_srgb(0.2), abs=1 / 255)


@pytest.mark.parametrize("shading", ["SOLID", "RENDERED"])
def test_a_playblast_has_the_effects_and_no_judging_view(scene, tmp_path, shading):
    window.smooth_edges()
    stage(scene, tmp_path, EEVEE).params.stops = 1
    view = window.space()
    view.shading.light, view.region_3d.view_perspective = "FLAT", "CAMERA"
    view.shading.type, view.shading.postfx.view = shading, "false_color"
    with window.in_viewport():
        bpy.ops.postfx.playblast("INVOKE_DEFAULT", animation=True)
    areas = window.window().screen.areas
    yield from until(lambda: any(x.type == "IMAGE_EDITOR" for x in areas), seconds=90)
    assert names(tmp_path) == ["0001.png", "0002.png", "0003.png"]
    picture = read(tmp_path / "0002.png")[..., :3]
    np.testing.assert_allclose(picture[60, 80], to_srgb([0.8, 0.4, 0.1]), atol=0.01)
    assert (picture[60, :, 0] > 0.8).sum() == pytest.approx(1.2 / 5 * 160, abs=2)
    assert editor().spaces.active.image.name == IMAGE_NAME and view.overlay.show_overlays
