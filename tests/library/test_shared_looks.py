"""The look effect: a list by reference, from a file or an asset."""

import json
import os

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.frames.frame_state import read_shot, scene_depsgraph
from bl_ext.user_default.postfx.library import hot_reload
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.stack import volumes
from bl_ext.user_default.postfx.stack.fields import trust
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support import scenes
from support.pictures import effect, flat, noise, preset
from support.samples import DATA

GRADE = (effect("exposure", stops=1), effect("vignette"), effect("gaussian_blur", radius=3))


@pytest.fixture
def saved(tmp_path):
    def save(*entries, name="show.json", **keys):
        path = tmp_path / name
        later = path.stat().st_mtime_ns + 10**9 if path.exists() else None
        path.write_text(json.dumps(preset(*entries, **keys)))
        if later:
            os.utime(path, ns=(later, later))
        return str(path)

    return save


def drawn(*entries, **keys):
    before = counters.drawn
    pixels = api.apply(noise(32, 24), preset(*entries, **keys))
    return pixels, counters.drawn - before


def stops(scene):
    layers = read_shot(scene, scene_depsgraph(scene)).stack.flattened
    return [x.values.stops for x in layers if x.effect.type == "exposure"]


def reopen(folder):
    bpy.ops.wm.open_mainfile(filepath=str(scenes.save(folder)))
    return bpy.context.scene


@pytest.mark.parametrize("grade", [GRADE, GRADE[:2]], ids=["blur", "per pixel"])
def test_a_look_gives_the_same_pixels_and_passes_as_its_effects_in_the_list(saved, grade):
    before, after = effect("exposure", stops=-2), effect("exposure", stops=0.5)
    off = effect("pixelate") | {"show_render": False}
    look = effect("look", file=saved(*grade, off))
    (pixels, passes), expected = drawn(before, look, after), drawn(before, *grade, after)
    assert np.array_equal(pixels, expected[0])
    assert passes == expected[1]


def test_mix_fades_the_whole_look_and_at_zero_it_needs_no_input(saved):
    look = effect("look", file=saved(effect("exposure", stops=1), effect("exposure", stops=1)))
    np.testing.assert_allclose(
        drawn(look | {"mix": 0.5})[0][..., :3], 2.5 * noise(32, 24)[..., :3], rtol=1e-5
    )
    foggy = effect("look", file=saved(effect("fog"), name="fog.json")) | {"mix": 0}
    assert np.array_equal(drawn(foggy)[0], noise(32, 24))


def test_a_looks_tone_map_follows_the_scenes_exposure_and_fades_to_the_view(scene, saved):
    scene.view_settings.exposure = 1
    look = effect("look", file=saved(effect("tone_map", method="reinhard", white=10000)))
    found = [
        api.apply(flat(2, 2, (0.25, 0.25, 0.25, 1)), preset(look | {"mix": x})) for x in (1, 0.5)
    ]
    assert [x[0, 0, 0] for x in found] == pytest.approx([1 / 3, (1 / 3 + 0.5) / 2], abs=1e-4)


def test_a_looks_glow_that_tone_maps_follows_the_scenes_exposure(scene, saved):
    look = preset(effect("look", file=saved(effect("glow", mode="soft_light", intensity=0))))
    brighter = api.apply(flat(8, 8, (0.2, 0.2, 0.2, 1)), look)
    scene.view_settings.exposure = 1
    np.testing.assert_allclose(api.apply(flat(8, 8, (0.1, 0.1, 0.1, 1)), look), brighter, atol=1e-4)


def test_a_looks_sizes_keep_their_own_reference_height(saved):
    look = effect("look", file=saved(effect("gaussian_blur", radius=3), reference_height=24))
    expected = drawn(effect("gaussian_blur", radius=3), reference_height=24)[0]
    np.testing.assert_allclose(drawn(look, reference_height=96)[0], expected, atol=1e-6)


def test_a_look_that_includes_itself_is_refused_by_name(scene, saved):
    saved(effect("look", file="show.json"), name="shot.json")
    path = saved(effect("look", file="shot.json"))
    with pytest.raises(api.PostFXError, match=r'"show\.json" includes itself'):
        api.load_preset(scene, preset(effect("look", file=path)))
    asset = api.publish_look("Show", preset(effect("look")))
    asset.postfx.effects[0].params.asset = api.add_effect(scene, "look").params.asset = asset
    with pytest.raises(api.PostFXError, match='"Show" includes itself'):
        snapshot(scene)


def test_looks_in_looks_have_limits(saved):
    path = saved(*[effect("exposure")] * 20, name="0.json")
    with pytest.raises(api.PostFXError, match="past the limit of 128"):
        drawn(effect("look", file=saved(*[effect("look", file=path)] * 20)))
    for depth in range(1, 9):
        path = saved(effect("look", file=path), name=f"{depth}.json")
    with pytest.raises(api.PostFXError, match="deeper than the limit of 8"):
        drawn(effect("look", file=path))


