"""Choosing a look, sharing the list, unpacking it: no value or keyframe is lost on the way."""

import json

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.frames.frame_state import read_shot, scene_depsgraph
from bl_ext.user_default.postfx.library import asset_drop, sharing
from bl_ext.user_default.postfx.stack import presets
from support import scenes
from support.pictures import effect, flat, preset
from support.samples import DATA


def value_at(scene, frame, kind, name):
    scene.frame_set(frame)
    layers = read_shot(scene, scene_depsgraph(scene)).stack.flattened
    return next(layer.values[name] for layer in layers if layer.effect.type == kind)


def types(scene):
    return [item.type for item in scene.postfx.effects]


def key(holder, name, *values):
    for frame, value in enumerate(values, 1):
        setattr(holder, name, value)
        holder.keyframe_insert(name, frame=frame)


@pytest.mark.parametrize("kind", ["file", "asset"])
def test_sharing_and_unpacking_keep_keyframes_and_a_cameras_values(scene, tmp_path, kind):
    api.load_preset(scene, preset(effect("exposure"), effect("vignette"), reference_height=720))
    key(scene.postfx.effects[0].params, "stops", 1, 2)
    held = api.override(scene.camera, scene.postfx.effects[1], intensity=0.1)
    key(held.params, "intensity", 0.25, 0.75)

    def seen():
        settings = (("exposure", "stops"), ("vignette", "intensity"))
        return [value_at(scene, frame, *each) for each in settings for frame in (1, 2)]

    if kind == "file":
        bpy.ops.postfx.share_look(filepath=str(tmp_path / "show.json"))
    else:
        bpy.ops.postfx.save_look(name="Show", place="asset")
        assert np.ptp(bpy.data.objects["Show"].preview.image_pixels_float[:4096]) > 0.1
        assert bpy.data.objects["Show"].asset_data
    assert (types(scene), seen()) == (["look"], [1, 2, 0.25, 0.75])
    bpy.ops.postfx.unpack_look(index=0)
    assert (types(scene), seen()) == (["exposure", "vignette"], [1, 2, 0.25, 0.75])
    assert len(scene.camera.postfx.overridden) == 1


def test_a_masked_look_unpacks_to_a_local_copy(scene, tmp_path):
    path = scenes.write_preset(tmp_path, preset(effect("exposure", stops=1)))
    api.load_preset(scene, preset(effect("look", file=str(path)) | {"mix": 0.5}))
    bpy.ops.postfx.unpack_look(index=0)
    scenes.write_preset(tmp_path, preset(effect("exposure", stops=5)))
    bpy.ops.wm.open_mainfile(filepath=str(scenes.save(tmp_path)))
    found = api.apply(flat(2, 2, (1, 1, 1, 1)), api.dump_preset(bpy.context.scene))
    assert found[0, 0, 0] == pytest.approx(1.5)


@pytest.mark.parametrize("kind", ["file", "asset"])
def test_apply_to_look_gives_a_shots_overrides_to_every_shot(scene, tmp_path, kind):
    show = preset(effect("exposure", stops=1), effect("vignette"))
    path = scenes.write_preset(tmp_path, show)
    source = {"file": str(path)} if kind == "file" else {"asset": api.publish_look("S", show).name}
    other = bpy.data.scenes.new("Other")
    for each in (scene, other):
        api.load_preset(each, preset(effect("look", **source)))
    bpy.ops.postfx.override_in_look(index=0, key="Vignette.intensity")
    bpy.ops.postfx.revert_in_look(index=0, key="Vignette.intensity")
    api.override(scene, scene.postfx.effects[0], **{"Exposure.stops": 3})
    assert value_at(other, 1, "exposure", "stops") == 1
    bpy.ops.postfx.apply_to_look(index=0)
    assert value_at(other, 1, "exposure", "stops") == 3
    assert api.dump_preset(scene)["effects"][0]["params"]["overrides"] == {}
    if kind == "file":
        show["effects"][0]["params"]["stops"] = 3
        assert json.loads(path.read_text()) == show


