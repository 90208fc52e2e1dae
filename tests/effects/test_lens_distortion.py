import numpy as np
import pytest

from support.pictures import bilinear, flat, impulse, noise, pixel_centers, run


def coordinates():
    """Each pixel holds its own offset from the center."""
    x, y = pixel_centers(160, 120)
    pixels = flat(160, 120, (0, 0, 1, 1))
    pixels[..., 0], pixels[..., 1] = x - 80, y - 60
    return pixels


@pytest.mark.parametrize("amount", [0.3, -0.2])
def test_it_follows_the_radial_model(amount):
    offset = coordinates()[..., :2]
    expected = offset * (1 + amount * (offset**2).sum(axis=2, keepdims=True) / 100**2) / 1.5
    result = run(coordinates(), "lens_distortion", amount=amount, fit=False, zoom=1.5)
    np.testing.assert_allclose(result[..., :2], expected, atol=0.01)


@pytest.mark.parametrize("amount", [0.5, -0.3])
def test_fit_just_fills_the_frame(amount):
    result = run(coordinates(), "lens_distortion", amount=amount)
    assert result[..., 2].min() > 0.999
    assert np.abs(result[..., :2] / (80, 60)).max() > 0.98


def test_without_fit_the_corners_are_black():
    result = run(flat(64, 48, (1, 1, 1, 1)), "lens_distortion", amount=0.4, fit=False)
    assert result[0, 0].tolist() == [0, 0, 0, 1]
    assert result[24, 32].tolist() == [1, 1, 1, 1]


def test_it_keeps_more_detail_than_bilinear_taps():
    source = noise(96, 96)
    result = run(source, "lens_distortion", amount=0.1)
    anywhere = np.random.default_rng(0).uniform(1, 95, (2, 10000))
    assert result[..., 0].std() > 1.1 * bilinear(source, *anywhere)[..., 0].std()


def test_a_highlight_gets_no_dark_ring():
    source = impulse(64, 48, value=1000, at=(45, 30))
    source[..., :3] += 0.2
    assert run(source, "lens_distortion", amount=0.3)[..., :3].min() > 0.199
