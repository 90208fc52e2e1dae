import numpy as np
import pytest

from support.effect_checks import assert_pixel_aspect_is_respected
from support.pictures import flat, run, to_linear, to_srgb
from support.samples import at_work


def sharpened(row, **params):
    """A row of gamma-encoded grays."""
    pixels = flat(len(row), 4)
    pixels[..., :3] = to_linear(row)[:, None]
    return to_srgb(run(pixels, "sharpen", **({"radius": 1} | params))[2, :, 0])


def test_faint_detail_gains_as_an_unsharp_mask_would():
    wave = 0.002 * np.sin(np.arange(64) * 0.5)
    gain = 1 + 3 * 0.6 * (1 - np.cos(0.5)) / 2
    result = sharpened(0.5 + wave, amount=0.6) - 0.5
    assert result[4:-4].std() / wave[4:-4].std() == pytest.approx(gain, rel=0.03)


def test_an_even_slope_is_left_alone():
    row = np.linspace(0.1, 3, 32)
    np.testing.assert_allclose(sharpened(row)[1:-1], row[1:-1], atol=1e-4)


@pytest.mark.parametrize("bright", [1.0, 40.0])
def test_a_hard_edge_gets_no_halo(bright):
    row = np.repeat([0.02, bright], 8)
    result = sharpened(row, amount=4)
    assert result.min() > 0.02 - 0.006
    assert result.max() < 1.006 * bright


def test_a_soft_edge_gets_steeper_above_white_too():
    for level in (0.4, 4):
        row = level * (1 + 0.2 * np.tanh(np.arange(-8, 8) + 0.5))
        assert np.diff(sharpened(row)).max() > 1.15 * np.diff(row).max()


def test_an_outline_on_transparent_film_is_no_edge():
    source = flat(16, 4, (0, 0, 0, 0))
    source[:, :8], source[:, 8] = (0.4, 0.3, 0.2, 1), (0.2, 0.15, 0.1, 0.5)
    np.testing.assert_allclose(run(source, "sharpen", amount=2), source, atol=1e-5)


def test_it_looks_the_same_on_pixels_that_are_not_square():
    assert_pixel_aspect_is_respected(at_work("sharpen"))
