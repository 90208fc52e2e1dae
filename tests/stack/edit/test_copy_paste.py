"""Keyframes, drivers and overrides follow an effect wherever it is copied."""

import bpy
import pytest
from mathutils import Vector

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.scene import fcurves
from bl_ext.user_default.postfx.stack import look_strips, volumes
from bl_ext.user_default.postfx.stack.edit import copy_paste, fcurve_snapshot
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import effect, preset

ops = bpy.ops.postfx
A, B = (1.0, 1.0, 1.0, 0.5), (3.0, 5.0, 7.0, 1.0)


def key(holder, name, values):
    for frame, value in values.items():
        setattr(holder, name, value)
        holder.keyframe_insert(name, frame=frame)


@pytest.fixture
def shots(scene):
    """A has keyed stops and a mix that they drive. B is driven by the cube, and overridden."""
    for name in "AB":
        api.add_effect(scene, "exposure").name = name
    first, second = scene.postfx.effects
    key(first.params, "stops", {1: 0, 10: 1})
    bpy.data.objects["Cube"].location.x = 3
    for holder, name, expression, block, path in (
        (first, "mix", "var / 2", scene, "postfx.effects[0].exposure.stops"),
        (second.params, "stops", "var", bpy.data.objects["Cube"], "location.x"),
    ):
        driver = holder.driver_add(name).driver
        driver.expression, target = expression, driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = block.id_type, block, path
    ops.add_volume()
    volume, other = bpy.context.object, bpy.data.scenes.new("Other")
    key(api.override(volume, second, stops=0).params, "stops", {1: 0, 10: 5})
    api.override(scene.camera, second, stops=7)
    for shared in (volume, scene.camera):
        other.collection.objects.link(shared)
    other.camera = scene.camera
    return scene, other


def at_ten(scene):
    """Of each effect: its stops outside, in the volume and through the camera; and its mix."""
    for item in scene.postfx.effects:
        item.params.stops, item.mix = -9, 1
    for item in bpy.data.objects["PostFX Volume"].postfx.effects:
        item.params.stops = -9
    bpy.context.window.scene = scene
    scene.update_tag()
    bpy.context.view_layer.update()
    for frame in (9, 10):
        scene.frame_set(frame)
    stack, found = snapshot(scene), volumes.find_volumes(scene)
    places = ((99, None), (0, None), (99, scene.camera))
    seen = [volumes.blend(stack, found, camera, Vector((x, 0, 0))).layers for x, camera in places]
    return [
        (*(round(x.values.stops, 4) for x in row), round(row[0].mix, 4))
        for row in zip(*seen, strict=True)
    ]


def test_a_duplicate_has_overrides_of_its_own(shots):
    scene, _ = shots
    ops.duplicate(index=1)
    ops.duplicate(index=0)
    ops.move(index=3, to=0)
    assert at_ten(scene) == [B, A, A, B]
    ops.remove(index=3)
    ops.remove(index=1)
    assert at_ten(scene) == [B, A]


def test_a_copy_outlasts_its_original(shots):
    scene, _ = shots
    taken = copy_paste.copy_items(scene, [1, 0])
    ops.clear()
    assert not fcurves.animated_paths(scene)
    copy_paste.paste_items(scene, taken, 0)
    assert at_ten(scene) == [B, A]


@pytest.mark.parametrize("in_nla", [False, True])
def test_a_list_copied_to_another_scene_is_independent_of_the_original(shots, in_nla):
    scene, other = shots
    if in_nla:
        data = scene.animation_data
        data.nla_tracks.new().strips.new("Strip", 1, data.action)
        data.action = None
    key(api.add_effect(other, "exposure"), "mix", {1: 0})
    scene.postfx.reference_height = 720
    ops.copy_to_scenes()
    assert at_ten(scene) == [A, B]
    ops.clear()
    assert at_ten(other) == [A, B] and other.postfx.reference_height == 720


def test_one_effect_goes_to_its_place_and_then_replaces_its_earlier_copy(shots):
    scene, other = shots
    api.add_effect(other, "film_grain")
    for name in ("First", "Second"):
        scene.postfx.effects[1].name = name
        ops.copy_to_scenes(index=1, scene="Other")
    assert [item.name for item in other.postfx.effects] == ["Second", "Film Grain"]
    other.postfx.effects.remove(1)
    assert at_ten(other) == [B]
    with pytest.raises(RuntimeError, match="no other scene Missing"):
        ops.copy_to_scenes(scene="Missing")


def test_a_scene_that_shares_its_action_gets_its_own(shots):
    _, other = shots
    key(other, "gravity", {1: (0, 0, 0)})
    twin = other.copy()
    ops.copy_to_scenes(scene="Other")
    assert fcurves.animated_paths(twin) == {"gravity"}
    assert at_ten(other) == [A, B]


def test_a_duplicate_of_a_shared_look_has_its_overrides(scene, tmp_path):
    api.write_preset(tmp_path / "show.json", preset(effect("exposure", stops=1)))
    api.load_preset(scene, preset(effect("look", file=str(tmp_path / "show.json"))))
    api.override(scene.camera, scene.postfx.effects[0], **{"Exposure.stops": 3})
    ops.duplicate(index=0)
    stack = volumes.blend(snapshot(scene), [], scene.camera, Vector())
    assert [layer.values.overrides for layer in stack.layers] == [{"Exposure.stops": 3}] * 2


def test_a_look_on_a_strip_stays_with_its_edit(scene):
    other = bpy.data.scenes.new("Other")
    for edit in (scene, other):
        look_strips.add(edit, api.add_effect(edit, "look"), 1, 5)
    ops.add(type="bloom")
    ops.copy_to_scenes()
    taken = copy_paste.copy_items(scene, [1])
    ops.remove(index=1)
    copy_paste.paste_items(scene, taken, 1)
    for edit in (scene, other):
        found = [
            (x.type, x.on_strips, len(look_strips.strips_of(edit, x.uid)))
            for x in edit.postfx.effects
        ]
        assert found == [("bloom", False, 0), ("look", True, 1)]


def test_a_strips_look_stays_on_strips_in_a_duplicate_and_out_of_a_preset(scene):
    look_strips.add(scene, api.add_effect(scene, "look"), 3, 5)
    ops.duplicate(index=0)
    copy = scene.postfx.effects[1]
    assert copy.on_strips and list(
        map(look_strips.span, look_strips.strips_of(scene, copy.uid))
    ) == [(3, 6)]
    assert api.dump_preset(scene)["effects"] == []


def test_a_copy_has_the_same_size_on_screen_in_a_list_of_another_height(scene):
    other = bpy.data.scenes.new("Other")
    scene.postfx.reference_height = 540
    item = api.add_effect(scene, "gaussian_blur")
    item.params.radius = 10
    item.params.keyframe_insert("radius", frame=1)
    ops.copy_to_scenes(index=0)
    assert other.postfx.effects[0].params.radius == 20
    assert fcurve_snapshot.read(other, 0)[0].keys[0]["co"][1] == 20


def test_a_scenes_own_overrides_pass_to_the_effects_that_replace_its_list(scene):
    other = bpy.data.scenes.new("Other")
    other.camera = bpy.data.objects.new("Its Camera", scene.camera.data)
    other.collection.objects.link(other.camera)
    api.override(other.camera, api.add_effect(other, "exposure"), stops=3)
    api.add_effect(scene, "exposure")
    ops.copy_to_scenes()
    assert [x.uid for x in other.camera.postfx.effects] == [other.postfx.effects[0].uid]
