"""The list in a scene: its buttons, its animation, and being saved."""

import random

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.scene import fcurves
from bl_ext.user_default.postfx.stack.edit import operations
from bl_ext.user_default.postfx.stack.migration import FORMAT
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support import scenes
from support.pictures import preset
from support.samples import at_work

ops = bpy.ops.postfx


@pytest.fixture
def animated(scene):
    """Three exposures, A to C, at 1, 2 and 3 stops on frame 10. B is driven; the others keyed."""
    for name in "ABC":
        api.add_effect(scene, "exposure").name = name
    first, driven, last = scene.postfx.effects
    for item, stops in ((first, 1), (last, 3)):
        item.params.keyframe_insert("stops", frame=1)
        item.params.stops = stops
        item.params.keyframe_insert("stops", frame=10)
    driven.params.driver_add("stops").driver.expression = "frame / 5"
    return scene


def stops_at_ten(scene):
    for item in scene.postfx.effects:
        item.params.stops = -9
    scene.update_tag()
    bpy.context.window.scene = scene
    bpy.context.view_layer.update()
    scene.frame_set(9)
    scene.frame_set(10)
    return [(item.name, item.params.stops) for item in scene.postfx.effects]


def test_animation_follows_a_move(animated):
    ops.move(index=0, to=2)
    assert stops_at_ten(animated) == [("B", 2), ("C", 3), ("A", 1)]
    ops.move(index=1, to=0)
    assert stops_at_ten(animated) == [("C", 3), ("B", 2), ("A", 1)]


def test_animation_goes_with_a_deleted_effect(animated):
    ops.remove(index=0)
    assert stops_at_ten(animated) == [("B", 2), ("C", 3)]
    assert len(fcurves.animated_paths(animated)) == 2


def test_a_duplicate_is_animated_like_its_original(animated):
    ops.duplicate(index=1)
    ops.duplicate(index=0)
    assert stops_at_ten(animated) == [("A", 1), ("A.001", 1), ("B", 2), ("B.001", 2), ("C", 3)]
    assert len({item.uid for item in animated.postfx.effects}) == 5


def test_animation_in_an_nla_strip_follows_too(animated):
    data = animated.animation_data
    data.nla_tracks.new().strips.new("Strip", 1, data.action)
    data.action = None
    ops.move(index=2, to=0)
    assert stops_at_ten(animated) == [("C", 3), ("A", 1), ("B", 2)]


