"""The bloom of a file that Blender 3.4 saved. tests/eevee/write_old_file.py writes it."""

import gzip
import shutil
import sys

import addon_utils
import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.files.blend import zstd
from bl_ext.user_default.postfx.library import old_bloom
from support import scenes
from support.pictures import flat
from support.samples import DATA

OLD = DATA / "blender-3.4.blend"
NIGHT = {"threshold": 1.5, "knee": 0.25, "radius": 5, "color": [1, 0.5, 0.25]}
NIGHT |= {"intensity": 0.125, "clamp": 8}


def unpacked():
    with OLD.open("rb") as file, zstd.reader(file) as stream:
        return b"".join(iter(lambda: stream.read(2**20), b""))


FORMS = {
    "zstandard": OLD.read_bytes,
    "no seek table": lambda: OLD.read_bytes().rpartition(b"\x5e\x2a\x4d\x18")[0],
    "gzip": lambda: gzip.compress(unpacked(), 1),
    "plain": unpacked,
}


@pytest.fixture
def opened(scene, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(OLD, tmp_path / "old.blend")))
    return bpy.data.scenes


def offers():
    return sorted(scene.name for scene in old_bloom.scenes_on_offer())


def set_frame(frame):
    """In every scene. Only a window's scene gets its animated values."""
    for scene in bpy.data.scenes:
        bpy.context.window_manager.windows[0].scene = scene
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.context.evaluated_depsgraph_get()
            scene.frame_set(frame)


def assert_is_night(preset):
    (entry,) = preset["effects"]
    assert (entry["type"], entry["params"]) == ("eevee_bloom", NIGHT)
    assert preset["reference_height"] == 720


@pytest.mark.parametrize("form", FORMS)
def test_it_is_read_however_the_file_is_compressed(form, scene, tmp_path):
    path, lines = tmp_path / "夜.blend", []
    path.write_bytes(FORMS[form]())
    assert_is_night(api.read_preset(path, report=lines.append))
    assert lines == ['Note: this is the bloom of the scene "Night 夜"']
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert offers() == ["Keyed", "Night 夜", "Strip", "Twin"]


def test_the_offer_outlasts_a_save_and_a_new_name_and_ends_when_taken(opened):
    bpy.context.scene.name = "Renamed"
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert not bpy.context.scene.postfx.effects
    bpy.ops.postfx.restore_bloom()
    assert_is_night(api.dump_preset(bpy.context.scene))
    assert offers() == ["Keyed", "Strip", "Twin"]
    with pytest.raises(RuntimeError, match="no bloom to restore"):
        bpy.ops.postfx.restore_bloom()
    assert_is_night(api.read_preset(f"{bpy.data.filepath}1"))


def test_keyframes_strips_and_drivers_follow(opened):
    api.add_effect(opened["Twin"], "fog")
    set_frame(2)  # Blender now turns off the curves that lead nowhere
    bpy.ops.postfx.restore_bloom(all_scenes=True)
    assert offers() == [] and not opened["Day"].postfx.effects
    for frame, values in {2: (False, 0, 1, 0), 11: (True, 0.5, 0.5, 1)}.items():
        set_frame(frame)
        keyed, twin, strip = (opened[x].postfx.effects[-1] for x in ("Keyed", "Twin", "Strip"))
        for item in (keyed, twin):
            own = item.params
            assert (item.enabled, own.intensity, own.color[1], strip.params.knee) == values
        assert keyed.params.threshold == pytest.approx(frame / 4)


def test_other_effects_keep_their_sizes(opened):
    scene = bpy.context.scene
    api.add_effect(scene, "vignette")
    assert old_bloom.restore(scene) == 720 and scene.postfx.reference_height == 1080
    assert [item.type for item in scene.postfx.effects] == ["eevee_bloom", "vignette"]


def test_a_dismissed_offer_is_not_made_again(opened):
    bpy.ops.postfx.dismiss_bloom()
    old_bloom.after_load()
    assert offers() == ["Keyed", "Strip", "Twin"] and not bpy.context.scene.postfx.effects


def test_it_is_kept_if_postfx_is_enabled_after_the_file_was_opened(scene, tmp_path):
    addon_utils.disable(api.__package__)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(OLD, tmp_path / "old.blend")))
    finally:
        addon_utils.enable(api.__package__)
    bpy.ops.wm.save_mainfile()
    assert len(offers()) == 4


def test_a_new_file_is_not_read_as_it_loads(scene, tmp_path, monkeypatch):
    path = scenes.save(tmp_path)
    monkeypatch.delitem(sys.modules, "blender_asset_tracer.blendfile", raising=False)
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert "blender_asset_tracer.blendfile" not in sys.modules
    with pytest.raises(api.PostFXError, match=r"only files saved by|no scene in it"):
        api.read_preset(path)


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_is_named(form, tmp_path):
    whole, path = FORMS[form](), tmp_path / "old.blend"
    for part in (b"", whole[:6], whole[:40], whole[: len(whole) // 2], whole[:40] + b"\xff" * 999):
        path.write_bytes(part)
        with pytest.raises(api.PostFXError, match=r"old\.blend: .*(damaged|not a \.blend)"):
            api.read_preset(path)


def test_a_preset_is_never_written_over_a_blend(tmp_path):
    path = shutil.copy(OLD, tmp_path / "old.blend")
    with pytest.raises(api.PostFXError, match="not written"):
        api.write_preset(path, api.read_preset(path))
    assert path.read_bytes() == OLD.read_bytes()


def test_the_command_line_takes_an_old_file_for_a_preset(tmp_path):
    picture, source, result = flat(32, 24, (4, 4, 4, 1)), tmp_path / "a.exr", tmp_path / "b.exr"
    scenes.write(source, picture, "float")
    scenes.blender("--command", "postfx", "apply", source, "--preset", OLD, "--output", result)
    wanted = api.apply(picture, api.read_preset(OLD))
    assert wanted[0, 0, 0] > 5
    np.testing.assert_allclose(scenes.read(result), wanted, rtol=2e-3)
