import numpy as np
import pytest

from support.pictures import impulse, pixel_centers, run


@pytest.mark.parametrize("length", [10, 33, 64, 150])
@pytest.mark.parametrize("angle", [0, 0.6, -2])
def test_a_point_becomes_a_thin_line_of_that_length_and_angle(length, angle):
    light = run(impulse(180, 180), "directional_blur", length=length, angle=angle)[..., 0]
    x, y = (part - 90.5 for part in pixel_centers(180, 180))
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    assert np.sqrt(12 * np.average(along**2, weights=light)) == pytest.approx(length, rel=0.03)
    assert np.average(across**2, weights=light) < 0.8


@pytest.mark.parametrize("length", [15, 50, 64, 230])
def test_the_line_of_an_anti_aliased_highlight_is_even(length):
    source = impulse(256, 3, value=50)
    source[1, (127, 129), :3] = 25
    light = run(source, "directional_blur", length=length)[1, :, 0]
    reach = length // 2 - 4
    np.testing.assert_allclose(light[128 - reach : 129 + reach], 100 / length, rtol=0.03)


def test_the_line_of_a_single_pixel_is_even_at_any_length():
    for length in np.geomspace(16, 240, 40):
        light = run(impulse(256, 1), "directional_blur", length=length)[0, :, 0]
        reach = int(length / 2) - 5
        np.testing.assert_allclose(light[128 - reach : 129 + reach], 100 / length, rtol=0.04)