def test_the_file_is_used_if_it_exists_and_else_the_embedded_copy(scene, saved, tmp_path):
    (tmp_path / "grade.cube").write_bytes((DATA / "lut.cube").read_bytes())
    saved(effect("exposure", stops=1), effect("lut", file="grade.cube"), name="base.json")
    api.load_preset(scene, preset(effect("look", file=saved(effect("look", file="base.json")))))
    blend = str(scenes.save(tmp_path))
    saved(effect("exposure", stops=2), effect("lut", file="grade.cube"), name="base.json")
    bpy.ops.wm.open_mainfile(filepath=blend)
    assert stops(bpy.context.scene) == [2]

    good = (tmp_path / "show.json").read_text()
    (tmp_path / "show.json").write_text(good[:-5])
    hot_reload.poll()
    with pytest.raises(api.PostFXError, match=r"show\.json: line 1: not valid JSON"):
        snapshot(bpy.context.scene)
    scenes.save(tmp_path)
    for name in ("show.json", "base.json", "grade.cube"):
        (tmp_path / name).unlink()
    bpy.ops.wm.open_mainfile(filepath=blend)
    scene = bpy.context.scene
    assert stops(scene) == [2]
    assert snapshot(scene).flattened[1].values.file.content == (DATA / "lut.cube").read_bytes()
    api.load_preset(scene, json.loads(json.dumps(api.dump_preset(scene))))
    assert stops(scene) == [2]


def test_a_mistyped_path_is_an_error_and_not_the_last_look(scene, saved):
    item = api.add_effect(scene, "look")
    item.params.file = saved(effect("exposure", stops=1))
    item.params.file += "x"
    hot_reload.poll()
    with pytest.raises(api.PostFXError, match=r"show\.jsonx"):
        snapshot(scene)


def test_a_shot_a_volume_and_a_camera_override_single_values(scene, saved):
    saved(effect("exposure", stops=3), name="base.json")
    entries = [effect("exposure", stops=1), effect("exposure", stops=2)]
    path = saved(*entries, effect("look", file="base.json") | {"name": "Base"})
    own = {"Exposure.001.stops": 4.0, "Base.Exposure.stops": 5.0}
    api.load_preset(scene, preset(effect("look", file=path, overrides=own)))
    (item,) = scene.postfx.effects
    assert stops(scene) == [1, 4, 5]
    assert api.dump_preset(scene)["effects"][0]["params"]["overrides"] == own

    bpy.ops.postfx.add_volume(shape="box")
    volume = bpy.context.object
    volume.location, volume.postfx.weight = scene.camera.location, 0.5
    api.override(volume, item, **{"Exposure.stops": 2, "Exposure.001.stops": 6})
    api.override(scene.camera, item, **{"Base.Exposure.stops": -1})
    assert stops(scene) == [1.5, 5, -1]
    saved(effect("exposure", stops=0), effect("vignette"))
    hot_reload.poll()
    assert stops(scene) == [1]

    with pytest.raises(api.PostFXError, match=r'no "Exposure\.stop"; it has: .*Exposure\.stops'):
        drawn(effect("look", file=path, overrides={"Exposure.stop": 1}))
    with pytest.raises(api.PostFXError, match="must be a number"):
        drawn(effect("look", file=path, overrides={"Exposure.stops": "1"}))


def test_any_name_and_any_plain_setting_can_be_overridden(scene, saved):
    path = saved(effect("tone_map") | {"name": 'A "long" náme ' * 4}, effect("vignette"))
    api.load_preset(scene, preset(effect("look", file=path)))
    (item,) = scene.postfx.effects
    keys = volumes.overridable(volumes.effect_of(item))
    method = next(key for key in keys if key.endswith(".method"))
    api.override(scene, item, **{method: "agx", "Vignette.color": (1, 0, 0), "Vignette.mix": 0})
    tone, vignette, _ = snapshot(scene).flattened
    assert (tone.values.method, vignette.values.color, vignette.mix) == ("agx", (1, 0, 0), 0)


def test_a_look_follows_a_moving_lamp_that_it_names(scene, saved):
    api.load_preset(
        scene, preset(effect("look", file=saved(effect("light_shafts", source="Light"))))
    )
    scene.objects["Light"].location = (1, 2, 3)
    (layer,) = read_shot(scene, scene_depsgraph(scene)).stack.flattened
    assert layer.values.source.location == (1, 2, 3)


def test_a_shader_in_a_look_needs_a_trusted_blend(scene, saved, tmp_path):
    path = saved(effect("glsl", file=str(DATA / "glsl.glsl")))
    api.load_preset(scene, preset(effect("look", file=path)))
    assert len(snapshot(scene).flattened) == 1
    bpy.ops.wm.open_mainfile(filepath=str(scenes.save(tmp_path)), use_scripts=False)
    with pytest.raises(api.PostFXError, match=trust.UNTRUSTED[:40]):
        snapshot(bpy.context.scene)


