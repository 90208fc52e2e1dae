"""The quick suite for the `bpy` wheels. One has no OpenImageIO, so Blender reads the files."""

import json
import re
import signal
import subprocess
import sys
from itertools import islice
from pathlib import Path

import bpy
import gpu
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stack.test_migration import (  # noqa: F401
    test_a_blend_of_each_format_opens_whole,
    test_a_look_asset_of_format_1_has_the_former_defaults,
    test_an_opened_blend_of_format_1_keeps_its_values_through_a_save,
    test_linked_scenes_keep_the_former_defaults_when_reopened_or_reloaded,
)

from bl_ext.user_default.postfx import api, cli
from bl_ext.user_default.postfx.cli import doctor, self_check
from bl_ext.user_default.postfx.cli.diagnostics import cases, known_answers
from bl_ext.user_default.postfx.host import bundled, compat
from bl_ext.user_default.postfx.viewport import zero_copy
from support import scenes
from support.pictures import effect, preset, to_srgb

CARD = np.array([0.4, 0.2, 0.05])
HALVED_BY_DEPTH = "vec3 effect(vec3 color, float depth) { return color * 2.5 / min(depth, 10.0); }"


@pytest.fixture
def shot(scene):
    scenes.card(scenes.stage(scene, (32, 24)), "Card", 0, 0.8, 5, 1, CARD)
    api.load_preset(scene, preset(effect("glsl", text=HALVED_BY_DEPTH)))
    return scene


def card_and_world(path):
    image = bpy.data.images.load(str(path))
    pixels = np.reshape(image.pixels, (24, 32, 4))
    return pixels[[17, 3], 16, :3]


def expected():
    return np.array([CARD / 2, [0.05 / 4] * 3])


