import numpy as np
import pytest

from support.pictures import centroid, flat, run


def shifts(at, **params):
    """How far each channel of a small square moves."""
    source = flat(320, 240)
    source[at[1] - 2 : at[1] + 2, at[0] - 2 : at[0] + 2, :3] = 1
    result = run(source, "chromatic_aberration", **params)
    return np.array([centroid(result[..., i]) - centroid(source[..., i]) for i in range(3)])


@pytest.mark.parametrize("spectral", [True, False])
@pytest.mark.parametrize(("falloff", "share"), [(1, 0.5), (2, 0.25)])
def test_half_way_to_the_corner_red_moves_out_and_blue_in(spectral, falloff, share):
    outward = 4 * share * np.array([0.8, 0.6])
    moved = shifts((240, 180), amount=4, falloff=falloff, spectral=spectral)
    np.testing.assert_allclose(moved, [outward, (0, 0), -outward], atol=0.1)


def test_its_center_stays_in_place():
    assert np.abs(shifts((80, 60), amount=10, center=[0.25, 0.25])).max() < 0.01


def test_the_amount_follows_the_frame():
    np.testing.assert_allclose(
        shifts((240, 180), amount=3, reference_height=120), shifts((240, 180), amount=6), atol=1e-3
    )


def test_a_wide_spectrum_has_no_gaps():
    source = flat(400, 3)
    source[:, 360:362, :3] = 1
    green = run(source, "chromatic_aberration", amount=20, falloff=1)[1, 348:374, 1]
    assert green.min() > 0.1 * green.max()
