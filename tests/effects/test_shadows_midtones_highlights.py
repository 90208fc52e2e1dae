import numpy as np
import pytest

from support.pictures import flat, noise, run, to_linear

KIND = "shadows_midtones_highlights"
WHEELS = ("shadows", "midtones", "highlights")
EDGES = ("shadows_start", "shadows_end", "highlights_start", "highlights_end")


def gains(levels, **params):
    source = flat(len(levels), 1)
    source[0, :, :3] = to_linear(levels)[:, None]
    return (run(source, KIND, **params) / source)[0, :, :3]


def test_each_wheel_has_its_own_range_and_hands_over_halfway():
    tints = dict(zip(WHEELS, (1 + np.eye(3) / 4).tolist(), strict=True))
    weights = 4 * (gains([0.05, 0.275, 0.47, 0.75, 3], **tints) - 1)
    expected = [[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0, 0.5, 0.5], [0, 0, 1]]
    np.testing.assert_allclose(weights, expected, atol=1e-4)


def test_three_equal_wheels_are_one_filter():
    source, tint = noise(8, 8, peak=3), [0.5, 1.0, 2.0]
    result = run(source, KIND, **dict.fromkeys(WHEELS, tint))
    np.testing.assert_allclose(result[..., :3], source[..., :3] * tint, rtol=1e-5)


@pytest.mark.parametrize(("wheel", "gain", "far"), [("highlights", 0.25, 2), ("shadows", 8, 0.01)])
def test_a_strong_wheel_spares_the_midtones_keeps_some_contrast_and_arrives(wheel, gain, far):
    strong = {wheel: [gain] * 3}
    np.testing.assert_allclose(gains([0.47], **strong), 1, atol=1e-5)
    np.testing.assert_allclose(gains([far], **strong), gain, rtol=0.1)
    levels = np.linspace(0.05, 2, 200)
    light = to_linear(levels)
    contrast = np.diff(np.log(gains(levels, **strong)[:, 0] * light)) / np.diff(np.log(light))
    assert contrast.min() == pytest.approx(0.25, abs=0.02)


def test_each_channel_stays_in_order_and_between_the_wheels_whatever_the_ranges():
    random, levels = np.random.default_rng(0), np.linspace(0.002, 2, 500)
    for _ in range(100):
        wheels, edges = np.exp2(random.uniform(-5, 5, (3, 3))), random.uniform(0, 1.5, 4)
        params = dict(zip(WHEELS + EDGES, wheels.tolist() + edges.tolist(), strict=True))
        found = gains(levels, **params)
        assert np.diff(found * to_linear(levels)[:, None], axis=0).min() > 0, params
        assert (found >= 0.999 * wheels.min(0)).all() and (found <= 1.001 * wheels.max(0)).all()
