import numpy as np
import pytest

from support.effect_checks import assert_pixel_aspect_is_respected
from support.pictures import bilinear, effect, exact_gaussian, noise, pixel_centers, run


@pytest.mark.parametrize(("zoom", "spin"), [(0.4, 0), (0, 0.5), (0.3, -0.4)])
def test_it_is_the_mean_along_a_spiral_about_the_center(zoom, spin):
    source = exact_gaussian(noise(120, 80, peak=4), 3)
    x, y = pixel_centers(120, 80)
    offset = x - 54 + 1j * (y - 40)
    path = [offset * np.exp(t * (zoom + 1j * spin)) for t in (np.arange(40) + 0.5) / 40 - 0.5]
    expected = np.mean([bilinear(source, 54 + at.real, 40 + at.imag) for at in path], axis=0)
    result = run(source, "radial_blur", zoom=zoom, spin=spin, center=[0.45, 0.5], clear_radius=0)
    near = np.abs(offset) < 30
    np.testing.assert_allclose(result[near], expected[near], atol=0.015)


def test_the_clear_radius_stays_sharp():
    source = noise(120, 80)
    x, y = pixel_centers(120, 80)
    distance = np.hypot(x - 60, y - 40)
    result = run(source, "radial_blur", zoom=0.5, spin=0.5, clear_radius=0.25)
    np.testing.assert_allclose(result[distance < 20], source[distance < 20], atol=1e-3)
    assert result[(distance > 32) & (distance < 38), 0].std() < 0.1


def test_a_spin_is_round_on_pixels_that_are_not_square():
    assert_pixel_aspect_is_respected(effect("radial_blur", spin=0.5))
