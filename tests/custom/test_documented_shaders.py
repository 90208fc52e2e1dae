"""Runs the code that docs/shaders.md and docs/isf.md show."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.library import hot_reload
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from support.pictures import noise, run
from support.shaders import add_text_shader

DOCS = Path(__file__).parents[2] / "docs"


def blocks(text):
    return re.findall(r"```glsl\n(.*?)```", text, re.DOTALL)


SHADERS = (DOCS / "shaders.md").read_text()
TUTORIAL = blocks(SHADERS.split("\n## ")[1])


def test_the_tutorial_leads_from_an_empty_text_to_a_two_pass_haze(scene):
    source = noise(64, 48)
    depth = np.full((48, 64), 0.01)
    depth[:, 32:] = 100
    haze = np.array([0.45, 0.6, 0.8])
    item = add_text_shader(scene, "")
    scene.postfx.reference_height = 0

    def after_typing(step):
        item.params.text.from_string(step)
        hot_reload.poll()
        return api.apply(source, api.dump_preset(scene), depth=depth)[..., :3]

    color = source[..., :3]
    first, second, third, fourth = TUTORIAL
    assert_allclose(after_typing(first), (color + haze) / 2, atol=1e-5)
    assert_allclose(after_typing(second), (color + haze) / 2, atol=1e-5)
    item.params.uniforms["amount"] = 0.25
    result = after_typing(third)
    assert_allclose(result[:, :32], color[:, :32], atol=1e-4)
    assert_allclose(result[:, 32:], 0.75 * color[:, 32:] + 0.25 * haze, atol=1e-5)

    source[:, :30, 0] = 50  # near red, which must not bleed
    drawn = counters.drawn
    result = after_typing(fourth)
    assert counters.drawn - drawn >= 2
    assert_allclose(result[:, :32], color[:, :32], atol=1e-3)
    assert_allclose(result[:, 34:].mean(axis=(0, 1)), 0.75 * 0.5 + 0.25 * haze, atol=0.03)
    assert result[:, 34:, 1].std() < 0.2 * color[:, 34:, 1].std()


@pytest.mark.parametrize(
    ("kind", "text"),
    [("glsl", blocks(SHADERS)[-1]), ("isf", *blocks((DOCS / "isf.md").read_text()))],
    ids=["shadertoy", "isf"],
)
def test_the_other_examples_change_the_picture(kind, text):
    source = noise(64, 48)
    assert np.abs(run(source, kind, text=text) - source).mean() > 0.01


def test_every_function_that_the_reference_offers_compiles():
    table = SHADERS.partition("| For | Functions |")[2].partition("\n\n")[0]
    calls = re.findall(r"`(\w+\([\w, ]*\))`", table)
    assert len(calls) > 25
    declared = "vec2 place = uv; vec3 p = vec3(1), rgb = p; vec4 rgba = vec4(1); float seed = 1.0;"
    body = f"{declared} {';'.join(calls)}; return p;"
    text = f"vec3 effect(vec2 uv, vec2 pixel, float depth) {{ {body} }}"
    assert_allclose(run(noise(2, 2), "glsl", text=text, depth=np.ones((2, 2))), 1)
