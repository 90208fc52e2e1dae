import numpy as np
import pytest

from support.pictures import flat, impulse, noise, pixel_centers, run

FAR_FROM_THE_BAND = {"center": [0.5, -5]}


def test_the_band_is_untouched_and_turns_with_the_angle():
    source = noise(100, 100)
    band = {"center": [0.3, 0.6], "width": 0.2, "falloff": 0.1}
    level, upright = (run(source, "tilt_shift", angle=turn, **band) for turn in (0, np.pi / 2))
    np.testing.assert_array_equal(level[50:70], source[50:70])
    np.testing.assert_array_equal(upright[:, 20:40], source[:, 20:40])
    assert max(level[5:35, :, 0].std(), upright[:, 55:95, 0].std()) < 0.04


@pytest.mark.parametrize("radius", [1.5, 6, 20, 50])
def test_a_point_spreads_as_far_as_a_disc_of_the_radius(radius):
    light = run(impulse(160, 160), "tilt_shift", radius=radius, **FAR_FROM_THE_BAND)[..., 0]
    x, y = pixel_centers(160, 160)
    squares = (x - 80.5) ** 2 + (y - 80.5) ** 2
    assert np.sqrt(2 * np.average(squares, weights=light)) == pytest.approx(radius, rel=0.05)


@pytest.mark.parametrize("radius", [12, 20, 50])
def test_the_disc_is_evenly_filled(radius):
    light = run(impulse(160, 160), "tilt_shift", radius=radius, **FAR_FROM_THE_BAND)[..., 0]
    x, y = pixel_centers(160, 160)
    inside = light[np.hypot(x - 80.5, y - 80.5) < 0.7 * radius]
    assert inside.std() < 0.15 * inside.mean()


def test_the_blur_grows_steadily_away_from_the_band():
    source = flat(64, 120)
    source[:, 32:, :3] = 1
    result = run(source, "tilt_shift", center=[0.5, 0], width=0, falloff=1, radius=16)
    spilled = result[:, :32, 0].sum(axis=1)
    assert spilled[0] < 0.01 < 3 < spilled[-1]
    assert -0.005 < np.diff(spilled).min() < np.diff(spilled).max() < 0.03 * spilled[-1]
