"""A shader that arrives in a .blend runs only where Blender would run its scripts."""

import subprocess

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.counters import counters
from bl_ext.user_default.postfx.stack import editing, live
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
    live.poll()
    for is_final in (True, False):
        with pytest.raises(api.PostFXError, match="not trusted; pass -y"):
            snapshot(scene, is_final)
    assert counters.compiled == compiled
    assert bpy.app.autoexec_fail, "Blender offers to trust the file"
    assert len(bpy.data.scenes) == 1


def test_reloading_it_trusted_runs_it_with_no_other_file(saved):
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


def test_everyday_edits_do_not_make_it_trusted(saved):
    scene = opened(saved, trusted=False)
    for copy in (lambda: editing.duplicate(scene, 0), lambda: api.dump_preset(scene)):
        with pytest.raises(api.PostFXError, match="not trusted"):
            copy()
    scene.postfx.effects[0].params.file = saved + ".missing"
    with pytest.raises(api.PostFXError, match="not trusted"):
        snapshot(scene, is_final=False)


def test_an_appended_scene_follows_the_rule_too(saved):
    opened(saved, trusted=False)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    with bpy.data.libraries.load(saved) as (available, loaded):
        loaded.scenes = available.scenes
    with pytest.raises(api.PostFXError, match="not trusted"):
        snapshot(loaded.scenes[0])


CHECK = """
import bpy
from bl_ext.user_default.postfx.stack.snapshot import snapshot
preferences = bpy.context.preferences
{}
snapshot(bpy.context.scene)
"""
AUTO_RUN = "preferences.filepaths.use_scripts_auto_execute = True\n"
EXCLUDE = "preferences.autoexec_paths.new().path = FOLDER\n"
OPEN = "bpy.ops.wm.open_mainfile(filepath=FILE)"


@pytest.mark.parametrize("saved", ["text"], indirect=True)
@pytest.mark.parametrize(
    ("flags", "script", "runs"),
    [
        ([], "", False),
        (["-y"], "", True),
        ([], AUTO_RUN + OPEN, True),
        (["-Y"], "", False),
        ([], AUTO_RUN + EXCLUDE + OPEN, False),
    ],
    ids=["default", "-y", "auto run", "-Y", "excluded"],
)
def test_blenders_flags_and_preferences_decide(saved, tmp_path, flags, script, runs):
    script = script.replace("FOLDER", repr(str(tmp_path))).replace("FILE", repr(saved))
    command = [bpy.app.binary_path, "-b", saved, *flags, "--python-exit-code", "1"]
    result = subprocess.run(
        [*command, "--python-expr", CHECK.format(script)], capture_output=True, text=True
    )
    assert (result.returncode, "pass -y" in result.stderr) == (int(not runs), not runs), (
        result.stderr
    )