def test_a_driver_elsewhere_goes_on_reading_its_effect(animated):
    driver = bpy.data.objects["Cube"].driver_add("location", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id_type, target.id = "SCENE", animated
    target.data_path = "postfx.effects[2].exposure.stops"
    ops.remove(index=0)
    assert target.data_path == "postfx.effects[1].exposure.stops"
    ops.remove(index=1)
    assert target.data_path == 'postfx.effects["deleted"].exposure.stops'


def test_a_copied_scene_keeps_its_own_animation(animated):
    bpy.ops.scene.new(type="LINK_COPY")
    twin = bpy.context.window.scene
    operations.move(animated, 0, 2)
    assert stops_at_ten(twin) == [("A", 1), ("B", 2), ("C", 3)]
    assert stops_at_ten(animated) == [("B", 2), ("C", 3), ("A", 1)]


def test_every_number_can_be_keyframed(scene):
    for kind in EFFECTS:
        item = api.add_effect(scene, kind)
        for group in (item, item.params, item.mask):
            for prop in group.bl_rna.properties:
                if prop.type in ("FLOAT", "INT") and not prop.is_hidden:
                    assert group.keyframe_insert(prop.identifier), (kind, prop.identifier)


def test_reset_brings_back_the_defaults(scene):
    item = api.add_effect(scene, "bloom")
    fresh = api.dump_preset(scene)
    item.mix, item.params.intensity, item.mask.type = 0.5, 3, "ellipse"
    ops.reset(index=0)
    assert api.dump_preset(scene) == fresh


def test_every_named_preset_gives_its_values_whatever_came_before(scene):
    for effect in EFFECTS.values():
        results = []
        for titles in (list(effect.presets), list(effect.presets)[::-1]):
            api.load_preset(scene, preset())
            ops.add(type=effect.type)
            results.append({})
            for title in titles:
                ops.use_preset(index=0, name=title)
                results[-1][title] = api.dump_preset(scene)
        for title, values in effect.presets.items():
            api.load_preset(
                scene, preset({"type": effect.type, "params": dict(values)}) | {"format": FORMAT}
            )
            assert results[0][title] == results[1][title] == api.dump_preset(scene)
        assert len(effect.presets) > 1 or "file" in effect.by_name, effect.type


def test_a_named_preset_leaves_the_place_and_the_mask(scene):
    item = api.add_effect(scene, "vignette")
    item.params.center, item.mask.type = (0.25, 0.75), "ellipse"
    ops.use_preset(index=0, name="Spotlight")
    assert (item.params.center[:], item.mask.type) == ((0.25, 0.75), "ellipse")
    with pytest.raises(RuntimeError, match='no preset "Nope"'):
        ops.use_preset(index=0, name="Nope")


def test_a_distance_shows_its_decimals(scene):
    item = api.add_effect(scene, "fog")
    for group in (item.params, item.mask):
        lengths = (x for x in group.bl_rna.properties if getattr(x, "unit", "") == "LENGTH")
        shown = {
            bpy.utils.units.to_string("METRIC", "LENGTH", 12.5, precision=x.precision)
            for x in lengths
        }
        assert shown == {"12.5 m"}


@pytest.mark.parametrize("kind", ["lut", "glsl", "isf"])
def test_reset_keeps_the_file(scene, kind):
    api.load_preset(scene, preset(at_work(kind)))
    fresh = api.dump_preset(scene)
    scene.postfx.effects[0].mix = 0.5
    ops.reset(index=0)
    assert api.dump_preset(scene) == fresh


def test_a_new_effect_goes_on_its_natural_side_of_the_view_transform(scene):
    for kind in ("posterize", "bloom", "tone_map", "crt", "exposure"):
        ops.add(type=kind)
    kinds = [item.type for item in scene.postfx.effects]
    assert kinds == ["bloom", "exposure", "tone_map", "posterize", "crt"]
    assert operations.first_display_referred(scene.postfx.effects) == 2


@pytest.mark.parametrize("seed", range(3))
def test_effects_added_in_any_order_run_scene_lens_grade_film(scene, seed):
    order = ["outline", "fog", "depth_of_field", "shake", "bloom", "vignette", "white_balance"]
    order += ["tone_map", "lut", "kuwahara", "film_grain", "crt"]
    for kind in random.Random(seed).sample(order, len(order)):
        ops.add(type=kind)
    assert [item.type for item in scene.postfx.effects] == order


@pytest.mark.parametrize("add", [api.add_effect, operations.add])
def test_the_submenu_of_an_effect_does_not_decide_its_place(scene, add):
    order = ["outline", "light_shafts", "trails", "auto_exposure", "threshold_bloom", "cross_blur"]
    for kind in ("tone_map", *order, "unity_grade"):
        add(scene, kind)
    assert [item.type for item in scene.postfx.effects] == [*order, "unity_grade", "tone_map"]


def test_a_scripts_effects_run_in_the_order_that_it_adds_them(scene):
    for kind in ("exposure", "tone_map", "bloom", "fog"):
        api.add_effect(scene, kind)
    assert [item.type for item in scene.postfx.effects] == ["exposure", "bloom", "fog", "tone_map"]


def test_a_new_effect_respects_an_order_of_the_artists_own(scene):
    api.load_preset(scene, preset(*map(at_work, ("film_grain", "fog", "outline", "curves"))))
    ops.add(type="bloom")
    kinds = [item.type for item in scene.postfx.effects]
    assert kinds == ["film_grain", "fog", "outline", "bloom", "curves"]


def test_the_switches_choose_between_viewport_and_render(scene):
    for name in ("both", "viewport", "render", "off"):
        item = api.add_effect(scene, "bloom")
        item.name, item.enabled = name, name != "off"
        item.show_viewport, item.show_render = name != "render", name != "viewport"
    assert [x.name for x in snapshot(scene, is_final=False).layers] == ["both", "viewport"]
    assert [x.name for x in snapshot(scene, is_final=True).layers] == ["both", "render"]
    scene.postfx.enabled = False
    assert snapshot(scene).layers == ()


def test_every_effect_survives_save_and_load(scene, tmp_path):
    api.load_preset(scene, preset(*map(at_work, sorted(EFFECTS)), reference_height=720))
    scene.postfx.effects[0].name = 'A "name" with ]. in it\\'
    before = api.dump_preset(scene)
    bpy.ops.wm.open_mainfile(filepath=str(scenes.save(tmp_path)), use_scripts=True)
    assert api.dump_preset(bpy.context.scene) == before


def test_a_file_of_a_later_format_is_refused_not_misread(scene):
    api.add_effect(scene, "bloom")
    scene.postfx.format = 99
    with pytest.raises(api.PostFXError, match="later PostFX"):
        snapshot(scene)


def test_enabling_touches_no_gpu_and_disabling_leaves_nothing():
    script = """
import addon_utils, bpy, gpu
def handlers():
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return [f for x in lists if isinstance(x, list) for f in x if "postfx" in f.__module__]
assert handlers()
addon_utils.disable("bl_ext.user_default.postfx")
assert not handlers() and not hasattr(bpy.context.scene, "postfx")
addon_utils.enable("bl_ext.user_default.postfx")
bpy.ops.postfx.add(type="bloom")
try:
    gpu.types.GPUOffScreen(1, 1)
except SystemError:
    print("NO CONTEXT")
"""
    assert "NO CONTEXT" in scenes.blender("--python-exit-code", 1, "--python-expr", script).stdout
