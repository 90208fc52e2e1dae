import numpy as np

from support.pictures import flat, noise, run, to_linear

KIND = "shadows_midtones_highlights"
PRIMARIES = {"shadows": [1, 0, 0], "midtones": [0, 1, 0], "highlights": [0, 0, 1]}


def weights(levels, **params):
    source = flat(len(levels), 1)
    source[0, :, :3] = to_linear(levels)[:, None]
    return (run(source, KIND, **PRIMARIES, **params) / source)[0, :, :3]


def test_each_wheel_has_its_own_range_and_hands_over_halfway():
    expected = [[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0, 0.5, 0.5], [0, 0, 1]]
    np.testing.assert_allclose(weights([0.05, 0.275, 0.47, 0.75, 3]), expected, atol=1e-4)


def test_the_weights_sum_to_one_even_where_ranges_overlap_or_are_reversed():
    found = weights(np.linspace(0.01, 1.2, 50), shadows_end=0.9, highlights_end=0.2)
    assert found.min() >= 0
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


def test_three_equal_wheels_are_one_filter():
    source, tint = noise(8, 8, peak=3), [0.5, 1.0, 2.0]
    result = run(source, KIND, **dict.fromkeys(PRIMARIES, tint))
    np.testing.assert_allclose(result[..., :3], source[..., :3] * tint, rtol=1e-5)
