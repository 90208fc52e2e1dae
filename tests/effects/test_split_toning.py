import numpy as np

from support.pictures import LUMA, flat, run, to_linear, to_srgb


def toned(levels, **params):
    source = flat(len(levels), 1)
    source[0, :, :3] = to_linear(levels)[:, None]
    return to_srgb(run(source, "split_toning", **params)[0, :, :3])


def test_shadows_turn_teal_and_highlights_orange():
    shadow, highlight = toned([0.2, 0.75])
    assert shadow[2] > shadow[0] + 0.05
    assert highlight[0] > highlight[2] + 0.05


def test_grays_keep_their_brightness_and_the_ends_stay_gray():
    levels = np.linspace(0, 2, 21)
    result = toned(levels)
    np.testing.assert_allclose(result @ LUMA, levels, atol=1e-4)
    assert np.ptp(result[[0, 10, 20]], axis=1).max() < 1e-5


def test_balance_hands_the_middle_to_either_hue():
    (warm,), (cool,) = toned([0.45], balance=1), toned([0.45], balance=-1)
    assert warm[0] > warm[2]
    assert cool[0] < cool[2]
