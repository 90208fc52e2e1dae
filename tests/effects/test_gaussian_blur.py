import numpy as np
import pytest

from support.pictures import exact_gaussian, impulse, noise, run

RADII = [0.7, 2, 5, 7.7, 7.9, 12, 15.5, 15.7, 31.3, 64, 100]


@pytest.mark.parametrize("radius", RADII)
@pytest.mark.parametrize("at", [(128, 65), (133, 60)])
def test_an_impulse_is_within_two_percent_of_the_peak_of_a_true_gaussian(radius, at):
    source = impulse(257, 131, at=at)
    exact = exact_gaussian(source[..., 0], radius / 3)
    blurred = run(source, "gaussian_blur", radius=radius)[..., 0]
    assert np.abs(blurred - exact).max() < 0.02 * exact.max()


@pytest.mark.parametrize("radius", [5, 20, 90])
def test_it_clamps_at_the_border(radius):
    source = noise(101, 67)
    source[0, :, :3] = source[:, -1, :3] = 4
    exact = exact_gaussian(source, radius / 3)
    assert np.abs(run(source, "gaussian_blur", radius=radius) - exact).max() < 0.02 * exact.max()


def test_a_growing_radius_shows_no_step():
    source = impulse(160, 160)
    radii = np.geomspace(5, 70, 120)
    peaks = np.array([run(source, "gaussian_blur", radius=r)[80, 80, 0] for r in radii])
    # A Gaussian's peak falls with the square of its radius.
    assert np.abs(np.diff(np.log(peaks * radii**2))).max() < 0.02
