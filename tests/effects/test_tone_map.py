import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects.algorithms.tone_curves import METHODS
from support.pictures import effect, flat, noise, preset, run, to_srgb

every_method = pytest.mark.parametrize("method", METHODS)


def grays(levels):
    pixels = flat(len(levels), 1)
    pixels[0, :, :3] = np.array(levels)[:, None]
    return pixels


@every_method
def test_grays_stay_gray_and_rise_from_black_to_white(method):
    result = run(grays([0, *np.geomspace(1e-3, 1e4, 60), 1e30]), "tone_map", method=method)[0]
    assert np.ptp(result[:, :3], axis=1).max() < 1e-3
    assert np.diff(result[:, 1]).min() >= -1e-6
    assert result[0, 1] == 0
    assert (0.94 if method == "unity_v2_aces" else 0.99) < result[-1, 1] <= 1


@pytest.mark.parametrize("method", ["aces", "agx", "neutral", "reinhard"])
def test_it_takes_the_place_of_the_view_transform(scene, method):
    source = noise(8, 8, peak=6)
    under_standard = run(source, "tone_map", method=method)
    scene.view_settings.view_transform, scene.view_settings.exposure = "AgX", 2
    assert np.array_equal(run(source, "tone_map", method=method), under_standard)
    brighter = run(source / np.float32([4, 4, 4, 1]), "tone_map", method=method, exposure=2)
    np.testing.assert_allclose(brighter, under_standard, atol=1e-5)


@pytest.mark.parametrize("view", ["Standard", "AgX"])
def test_the_scenes_view_transform_is_applied_once(scene, view):
    scene.view_settings.view_transform, scene.view_settings.exposure = view, 1
    source, entry = noise(8, 8, peak=6), effect("tone_map", method="scene")
    np.testing.assert_allclose(
        api.apply(source, preset(entry, entry)), run(source, "lut"), atol=1e-5
    )


def test_aces_puts_middle_gray_where_the_standard_does():
    # ACES shows 0.18 at a tenth of white.
    result = run(grays([0.18 * 0.6]), "tone_map", method="aces")
    assert result[0, 0, 1] == pytest.approx(0.104, abs=0.003)


def test_aces_runs_its_curve_on_desaturated_acescg():
    to_cg = np.array([[0.6131, 0.3395, 0.0474], [0.0702, 0.9164, 0.0135], [0.0206, 0.1096, 0.8698]])
    before, after = (
        x * np.eye(3) + (1 - x) * np.array([0.2722, 0.6741, 0.0537]) for x in (0.96, 0.93)
    )
    levels, source = np.geomspace(1e-3, 4, 400), noise(16, 16, peak=2)
    curve = run(grays(levels), "tone_map", method="aces")[0, :, 1]
    toned = np.interp(source[..., :3] @ (before @ to_cg).T, levels, curve)
    expected = (toned @ (np.linalg.inv(to_cg) @ after).T).clip(0, 1)
    np.testing.assert_allclose(run(source, "tone_map", method="aces")[..., :3], expected, atol=3e-3)


def test_agx_is_near_blenders_own_on_grays(scene):
    scene.view_settings.view_transform = "AgX"
    source = grays(np.geomspace(0.002, 16, 40))
    ours, blenders = run(source, "tone_map", method="agx"), run(source, "lut")
    np.testing.assert_allclose(to_srgb(ours), to_srgb(blenders), atol=0.01)


def test_khronos_neutral_follows_its_specification():
    source = noise(32, 32) ** 3 * np.float32([3, 3, 3, 1])
    color = source[..., :3].astype(float)
    low = color.min(axis=-1, keepdims=True)
    color -= np.where(low <= 0.08, low - low**2 / 0.16, 0.04)
    peak = color.max(axis=-1, keepdims=True)
    top = 1 - 0.24**2 / (peak + 1 - 2 * 0.76)
    kept = 1 / (0.15 * (peak - top) + 1)
    expected = np.where(peak <= 0.76, color, color * top / peak * kept + top * (1 - kept))
    result = run(source, "tone_map", method="neutral")
    np.testing.assert_allclose(result[..., :3], expected, atol=1e-5)


def test_reinhard_reaches_white_at_its_white():
    result = run(grays([1, 4]), "tone_map", method="reinhard", white=4)
    np.testing.assert_allclose(result[0, :, 0], [17 / 32, 1], atol=1e-6)