@pytest.mark.parametrize("group", cases.groups())
def test_every_effect_gives_its_stored_values(group):
    stored = json.loads(self_check.STORED.read_text())[group]
    faults = {
        name: self_check.fault_in(x, stored[name]) for name, x in cases.cases_of(group).items()
    }
    assert {name: fault for name, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("name", known_answers.CHECKS)
def test_the_doctors_other_checks_pass(name):
    known_answers.CHECKS[name]()


def test_the_backend_is_the_builds_default():
    assert gpu.platform.backend_type_get() == ("VULKAN" if bpy.app.version >= (5, 3) else "OPENGL")


def test_the_diagnostics_name_the_build():
    lines = dict(line.split(": ", 1) for line in islice(doctor.report(), 7))
    assert lines["Blender"].endswith("as a Python module)")
    assert re.search(r", (no OpenImageIO|OpenImageIO \d[\d.]+)$", lines["Python"])


def test_the_viewports_textures_pass_their_self_test():
    assert zero_copy.self_test() == zero_copy.depth_obstacle() == ""


def test_a_still_and_the_render_result(shot, tmp_path):
    shot.render.filepath = str(tmp_path / "é still.png")
    bpy.ops.render.render(write_still=True)
    assert_allclose(card_and_world(shot.render.filepath), to_srgb(expected()), atol=0.01)
    scenes.set_format(shot, "OPEN_EXR")
    bpy.data.images["Render Result"].save_render(str(tmp_path / "result.exr"))
    assert_allclose(card_and_world(tmp_path / "result.exr"), expected(), rtol=0.02)


def test_a_displayed_colour_is_saved_as_it_is(shot, tmp_path):
    shot.view_settings.exposure = -1
    yellow = "#pragma space display\nvec3 effect() { return vec3(1, 1, 0); }"
    api.load_preset(shot, preset(effect("glsl", text=yellow)))
    shot.render.filepath = str(tmp_path / "still.png")
    bpy.ops.render.render(write_still=True)
    bpy.data.images["Render Result"].save_render(str(tmp_path / "result.png"))
    for name in ("still.png", "result.png"):
        assert_allclose(card_and_world(tmp_path / name), [(1, 1, 0)] * 2, atol=0.005)


def test_a_video_is_rendered_and_then_graded(shot, tmp_path):
    scenes.set_format(shot, "FFMPEG")
    shot.render.ffmpeg.format, shot.render.ffmpeg.codec = "MPEG4", "H264"
    shot.render.filepath = str(tmp_path / "film.mp4")
    bpy.ops.render.render(animation=True)
    assert bpy.data.movieclips.load(shot.render.filepath).frame_duration == 3
    assert_allclose(card_and_world(shot.render.filepath), to_srgb(expected()), atol=0.04)
    look = scenes.write_preset(tmp_path, preset(effect("exposure", stops=1)))
    graded = tmp_path / "graded.mp4"
    status = cli.main(["apply", shot.render.filepath, f"--preset={look}", f"--output={graded}"])
    assert status == 0
    assert bpy.data.movieclips.load(str(graded)).frame_duration == 3
    assert_allclose(card_and_world(graded), to_srgb(2 * expected()), atol=0.06)


def test_multilayer_output_works_or_is_refused_by_name(shot, tmp_path):
    scenes.set_format(shot, "OPEN_EXR_MULTILAYER")
    shot.render.filepath = str(tmp_path / "layers.exr")
    assert bundled.has_open_image_io() == (bpy.app.version >= (4, 4))
    if bundled.has_open_image_io():
        bpy.ops.render.render(write_still=True)
        red = scenes.channels(shot.render.filepath)["ViewLayer.Combined.R"]
        assert_allclose(red[[17, 3], 16], expected()[:, 0], rtol=0.02)
    else:
        with pytest.raises(RuntimeError, match="Multilayer EXR output needs Python's OpenImageIO"):
            bpy.ops.render.render(write_still=True)
        assert scenes.names(tmp_path) == []


def test_effects_follow_the_compositor_and_leave_it_as_it_was(shot, tmp_path):
    assert compat.compositor_trees(shot) == []
    tree, source, result = scenes.compositor(shot)
    brighter = tree.nodes.new("CompositorNodeExposure")
    brighter.inputs["Exposure"].default_value = 1
    tree.links.new(source.outputs["Image"], brighter.inputs["Image"])
    tree.links.new(brighter.outputs[0], result)
    if bpy.app.version >= (5, 3):
        shot.render.compositor_device = "CPU"
        assert len(shot.compositor_effects) == 1
        shot.compositor_effects.new("Empty, and now the active one")
    shot.render.filepath = str(tmp_path / "still.png")
    bpy.ops.render.render(write_still=True)
    assert_allclose(card_and_world(shot.render.filepath), to_srgb(2 * expected()), atol=0.01)
    assert compat.compositor_trees(shot) == [tree]


def test_ctrl_c_stops_an_animation_and_is_raised_in_the_script(shot, tmp_path):
    shot.render.filepath, shot.frame_end = f"{tmp_path}/", 9
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` has it ignored
    bpy.app.handlers.render_write.append(lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        assert bpy.ops.render.render(animation=True)
    assert scenes.names(tmp_path) == ["0001.png"]


def test_a_script_that_has_rendered_shuts_blender_down_and_keeps_its_status(shot, tmp_path):
    """Blender deletes its temporary folder as it shuts down. A wheel that does not, crashes."""
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    script = "import bpy; print('Folder:', bpy.app.tempdir); raise SystemExit(7)"
    render = ("-y", tmp_path / "shot.blend", "-o", f"{tmp_path}/", "-f", 1)
    printed = scenes.blender(*render, "--python-expr", script, status=7).stdout
    (folder,) = re.findall(r"^Folder: (.+)$", printed, re.M)
    assert_allclose(card_and_world(tmp_path / "0001.png"), to_srgb(expected()), atol=0.01)
    assert not Path(folder).exists()


FAILING_SCRIPT = """
import bpy, os, sys
for switch in ("enable", "disable", "enable"):
    getattr(bpy.ops.preferences, f"addon_{switch}")(module="bl_ext.user_default.postfx")
bpy.ops.extensions.package_install_files(filepath=os.environ["POSTFX_ZIP"], repo="user_default")
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
print("Folder:", bpy.app.tempdir, flush=True)
bpy.ops.render.render()
"""


def test_blender_shuts_down_after_a_new_install_and_an_uncaught_failure(shot, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    command = [sys.executable, "-c", FAILING_SCRIPT, tmp_path / "shot.blend"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert re.search(r"RenderError: PostFX: .* not trusted", done.stderr)
    (folder,) = re.findall(r"^Folder: (.+)$", done.stdout, re.M)
    assert not Path(folder).exists()


@pytest.mark.parametrize("name", ["look.asset", "look.tres"])
def test_a_games_file_goes_out_and_comes_back(tmp_path, name):
    """Unity's needs the bundled YAML library."""
    look = preset(effect("exposure", stops=1), effect("tone_map", method="linear"))
    api.write_preset(tmp_path / name, look)
    assert api.read_preset(tmp_path / name)["effects"][0]["params"] == {"stops": 1}
