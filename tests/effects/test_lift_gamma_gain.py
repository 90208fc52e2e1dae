import numpy as np

from support.pictures import flat, noise, run, to_linear, to_srgb


def graded(srgb, **params):
    source = flat(1, 1, (*[to_linear(srgb)] * 3, 1))
    return to_srgb(run(source, "lift_gamma_gain", **params)[0, 0, :3])


def test_it_matches_the_usual_formula_up_to_white():
    source = noise(16, 16)
    lift, gamma, gain = np.array([[0.95, 1.0, 1.1], [1.3, 1.0, 0.7], [0.9, 1.0, 0.8]])
    lifted = (to_srgb(source[..., :3]) - 1) * (2 - lift) + 1
    expected = to_linear(np.maximum(lifted * gain, 0) ** (1 / gamma))
    result = run(source, "lift_gamma_gain", lift=lift, gamma=gamma, gain=gain)
    np.testing.assert_allclose(result[..., :3], expected, atol=1e-4)


def test_each_wheel_leaves_the_other_end_in_place():
    tint = [1.2, 1.0, 1.1]
    np.testing.assert_allclose(graded(0, lift=tint), [0.2, 0, 0.1], atol=1e-5)
    np.testing.assert_allclose(graded(1, lift=tint, gamma=tint), 1, atol=1e-5)
    np.testing.assert_allclose(graded(0, gain=tint, gamma=tint), 0, atol=1e-5)
    np.testing.assert_allclose(graded(1, gain=tint), tint, atol=1e-5)


def test_lift_and_gamma_do_not_tint_a_lamp():
    np.testing.assert_allclose(graded(4, lift=[1.3, 1, 1], gamma=[1, 1, 2]), 4, rtol=1e-5)
