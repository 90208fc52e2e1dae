"""Editing shaders and LUTs while they run. `hot_reload.poll` is what a window's timer calls."""

import os

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.library import hot_reload
from bl_ext.user_default.postfx.stack import user_shaders
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.shaders import add_text_shader, isf, shown


def giving(level):
    return f"uniform float gain = 1.0;\nvec3 effect() {{ return vec3({level}) * gain; }}"


def save(path, text):
    """With a later time than before, however coarse the file system's clock is."""
    before = path.stat().st_mtime_ns if path.exists() else 0
    path.write_text(text)
    os.utime(path, ns=(before + 10**10,) * 2)
    hot_reload.poll()


def watched(scene, kind, path, text):
    path.write_text(text)
    item = api.add_effect(scene, kind)
    item.params.file = str(path)
    hot_reload.poll()
    return item


def test_editing_the_text_changes_the_snapshot(scene):
    item = add_text_shader(scene, giving(2))
    before = snapshot(scene, is_final=False)
    item.params.text.from_string(giving(3))
    assert snapshot(scene, is_final=False) != before
    assert shown(scene) == (3, 3, 3)


@pytest.mark.parametrize("broken", [giving("oops"), giving("(")], ids=["driver", "outline"])
def test_the_viewport_keeps_the_last_good_version_and_a_final_frame_fails(scene, broken):
    item = add_text_shader(scene, giving(2))
    assert shown(scene) == (2, 2, 2)
    item.params.text.from_string(broken)
    hot_reload.poll()
    item.params.uniforms["gain"] = 4.0
    assert shown(scene) == (8, 8, 8)
    assert user_shaders.state_of(item, EFFECTS["glsl"]).error.startswith("Mine, line 2: ")
    with pytest.raises(api.PostFXError, match="GLSL Shader: Mine, line 2: "):
        snapshot(scene, is_final=True)
    item.params.text.from_string(giving(3))
    assert shown(scene, is_final=True) == (12, 12, 12)


def test_a_version_whose_loop_does_not_end_is_not_the_last_good_one(scene):
    """As when `i++` is typed into a `for` loop."""
    text = add_text_shader(scene, "").params.text
    loop = "vec3 effect(vec3 color) { for (int i = 0; i < 3; %s) color *= 2.0; return color; }"
    text.from_string(loop % "i += 3")
    assert shown(scene) == (2, 2, 2)
    for step in ("", "i"):
        text.from_string(loop % step)
        with pytest.raises(api.PostFXError, match="does not end"):
            shown(scene)
    text.from_string(loop % "i+")
    assert shown(scene) == (2, 2, 2)
    text.from_string(loop % "i++")
    assert shown(scene) == (8, 8, 8)


def test_a_shader_that_never_worked_is_an_error_in_the_viewport_too(scene):
    add_text_shader(scene, giving("oops"))
    with pytest.raises(api.PostFXError, match="line 2"):
        snapshot(scene, is_final=False)


def test_saving_the_file_recompiles(scene, tmp_path):
    path = tmp_path / "a.glsl"
    item = watched(scene, "glsl", path, giving(2))
    save(path, "uniform int extra;\n" + giving(3))
    assert (shown(scene), item.params.uniforms["extra"]) == ((3, 3, 3), 0)
    save(path, giving("oops"))
    assert shown(scene) == (3, 3, 3)
    with pytest.raises(api.PostFXError, match=r"a\.glsl, line 2"):
        snapshot(scene)


def test_the_copy_outlives_the_file_and_follows_it_when_it_is_back(scene, tmp_path):
    path = tmp_path / "a.glsl"
    watched(scene, "glsl", path, giving(2))
    path.unlink()
    hot_reload.poll()
    assert shown(scene, is_final=True) == (2, 2, 2)
    save(path, giving(3))
    assert shown(scene) == (3, 3, 3)


def test_saving_a_vertex_shader_recompiles(scene, tmp_path):
    vertex = "out float level;\nvoid main() { level = %s; }"
    (tmp_path / "a.vs").write_text(vertex % "0.0")
    body = "in float level;\nvoid main() { gl_FragColor = vec4(vec3(level), 1.0); }"
    watched(scene, "isf", tmp_path / "a.fs", isf(body))
    save(tmp_path / "a.vs", vertex % "1.0")
    assert shown(scene) == pytest.approx((1, 1, 1), abs=1e-5)


def test_saving_a_lut_reloads_it(scene, tmp_path):
    table = "LUT_1D_SIZE 2\n0 0 0\n%s\n"
    watched(scene, "lut", tmp_path / "a.cube", table % "1 0 0")
    save(tmp_path / "a.cube", table % "0 1 0")
    assert shown(scene) == pytest.approx((0, 1, 0), abs=1e-4)


def test_a_change_from_before_this_session_waits_for_the_reload_button(scene, tmp_path):
    path = tmp_path / "a.glsl"
    path.write_text(giving(2))
    params = api.add_effect(scene, "glsl").params
    params.file = str(path)
    save(path, giving(3))
    assert shown(scene) == (2, 2, 2)
    with bpy.context.temp_override(postfx_group=params):
        bpy.ops.postfx.reload_file(name="file")
    assert shown(scene) == (3, 3, 3)
    path.write_text(giving(4))
    bpy.ops.postfx.reload_file()
    assert shown(scene) == (4, 4, 4)


@pytest.mark.parametrize(("kind", "setting"), [("glsl", "amount"), ("isf", "shift")])
def test_new_starts_from_a_commented_template_that_runs(scene, kind, setting):
    params = api.add_effect(scene, kind).params
    with bpy.context.temp_override(postfx_group=params):
        bpy.ops.postfx.new_shader()
    assert "// " in params.text.as_string()
    assert setting in params.uniforms
    assert shown(scene, is_final=True)[0] == pytest.approx(1, abs=1e-4)


def test_new_from_the_search_menu_adds_the_effect_too(scene):
    bpy.ops.postfx.new_shader()
    assert scene.postfx.effects[0].params.text.name == "Shader.glsl"
