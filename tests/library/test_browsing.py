"""Going from look to look loses no effect, value or keyframe."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.frames.output import thumbnails
from bl_ext.user_default.postfx.frames.raw import RawView
from bl_ext.user_default.postfx.library import browsing, catalog, linked_file, sharing
from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera
from bl_ext.user_default.postfx.pipeline.record.effect import Stack
from bl_ext.user_default.postfx.scene import fcurves
from bl_ext.user_default.postfx.scene.view_transform import ViewSettings
from bl_ext.user_default.postfx.stack import presets
from support.pictures import effect, flat, preset


def listed(scene):
    return [x.name if x.enabled else f"({x.name})" for x in scene.postfx.effects]


def marked(scene):
    return [look.title for look in catalog.all_looks() if browsing.is_current(scene, look)]


def test_a_look_is_one_entry_among_the_users_effects_whose_keyframes_stay(scene):
    api.load_preset(scene, preset(effect("depth_of_field"), effect("film_grain")))
    scene.postfx.effects[1].params.keyframe_insert("intensity")
    before = api.dump_preset(scene)
    for name in ("Cinematic", "VHS", "VHS"):
        bpy.ops.postfx.use_look(name=name)
        assert (listed(scene), marked(scene)) == (["Depth of Field", name, "Film Grain"], [name])
        assert fcurves.animated_paths(scene) == {"postfx.effects[2].film_grain.intensity"}
    bpy.ops.postfx.use_no_look()
    assert (api.dump_preset(scene), marked(scene)) == (before, [])
    assert fcurves.animated_paths(scene) == {"postfx.effects[1].film_grain.intensity"}


@pytest.mark.parametrize(
    "touch",
    [
        lambda scene, item: api.override(scene, item, Glow=2),
        lambda scene, item: api.override(scene.camera, item, Glow=2),
        lambda scene, item: item.params.uniforms.keyframe_insert('["Glow"]'),
        lambda scene, item: setattr(item, "mix", 0.5),
        lambda scene, item: setattr(item.mask, "type", "ellipse"),
        lambda scene, item: setattr(item, "name", "Mine"),
    ],
    ids=["control", "camera", "keyframe", "strength", "mask", "name"],
)
def test_a_look_that_was_changed_waits_in_the_list_and_comes_back(scene, touch):
    item = api.use_look(scene, "Cinematic")
    touch(scene, item)
    name, before = item.name, (item.uid, api.dump_preset(scene), fcurves.animated_paths(scene))
    for other in ("Noir", "Dream"):
        api.use_look(scene, other)
        assert listed(scene) == [other, f"({name})"]
    item = api.use_look(scene, "Cinematic")
    assert (item.uid, api.dump_preset(scene), fcurves.animated_paths(scene)) == before


def test_a_list_that_is_a_look_itself_makes_room_and_comes_back(scene):
    off = effect("vignette") | {"enabled": False}
    api.load_preset(scene, preset(effect("fog"), effect("bloom"), off, effect("tone_map")))
    before = api.dump_preset(scene)
    api.use_look(scene, "Noir")
    assert listed(scene) == ["Fog", "(Bloom)", "(Vignette)", "Noir", "(Tone Map)"]
    bpy.ops.postfx.use_no_look()
    assert api.dump_preset(scene) == before


def test_an_unpacked_look_takes_its_lines_along_and_leaves_the_users_fog(scene):
    api.use_look(scene, "Toon")
    bpy.ops.postfx.unpack_look(index=0)
    api.add_effect(scene, "fog")
    before = api.dump_preset(scene)
    api.use_look(scene, "Noir")
    assert {x.name for x in scene.postfx.effects if x.enabled} == {"Fog", "Noir"}
    bpy.ops.postfx.use_no_look()
    assert api.dump_preset(scene) == before


def test_a_look_beside_its_earlier_version_leaves_when_it_is_unchanged(scene, tmp_path):
    earlier = tmp_path / "noir.json"
    api.write_preset(earlier, preset(effect("vignette")))
    bpy.ops.postfx.load_preset(filepath=str(earlier), is_shared=True)
    for name in ("Noir", "Dream"):
        api.use_look(scene, name)
    assert listed(scene) == ["Dream", "(Noir)"]


def test_add_keeps_the_current_look(scene):
    for name in ("Cinematic", "Noir"):
        bpy.ops.postfx.use_look(name=name, mode="add")
    assert marked(scene) == ["Cinematic", "Noir"]


def test_loading_a_preset_over_keyframes_names_them(scene):
    api.add_effect(scene, "bloom").params.keyframe_insert("intensity")
    (note,) = sharing.import_stack(scene, presets.parse(preset()), replaces=True)
    assert "keyframes" in note and "Bloom" in note


def test_a_thumbnail_is_the_middle_of_the_shot_and_its_shaders_compile_one_by_one(scene):
    pixels = flat(900, 300, (0, 0, 1, 1))
    pixels[:, 300:600] = (1, 0, 0, 1)
    view = RawView(pixels, Camera.default(3), (0, 0, 900, 300))
    colors = ViewSettings()
    small = thumbnails.shrunk(view)
    assert small.rect == (-192, 0, 576, 192)
    assert np.allclose(thumbnails.picture(Stack(), colors, small), (1, 0, 0), atol=1e-3)
    view.inputs[Input.DEPTH] = np.ones((300, 900), np.float32)
    stack = linked_file.cached(catalog.find("Ink").path).stack
    for shot in (small, thumbnails.shrunk(view)):  # without depth, and with it
        before = counters.compiled
        while thumbnails.compile_next_shader(stack, colors, shot):
            before += 1
            assert counters.compiled == before
        thumbnails.picture(stack, colors, shot)
        assert counters.compiled == before
