"""Blend modes, against their formulas in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.record.blend_modes import BLEND
from support.pictures import LUMA, effect, flat, noise, preset, to_linear, to_srgb


def overlay(base, top):
    a, b = to_srgb(base.clip(0, 1)), to_srgb(top.clip(0, 1))
    laid = np.where(a > 0.5, 1 - 2 * (1 - a) * (1 - b), 2 * a * b)
    return to_linear(laid) + base - base.clip(0, 1)


FORMULAS = {
    "normal": lambda a, b: b,
    "add": lambda a, b: a + b,
    "screen": lambda a, b: a + b - a.clip(0, 1) * b.clip(0, 1),
    "multiply": lambda a, b: a * b,
    "overlay": overlay,
    "color": lambda a, b: b * ((a @ LUMA) / (b @ LUMA))[..., None],
    "luminosity": lambda a, b: a * ((b @ LUMA) / (a @ LUMA))[..., None],
}
GRADE = effect("color_adjust", brightness=1.3, saturation=0.4)


@pytest.mark.parametrize("mode", BLEND.options)
def test_each_mode_follows_its_formula_on_straight_color_in_one_pass(mode):
    opaque = noise(16, 8, peak=2.0) + np.float32((0.01, 0.01, 0.01, 0))
    base, top = opaque[..., :3], api.apply(opaque, preset(GRADE))[..., :3]
    alpha = np.linspace(0, 1, 16, dtype=np.float32)[:, None]
    drawn = counters.drawn
    result = api.apply(opaque * alpha, preset(GRADE | {"blend": mode, "mix": 0.75}))
    assert counters.drawn - drawn == 1
    expected = 0.25 * base + 0.75 * FORMULAS[mode](base, top)
    assert_allclose(result[..., :3], expected * alpha, rtol=2e-4, atol=1e-5)
    assert_allclose(result[..., 3:], np.broadcast_to(alpha, (8, 16, 1)), atol=1e-6)
    opaque[0, :4, :3] = np.array([np.nan, 1e30, -5, 0])[:, None]
    assert np.isfinite(api.apply(opaque, preset(GRADE | {"blend": mode}))).all()


@pytest.mark.parametrize("neutral", [effect("exposure"), effect("gaussian_blur", radius=0)])
def test_a_neutral_effect_lays_the_picture_over_itself(neutral):
    source = noise(4, 4)
    result = api.apply(source, preset(neutral | {"blend": "multiply"}))
    assert_allclose(result[..., :3], source[..., :3] ** 2, rtol=1e-5)
    assert np.array_equal(api.apply(source, preset(neutral | {"blend": "add", "mix": 0})), source)


def test_a_blur_that_is_screened_shows_past_the_outline():
    source = flat(32, 4, (0, 0, 0, 0))
    source[:, :16] = (0.5, 0.5, 0.5, 1)
    blur = effect("gaussian_blur", radius=6)
    blurred, screened = (
        api.apply(source, preset(blur | {"blend": x})) for x in ("normal", "screen")
    )
    assert_allclose(screened[:, 16:], blurred[:, 16:], atol=1e-6)
    assert_allclose(screened[:, 0], flat(1, 4, (0.75, 0.75, 0.75, 1))[:, 0], atol=1e-4)


def test_the_mode_is_stored_and_a_preset_names_it_only_if_it_is_not_normal(scene):
    api.load_preset(scene, preset(effect("bloom") | {"blend": "screen"}, effect("bloom")))
    assert [entry.get("blend") for entry in api.dump_preset(scene)["effects"]] == ["screen", None]
    with pytest.raises(api.PostFXError, match='"blend" must be one of normal, add'):
        api.load_preset(scene, preset(effect("bloom") | {"blend": "dodge"}))
