"""Fire and glows on transparent film. test_every_effect.py has the checks for each effect."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.color import pixel_math
from bl_ext.user_default.postfx.frames.finish import FinishedFrame
from bl_ext.user_default.postfx.frames.output import image_writer
from bl_ext.user_default.postfx.scene.view_transform import ViewSettings
from support import scenes
from support.effect_checks import assert_the_glow_is_kept
from support.pictures import effect, flat, glowing_card, opaque, preset, run, to_srgb

LOOKS = sorted(Path(api.__file__).with_name("looks").glob("*.json"))


def light_by_alpha():
    """An orange light from none to 4 in the rows, at an alpha from 0 to 1 in the columns."""
    light, alpha = np.meshgrid(
        np.r_[0, np.geomspace(1e-5, 4, 63)], np.r_[0, np.geomspace(1e-6, 1, 31)], indexing="ij"
    )
    return np.dstack([light, light / 2, light / 4, alpha]).astype(np.float32)


def in_both(stack):
    card, depth = glowing_card(192, 108), np.full((108, 192), 5, dtype=np.float32)
    return (api.apply(x, stack, depth=depth) for x in (card, opaque(card)))


@pytest.mark.parametrize("path", LOOKS, ids=lambda path: path.stem)
def test_every_look_keeps_a_glow(path):
    assert_the_glow_is_kept(*in_both(json.loads(path.read_text())), path.stem)


def test_channels_that_glitch_parts_from_their_alpha_make_no_blobs_on_a_crt():
    stack = preset(effect("glitch"), effect("crt"), reference_height=540)
    assert_the_glow_is_kept(*in_both(stack), "glitch, crt")


@pytest.mark.parametrize("alpha", [0, 1e-6, 1e-4, 0.01, 0.1, 0.5])
@pytest.mark.parametrize("light", [0.004, 0.4, 4])
def test_sharpen_leaves_a_flat_flame_as_it_is(light, alpha):
    flame = flat(4, 4, (light, light / 2, light / 4, alpha))
    assert_allclose(run(flame, "sharpen"), flame, rtol=1e-3)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("glsl", "#pragma space gamma\nvec4 effect(vec2 uv) { return color_at(uv); }"),
        ("glsl", "#pragma space display\nvec3 effect(vec3 color) { return color; }"),
        ("glsl", "void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(p), 0); }"),
        (
            "isf",
            '/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/\n'
            "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }",
        ),
    ],
    ids=["gamma", "display", "shadertoy", "isf"],
)
def test_a_users_shader_that_copies_the_picture_keeps_its_light(kind, text):
    source = light_by_alpha()[:52]  # what a display can show
    assert_allclose(run(source, kind, text=text), source, rtol=2e-3, atol=2e-6)


def test_a_tone_map_loses_no_light_where_a_surface_turns_into_a_glow():
    """There the straight color falls into the curve's toe, which may cost a trace."""
    result = run(light_by_alpha(), "tone_map")
    assert np.diff(result[..., 0], axis=0).min() > -1 / 255
    assert not result[0, 0].any()


def test_a_bright_half_transparent_surface_is_graded_like_an_opaque_one():
    lamp = flat(2, 2, (50, 20, 5, 1))
    found, wanted = (run(x, "color_adjust", contrast=1.4) for x in (lamp / 2, lamp))
    assert_allclose(found, wanted / 2, rtol=1e-5)


def test_numpy_and_the_gpu_find_the_same_coverage():
    source, white = light_by_alpha(), effect("glsl", text="vec3 effect() { return vec3(1); }")
    shown, covered = (api.apply(source, preset(effect("tone_map"), *x)) for x in ([], [white]))
    assert_allclose(covered[..., 0], pixel_math.coverage(shown), rtol=1e-4, atol=1e-6)


def test_the_image_editor_is_given_light_that_has_no_alpha(scene):
    fire = flat(2, 2, (0.4, 0.2, 0.1, 0))
    picture = FinishedFrame({"": fire}, ViewSettings.of(scene).standard, {})
    shown = image_writer.premultiplied_display_values(picture)[""]
    assert_allclose(shown[0, 0], (*to_srgb([0.4, 0.2, 0.1]), 0), atol=1e-3)


def stage_with_fire(scene):
    """A dark card with slanted edges, behind a sheet of fire."""
    scenes.stage(scene).view_settings.view_transform = "AgX"
    scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
    scenes.card(scene, "Log", 0, 0, 6, 0.6, (0.01, 0.01, 0.01)).rotation_euler.z = 0.3
    fire = scenes.card(scene, "Fire", 0, 0, 5, 1.2, (0.6, 0.2, 0.05))
    tree = fire.data.materials[0].node_tree
    both, clear = tree.nodes.new("ShaderNodeAddShader"), tree.nodes.new("ShaderNodeBsdfTransparent")
    tree.links.new(tree.nodes["Emission"].outputs[0], both.inputs[0])
    tree.links.new(clear.outputs[0], both.inputs[1])
    tree.links.new(both.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    return fire


def saved(scene, path, is_transparent=True):
    scenes.set_format(scene, "PNG" if path.suffix == ".png" else "OPEN_EXR", color_mode="RGBA")
    scene.render.film_transparent, scene.render.filepath = is_transparent, str(path)
    bpy.ops.render.render(write_still=True)
    return scenes.read(path)


@pytest.mark.parametrize(
    ("entry", "tolerance"),
    [(effect("exposure", stops=0.5), 0.02), (effect("tone_map"), 0.15)],
    ids=["scene", "display"],
)
def test_a_png_shows_fire_and_an_exr_keeps_its_alpha(scene, tmp_path, entry, tolerance):
    """A tone map takes a dim flame over an edge for a part of the object, so edges differ more."""
    stage_with_fire(scene)
    api.load_preset(scene, preset(entry))
    wanted = saved(scene, tmp_path / "opaque.png", is_transparent=False)[..., :3]
    png, exr = (saved(scene, tmp_path / name) for name in ("fire.png", "fire.exr"))
    errors = np.abs(png[..., :3] * png[..., 3:] - wanted)
    assert wanted[24, 20, 0] > 0.4 and errors[24, 20].max() < 0.01
    assert errors.max() < tolerance
    assert png[0, 0, 3] == 0
    assert exr[24, 20, 0] > 0.3 and exr[24, 20, 3] == 0


def test_a_png_with_no_such_light_keeps_its_alpha(scene, tmp_path):
    bpy.data.objects.remove(stage_with_fire(scene))
    scenes.card(scene, "Lamp", 1.5, 0, 5, 0.5, (1, 1, 1), 20).rotation_euler.z = 0.3
    plain = saved(scene, tmp_path / "plain.png")
    api.load_preset(scene, preset(effect("tone_map")))
    assert np.array_equal(saved(scene, tmp_path / "graded.png")[..., 3], plain[..., 3])
