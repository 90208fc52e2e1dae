"""A shot goes on following the show's look, wherever its .blend or its scene goes."""

import json
import shutil

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.library import relative_paths
from bl_ext.user_default.postfx.stack import presets
from bl_ext.user_default.postfx.stack.snapshot import read_layer
from support.pictures import effect, preset

CUBE = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n"


@pytest.fixture
def show(scene, tmp_path):
    folder = tmp_path / "show"
    (folder / "shots").mkdir(parents=True)
    api.write_preset(folder / "show.json", preset(effect("exposure", stops=1)))
    (folder / "look.cube").write_text(CUBE)
    scene.name = "Shot"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    api.add_effect(scene, "look").params.file = "//show.json"
    api.add_effect(scene, "lut").params.file = "//look.cube"
    bpy.ops.wm.save_mainfile()
    return folder


def paths(name="Shot"):
    return sorted(item.params.file for item in bpy.data.scenes[name].postfx.effects)


def test_save_as_uses_a_copied_file_but_not_another_of_the_same_name(show):
    (show / "shots" / "look.cube").write_text(CUBE.replace("1 1 1", "0 1 0"))
    shutil.copy(show / "show.json", show / "shots")
    bpy.ops.wm.save_as_mainfile(filepath=str(show / "shots" / "other.blend"))
    assert paths() == ["//../look.cube", "//show.json"]


@pytest.mark.parametrize("is_linked", [pytest.param(False, marks=pytest.mark.since_4_3), True])
def test_a_scene_from_another_folder_keeps_its_paths_valid(show, is_linked):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(show / "shots" / "edit.blend"))
    own = bpy.context.scene.name
    bring = bpy.ops.wm.link if is_linked else bpy.ops.wm.append
    bring(directory=f"{show}/shot.blend/Scene/", filename="Shot")
    with bpy.context.temp_override(scene=bpy.data.scenes["Shot"]):
        bpy.ops.postfx.copy_to_scenes()
    assert paths(own) == ["//../look.cube", "//../show.json"]


def test_paths_stay_relative_through_the_clipboard(show):
    (item, _) = bpy.context.scene.postfx.effects
    (parsed, _) = presets.parse(api.dump_preset(bpy.context.scene)).layers
    assert not parsed.values.file.path.startswith("//")
    assert relative_paths.like(read_layer(item), parsed).values.file.path == item.params.file


def test_a_shot_that_was_saved_on_windows_follows_its_files_on_any_system(show):
    bpy.ops.wm.save_as_mainfile(filepath=str(show / "shots" / "shot.blend"))
    for item in bpy.context.scene.postfx.effects:
        item.params.file = item.params.file.replace("../", "..\\")
    assert paths() == ["//..\\look.cube", "//..\\show.json"]
    bpy.ops.wm.save_mainfile()
    api.write_preset(show / "show.json", preset(effect("exposure", stops=2)))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    look, lut = map(read_layer, bpy.context.scene.postfx.effects)
    assert look.values.file.stack.layers[0].values.stops == 2
    assert lut.values.file.content == CUBE.encode()
    bpy.ops.wm.save_as_mainfile(filepath=str(show / "other.blend"))
    assert paths() == ["//look.cube", "//show.json"]


def test_a_preset_that_was_written_on_windows_finds_its_files_on_any_system(show):
    (show / "shots" / "own.json").write_text(
        json.dumps(preset(effect("lut", file="..\\look.cube")))
    )
    api.load_preset(bpy.context.scene, api.read_preset(show / "shots" / "own.json"))
    assert read_layer(bpy.context.scene.postfx.effects[0]).values.file.content == CUBE.encode()