def test_a_linked_asset_follows_its_library_and_outlives_it(scene, tmp_path):
    library = tmp_path / "library.blend"

    def publish(value):
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        show = preset(effect("exposure", stops=value), effect("curves"))
        bpy.data.libraries.write(str(library), {api.publish_look("Show", show)})
        bpy.ops.wm.read_homefile(use_factory_startup=True)

    publish(1)
    with bpy.data.libraries.load(str(library), link=True, assets_only=True) as (_, loaded):
        loaded.objects = ["Show"]
    api.load_preset(bpy.context.scene, preset(effect("look", asset="Show")))
    blend = str(scenes.save(tmp_path))
    publish(2)
    bpy.ops.wm.open_mainfile(filepath=blend)
    assert stops(bpy.context.scene) == [2]
    library.unlink()
    assert stops(reopen(tmp_path)) == [2]


@pytest.mark.parametrize("how", ["chosen", "loaded", "loaded twice", "marked"])
def test_a_deleted_asset_leaves_each_shot_its_last_look(scene, tmp_path, how):
    asset = api.publish_look("Show", preset(effect("exposure", stops=1)))
    if how == "chosen":
        api.add_effect(scene, "look").params.asset = asset
    elif how == "marked":
        api.add_effect(scene, "exposure").params.stops = 1
        bpy.ops.postfx.save_look(name="Show", place="asset")
    for _ in range({"loaded": 1, "loaded twice": 2}.get(how, 0)):
        api.load_preset(scene, preset(effect("look", asset="Show")))
    api.override(scene, scene.postfx.effects[0], **{"Exposure.mix": 0.5})
    bpy.data.objects.remove(asset)
    assert stops(scene) == [1]
    assert snapshot(reopen(tmp_path)).flattened[0].mix == 0.5


def test_the_embedded_copy_follows_nested_assets_and_goes_with_the_reference(scene):
    api.publish_look("Base", preset(effect("exposure", stops=1)))
    show = api.publish_look("Show", preset(effect("look", asset="Base")))
    api.load_preset(scene, preset(*[effect("look", asset="Show")] * 2))
    base = api.publish_look("Base", preset(effect("exposure", stops=2)))
    scene.postfx.effects[1].params.asset = None
    bpy.data.batch_remove([show, base])
    assert stops(scene) == [2]


def test_a_picture_is_tone_mapped_once(scene, saved):
    mapper, brighter = effect("tone_map", method="reinhard"), effect("exposure", stops=1)
    look = effect("look", file=saved(mapper, brighter))
    np.testing.assert_allclose(
        drawn(look, look)[0], drawn(mapper, brighter, brighter)[0], rtol=1e-6
    )
    api.load_preset(scene, preset(effect("tone_map")))
    bpy.ops.postfx.load_preset(filepath=saved(mapper), mode="add")
    assert [x.params.method for x in scene.postfx.effects if x.enabled] == ["reinhard"]


def test_a_script_that_links_a_look_saves_its_copy_and_reset_keeps_both(scene, tmp_path):
    library = tmp_path / "library.blend"
    bpy.data.libraries.write(str(library), {api.publish_look("Show", preset(GRADE[0]))})
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, loaded):
        loaded.objects = ["Show"]
    api.load_preset(bpy.context.scene, preset(effect("look", asset="Show")))
    blend = str(scenes.save(tmp_path))
    library.unlink()
    bpy.ops.wm.open_mainfile(filepath=blend)
    bpy.ops.postfx.reset(index=0)
    assert stops(bpy.context.scene) == [1] and bpy.context.scene.postfx.effects[0].params.asset


def test_saving_to_another_folder_keeps_the_link(scene, saved, tmp_path):
    saved(GRADE[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    params = api.add_effect(scene, "look").params
    params.file = "//show.json"
    (tmp_path / "v2").mkdir()
    for is_copy, path in ((True, "//show.json"), (False, "//../show.json")):
        bpy.ops.wm.save_as_mainfile(
            filepath=str(tmp_path / "v2" / f"{is_copy}.blend"), copy=is_copy
        )
        assert params.file == path
    saved(effect("exposure", stops=3))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "v2" / "True.blend"))
    assert stops(bpy.context.scene) == [3]


def test_sharing_and_unpacking_keep_the_picture_and_what_a_driver_reads(scene, tmp_path):
    scene.view_settings.exposure = 1
    api.load_preset(scene, preset(effect("exposure", stops=1.5), effect("tone_map")))
    driver = scene.camera.driver_add("location", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id_type = "SCENE"
    target.id, target.data_path = scene, scene.postfx.effects[0].params.path_from_id("stops")
    before = api.apply(noise(8, 8), api.dump_preset(scene))
    bpy.ops.postfx.share_look(filepath=str(tmp_path / "shared.json"))
    assert scene.path_resolve(target.data_path) == 1.5
    np.testing.assert_allclose(api.apply(noise(8, 8), api.dump_preset(scene)), before, rtol=1e-6)
    bpy.ops.postfx.unpack_look(index=0)
    assert target.data_path == scene.postfx.effects[0].params.path_from_id("stops")
