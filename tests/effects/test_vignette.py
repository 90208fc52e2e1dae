import numpy as np
import pytest

from support.pictures import centroid, flat, pixel_centers, run

WHITE = flat(160, 90, (1, 1, 1, 1))


def test_it_multiplies_toward_its_color_along_a_smooth_step():
    x, y = pixel_centers(160, 90)
    distance = np.hypot(x - 80, y - 45) / np.hypot(80, 45)
    t = ((distance - 0.45) / 0.45).clip(0, 1)
    weight = 0.8 * t * t * (3 - 2 * t)
    params = {"intensity": 0.8, "size": 0.9, "softness": 0.5, "roundness": 1, "color": [0.5, 0, 1]}
    expected = 4 * (1 - weight[..., None] * (0.5, 1, 0))
    result = run(flat(160, 90, (4, 4, 4, 1)), "vignette", **params)
    np.testing.assert_allclose(result[..., :3], expected, atol=2e-3)


@pytest.mark.parametrize("roundness", [0, -1])
def test_unless_it_is_round_it_treats_all_four_sides_alike(roundness):
    result = run(WHITE, "vignette", roundness=roundness)[..., 0]
    assert result[45, 0] == pytest.approx(result[0, 80], abs=0.02)
    assert result[0, 0] == pytest.approx(0.25, abs=0.01)
    assert result[45, 80] == 1


def test_it_follows_its_center():
    result = run(WHITE, "vignette", intensity=1, size=0.3, center=[0.25, 0.6])[..., 0]
    np.testing.assert_allclose(centroid(result) + 0.5, (40, 54), atol=0.05)
