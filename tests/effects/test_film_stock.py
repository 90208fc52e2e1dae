import numpy as np
import pytest

from support.pictures import flat, run

STOPS = np.linspace(-12, 12, 97)


def printed(light, **params):
    source = flat(len(light), 1)
    source[0, :, :3] = np.reshape(light, (len(light), -1))
    return run(source, "film_stock", **{"grain": 0} | params)[0, :, :3].astype(float)


@pytest.mark.parametrize("fade", [0, 1])
def test_gray_prints_as_gray_with_the_contrast_asked_for(fade):
    low, gray, high = printed(0.18 * 2 ** np.array([-0.05, 0, 0.05]), crossover=0, fade=fade)
    np.testing.assert_allclose(gray, 0.18, rtol=1e-3)
    np.testing.assert_allclose(np.log2(high / low) / 0.1, 1.25, rtol=0.05)


def test_the_curve_rises_from_a_toe_to_a_shoulder_under_white():
    curve = printed(0.18 * 2**STOPS)[:, 1]
    slopes = np.diff(np.log2(curve)) * 4
    assert slopes.min() > 0
    assert max(slopes[0], slopes[-1]) < 0.02
    assert 1e-3 < curve[0] < 5e-3
    assert 0.97 < curve[-1] < 1


def test_crossover_cools_shadows_and_warms_highlights():
    shadow, gray, highlight = printed([0.04, 0.18, 0.8], crossover=1)
    assert shadow[2] > 1.1 * shadow[0]
    assert highlight[0] > 1.05 * highlight[2]
    np.testing.assert_allclose(gray, 0.18, rtol=1e-3)


def test_a_pure_light_burns_out_to_white():
    assert printed([(0, 0, 5000)]).min() > 0.9


def test_grain_varies_the_negatives_density_by_its_root():
    """Through the curve backward, which holds the negative's gamma of 0.6 on its straight part."""
    curve = printed(0.18 * 2**STOPS)[:, 1]

    def deviation(stops):
        source = flat(96, 96, (*[0.18 * 2**stops] * 3, 1))
        grainy = run(source, "film_stock", grain=0.01, grain_size=4)[..., 1]
        return 0.6 * np.log10(2) * np.interp(grainy, curve, STOPS).std()

    assert deviation(0) == pytest.approx(0.01, rel=0.1)
    assert deviation(3) / deviation(0) == pytest.approx(np.sqrt(1.54 / 1.01), rel=0.06)


def test_no_saturation_is_black_and_white():
    assert (
        np.ptp(printed([(0.02,) * 3, (1.5,) * 3, (1, 0.2, 0)], saturation=0), axis=1).max() < 1e-6
    )


def test_keep_white_follows_the_view_transform_and_spares_the_midtones(scene):
    source = np.ones((1, 3, 4), dtype=np.float32)
    source[0, :, :3] = [[0.18], [1], [4]]

    def printed(**params):
        return run(source, "film_stock", grain=0, crossover=0, **params)[0, :, 1]

    gray, white, lamp = printed(keep_white=True)
    assert gray == pytest.approx(0.18, abs=0.003)
    assert white == pytest.approx(0.94, abs=1e-3)
    assert white < lamp < 1
    scene.view_settings.view_transform = "AgX"
    np.testing.assert_allclose(printed(keep_white=True), printed(), atol=1e-6)
