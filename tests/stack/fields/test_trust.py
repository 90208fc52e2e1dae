"""A shader that arrives in a .blend runs only where Blender would run its scripts."""

import re
import subprocess

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.library import hot_reload
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.stack.edit import copy_paste
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import effect, preset
from support.shaders import add_text_shader, shown

SOURCE = "uniform float level = 1.0;\nvec3 effect() { return vec3(level); }"


@pytest.fixture(params=["text", "file"])
def saved(request, scene, tmp_path):
    """A .blend with a shader that gives 3, whose own file is gone."""
    path = tmp_path / "a.glsl"
    path.write_text(SOURCE)
    origin = {"text": SOURCE, "file": str(path)}[request.param]
    api.load_preset(scene, preset(effect("glsl", level=3, **{request.param: origin})))
    path.unlink()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    yield bpy.data.filepath
    opened(str(tmp_path / "shot.blend"), trusted=False)  # Blender's flag outlasts the file


def opened(path, trusted):
    bpy.ops.wm.open_mainfile(filepath=path, use_scripts=trusted)
    return bpy.context.scene


def test_an_untrusted_shader_is_not_compiled_and_the_error_names_the_flag(saved):
    scene = opened(saved, trusted=False)
    compiled = counters.compiled
    hot_reload.poll()
    for is_final in (True, False):
        with pytest.raises(api.PostFXError, match="not trusted; pass -y"):
            snapshot(scene, is_final)
    assert counters.compiled == compiled
    assert bpy.app.autoexec_fail, "Blender offers to trust the file"
    assert len(bpy.data.scenes) == 1


def test_reload_trusted_runs_the_shader_with_no_other_file(saved):
    with pytest.raises(api.PostFXError):
        snapshot(opened(saved, trusted=False))
    bpy.ops.wm.revert_mainfile(use_scripts=True)
    assert shown(bpy.context.scene, is_final=True) == (3, 3, 3)


def test_trusting_one_file_does_not_trust_the_next(saved):
    assert shown(opened(saved, trusted=True)) == (3, 3, 3)
    with pytest.raises(api.PostFXError, match="not trusted"):
        shown(opened(saved, trusted=False))


def test_the_users_own_shader_runs_in_an_untrusted_file_and_vouches_for_no_other(saved):
    scene = opened(saved, trusted=False)
    add_text_shader(scene, SOURCE)
    with pytest.raises(api.PostFXError, match="not trusted"):
        snapshot(scene)
    scene.postfx.effects[0].enabled = False
    assert shown(scene, is_final=True) == (1, 1, 1)


def test_everyday_edits_do_not_make_a_shader_trusted(saved):
    scene = opened(saved, trusted=False)
    for copy in (lambda: copy_paste.duplicate(scene, 0), lambda: api.dump_preset(scene)):
        with pytest.raises(api.PostFXError, match="not trusted"):
            copy()
    scene.postfx.effects[0].params.file = saved + ".missing"
    with pytest.raises(api.PostFXError, match="not trusted"):
        snapshot(scene, is_final=False)


def test_an_appended_scenes_shader_needs_trust_too(saved):
    opened(saved, trusted=False)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    with bpy.data.libraries.load(saved) as (available, loaded):
        loaded.scenes = available.scenes
    with pytest.raises(api.PostFXError, match="not trusted"):
        snapshot(loaded.scenes[0])


@pytest.mark.parametrize("saved", ["text"], indirect=True)
def test_trust_is_known_between_the_frames_of_a_render(saved, tmp_path):
    scene = opened(saved, trusted=True)
    scene.postfx.effects[0].show_render = False
    scene.render.engine, scene.render.filepath = "BLENDER_WORKBENCH", f"{tmp_path}/"
    scene.render.resolution_percentage, scene.frame_end = 1, 2
    levels = []
    bpy.app.handlers.render_post.append(
        lambda *_: levels.append(snapshot(scene, is_final=False).layers[0].values.level)
    )
    bpy.ops.render.render(animation=True)
    assert levels == [3, 3]


VERDICTS = """
import bpy
from bl_ext.user_default.postfx import api

def compare(case):
    try:
        runs_shader = bool(api.dump_preset(bpy.context.scene))
    except api.PostFXError:
        runs_shader = False
    print("VERDICT", case, bpy.app.driver_namespace.pop("ran", False), runs_shader)

compare("start")
path, preferences = bpy.data.filepath, bpy.context.preferences
preferences.filepaths.use_scripts_auto_execute = True
bpy.ops.wm.open_mainfile(filepath=path)
compare("auto_run")
preferences.autoexec_paths.new().path = bpy.path.abspath("//")
bpy.ops.wm.open_mainfile(filepath=path)
compare("excluded")
"""


@pytest.mark.parametrize("saved", ["text"], indirect=True)
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], {"start": False, "auto_run": True}),
        (["-y"], {"start": True}),
        (["-Y"], {"start": False}),
    ],
    ids=["no flag", "-y", "-Y"],
)
@pytest.mark.executable
def test_a_shader_runs_exactly_when_the_files_own_script_does(saved, flags, expected):
    script = bpy.data.texts.new("script.py")
    script.from_string("import bpy; bpy.app.driver_namespace['ran'] = True")
    script.use_module = True
    bpy.ops.wm.save_mainfile()
    command = [bpy.app.binary_path, *flags, "-b", saved, "--python-expr", VERDICTS]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    verdicts = re.findall(r"VERDICT (\w+) (\w+) (\w+)", printed)
    assert len(verdicts) == 3
    for case, runs_script, runs_shader in verdicts:
        assert runs_shader == runs_script == str(expected.get(case, runs_script)), case