def test_a_shared_file_names_its_lut_relatively_and_is_never_saved_over_by_its_user(
    scene, tmp_path
):
    (tmp_path / "grade.cube").write_bytes((DATA / "lut.cube").read_bytes())
    api.load_preset(scene, preset(effect("lut", file=str(tmp_path / "grade.cube"))))
    path = tmp_path / "show.json"
    bpy.ops.postfx.share_look(filepath=str(path))
    text = path.read_text()
    assert json.loads(text)["effects"][0]["params"]["file"] == "grade.cube"
    for save in (bpy.ops.postfx.share_look, bpy.ops.postfx.save_preset):
        with pytest.raises(RuntimeError, match="would include itself"):
            save(filepath=str(path))
    assert path.read_text() == text


@pytest.mark.parametrize("is_shared", [False, True])
def test_replacing_the_list_keeps_overrides_or_says_which_wait(scene, is_shared):
    api.load_preset(scene, preset(effect("bloom"), effect("pixelate")))
    api.override(scene.camera, scene.postfx.effects[0], intensity=0.75)
    api.override(scene.camera, scene.postfx.effects[1], size=32)
    bpy.ops.postfx.load_preset(filepath=str(sharing.BUNDLED / "dream.json"), is_shared=is_shared)
    assert value_at(scene, 1, "bloom", "intensity") == 0.75

    notes = sharing.import_stack(scene, presets.parse(preset(effect("pixelate"))), replaces=True)
    assert notes == ["These overrides have no effect to act on now: Bloom of Camera"]
    assert value_at(scene, 1, "pixelate", "size") == 32


def test_a_bundled_look_is_never_written_to(scene):
    bpy.ops.postfx.use_look(name="dream", is_shared=True)
    assert not scene.postfx.effects[0].params.file
    scene.postfx.effects[0].params.file = str(sharing.BUNDLED / "dream.json")
    assert "comes with PostFX" in sharing.why_not_writable(scene.postfx.effects[0])


def test_adding_a_look_keeps_the_list_around_it(scene, tmp_path):
    own = (effect("depth_of_field"), effect("film_grain"))
    api.load_preset(scene, preset(*own, reference_height=1080))
    look = preset(effect("gaussian_blur", radius=10), effect("exposure"), reference_height=540)
    bpy.ops.postfx.load_preset(filepath=str(scenes.write_preset(tmp_path, look)), mode="add")
    assert types(scene) == ["depth_of_field", "gaussian_blur", "exposure", "film_grain"]
    assert scene.postfx.effects[1].params.radius == 20


def test_replacing_an_edits_list_leaves_its_look_strips(scene):
    api.add_effect(scene, "pixelate")
    bpy.ops.postfx.add_look_strip(name="dream")
    bpy.ops.postfx.load_preset(filepath=str(sharing.BUNDLED / "noir.json"), is_shared=True)
    expected = [("Dream", True), ("Noir", False)]
    assert [(x.name, x.on_strips) for x in scene.postfx.effects] == expected


def test_a_chosen_look_follows_the_scenes_exposure(scene):
    bpy.ops.postfx.use_look(name="pause_menu", mode="replace", is_shared=False)
    look = api.dump_preset(scene)
    brighter = api.apply(flat(8, 8, (0.2, 0.2, 0.2, 1)), look)
    scene.view_settings.exposure = 1
    np.testing.assert_allclose(api.apply(flat(8, 8, (0.1, 0.1, 0.1, 1)), look), brighter, atol=1e-4)


def test_an_appended_asset_leaves_the_scene_for_the_list_once(scene, tmp_path):
    library = str(tmp_path / "library.blend")
    asset = api.publish_look("Show", preset(effect("exposure", stops=1)))
    bpy.data.libraries.write(library, {asset})
    bpy.data.objects.remove(asset)
    for _ in range(2):
        bpy.ops.wm.append(directory=f"{library}/Object/", filename="Show")
        asset_drop.poll()
    assert (types(scene), value_at(scene, 1, "exposure", "stops")) == (["look"], 1)
    assert [x.name for x in bpy.data.objects if x.postfx.is_look] == ["Show"]
    assert "Show" not in scene.objects
