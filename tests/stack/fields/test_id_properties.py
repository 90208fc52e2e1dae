"""A shader's uniforms as scene data."""

import json

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.library import hot_reload
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.stack.edit import copy_paste
from bl_ext.user_default.postfx.stack.fields.plain import stored_number
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import effect, preset
from support.shaders import add_text_shader, shown

RETURN = "\nvec3 effect() { return vec3(one, two, mode); }"
ONE = "uniform float one = 0.5; // @range(0, 4) The first\n"
TWO = "uniform int two = 2;\n"
MODE = "uniform int mode = 0; // @choice(Add, Screen)\n"
SOURCE = ONE + TWO + MODE + RETURN

EVERY_KIND = """
uniform float blurAngle = 1.0; // @angle @range(0, pi) Which way
uniform int count = 3; // @range(1, 8)
uniform bool flip;
uniform vec2 offset = vec2(1, 2); // @pixels
uniform vec3 tint; // @color
uniform vec4 cover; // @color
uniform int mode = 1; // @choice(Add, Soft Light)
uniform sampler2D dirt;
#pragma space gamma
vec3 effect(vec3 color) { return color; }
"""


def retype(item, source):
    item.params.text.from_string(source)
    hot_reload.poll()


def evaluated(scene):
    return scene.evaluated_get(bpy.context.evaluated_depsgraph_get())


def test_each_uniform_gets_the_widget_of_its_kind(scene):
    stored = add_text_shader(scene, EVERY_KIND).params.uniforms
    look = {name: stored.id_properties_ui(name).as_dict() for name in stored.keys()}  # noqa: SIM118
    angle = look["blurAngle"]
    assert (angle["subtype"], angle["description"]) == ("ANGLE", "Which way")
    assert angle["max"] == pytest.approx(3.14159265)
    assert (look["count"]["min"], look["count"]["max"], stored["count"]) == (1, 8, 3)
    assert stored["flip"] is False
    assert look["offset"]["subtype"] == "PIXEL"
    assert look["tint"]["subtype"] == look["cover"]["subtype"] == "COLOR_GAMMA"
    assert [item[1] for item in look["mode"]["items"]] == ["Add", "Soft Light"]
    assert look["dirt"]["id_type"] == "IMAGE"


def test_values_outlast_edits(scene):
    item = add_text_shader(scene, SOURCE)
    stored = item.params.uniforms
    stored["one"], stored["two"], stored["mode"] = 3.0, 7, stored_number("screen")
    retype(
        item, MODE.replace("Add,", "Add, Multiply,") + "uniform float new;\n" + TWO + ONE + RETURN
    )
    assert shown(scene) == (3, 7, 2)
    retype(item, "vec3 effect() { return vec3(0); }")
    retype(item, "uniform float on")
    retype(item, SOURCE.replace("int two", "float two").replace("0, 4", "0, 8"))
    assert shown(scene) == (3, 7, 1)
    assert isinstance(stored["two"], float)


def test_an_untouched_value_follows_the_source_and_another_type_starts_again(scene):
    item = add_text_shader(scene, SOURCE)
    item.params.uniforms["two"] = 7
    retype(
        item,
        SOURCE.replace("0.5", "1.5")
        .replace("int two = 2", "vec2 two = vec2(4)")
        .replace("two,", "two.x,"),
    )
    assert shown(scene) == (1.5, 4, 0)


def test_keyframes_and_drivers_work_and_follow_the_effect(scene):
    stored = add_text_shader(scene, SOURCE).params.uniforms
    for frame, value, mode in ((1, 0.0, "add"), (11, 4.0, "screen")):
        stored["one"], stored["mode"] = value, stored_number(mode)
        stored.keyframe_insert('["one"]', frame=frame)
        stored.keyframe_insert('["mode"]', frame=frame)
    curve = stored.driver_add('["two"]')
    curve.driver.expression = "frame * 2"
    assert curve.data_path == 'postfx.effects[0].glsl.uniforms["two"]'
    bpy.ops.postfx.add(type="exposure")  # which goes before it
    retype(scene.postfx.effects[1], "uniform float first;\n" + SOURCE)
    scene.frame_set(6)
    assert shown(evaluated(scene), is_final=True) == pytest.approx((2, 12, 0))
    scene.frame_set(11)
    assert shown(evaluated(scene)) == pytest.approx((4, 22, 1))


def test_a_value_out_of_range_or_of_another_type_is_made_safe(scene):
    stored = add_text_shader(scene, SOURCE).params.uniforms
    for name in ("one", "two", "mode"):
        del stored[name]
    stored["one"], stored["two"], stored["mode"] = 1e30, "many", 5
    assert shown(scene) == (4, 2, 0)


def test_reading_writes_nothing_and_an_unchanged_scene_compares_equal(scene):
    item = add_text_shader(scene, SOURCE)
    item.params.text.from_string("uniform float new = 9.0;\n" + SOURCE.replace("(one", "(new"))
    assert shown(scene) == (9, 2, 0)
    assert "new" not in item.params.uniforms
    compiled = counters.compiled
    assert snapshot(scene, is_final=False) == snapshot(evaluated(scene), is_final=False)
    assert counters.compiled == compiled


def test_a_preset_carries_the_text_and_its_values_to_another_file(scene):
    bpy.data.images.new("Dirt", 2, 2)
    given = {"count": 5, "flip": True, "cover": [1, 0, 0, 0.5], "mode": "add", "dirt": "Dirt"}
    api.load_preset(scene, preset(effect("glsl", text=EVERY_KIND, **given)))
    saved = json.loads(json.dumps(api.dump_preset(scene)))
    assert saved["effects"][0]["params"].items() >= given.items()
    bpy.data.texts["Shader"].from_string("Something else")
    api.load_preset(scene, saved)
    assert scene.postfx.effects[0].params.text.as_string() == EVERY_KIND
    assert bpy.data.texts["Shader"].as_string() == "Something else"


def test_a_duplicate_shares_the_text_but_not_the_values(scene):
    add_text_shader(scene, SOURCE).params.uniforms["one"] = 3.0
    copy_paste.duplicate(scene, 0)
    first, second = (item.params for item in scene.postfx.effects)
    first.uniforms["one"] = 1.0
    assert (second.text, second.uniforms["one"]) == (first.text, 3)


def test_a_preset_can_name_a_text(scene):
    bpy.data.texts.new("Mine").from_string(SOURCE)
    api.load_preset(scene, preset(effect("glsl", text="Mine", one=1)))
    assert (shown(scene), len(bpy.data.texts)) == ((1, 2, 0), 1)


def test_choosing_a_file_or_a_text_clears_the_other(scene, tmp_path):
    (tmp_path / "a.glsl").write_text("vec3 effect() { return vec3(5); }")
    params = add_text_shader(scene, SOURCE).params
    params.file = str(tmp_path / "a.glsl")
    assert (shown(scene), params.text) == ((5, 5, 5), None)
    params.text = bpy.data.texts["Mine"]
    assert (shown(scene), params.file) == ((0.5, 2, 0), "")
    bpy.data.texts.remove(params.text)
    assert shown(scene, is_final=True) == (1, 1, 1)
