import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support.pictures import effect, flat, noise, pixel_centers, preset, run, to_linear, to_srgb


def from_levels(levels):
    pixels = flat(*levels.shape[::-1])
    pixels[..., :3] = to_linear(levels / 255)[..., None]
    return pixels


def debanded(levels, **params):
    return 255 * to_srgb(run(from_levels(levels), "deband", **params)[..., 0])


def test_the_steps_of_an_eight_bit_gradient_go():
    x, y = pixel_centers(160, 96)
    smooth = 60 + x / 20 + y / 70
    banded = np.round(smooth)
    error, before = (
        (z - smooth)[16:-16, 16:-16].std() for z in (debanded(banded, radius=20), banded)
    )
    assert error < 0.4 * before


def test_an_edge_and_the_slope_beside_it_keep_their_values():
    x, _ = pixel_centers(96, 48)
    levels = 60 + x / 20 + 40 * (x > 48)
    assert np.abs(debanded(levels, radius=20) - levels).max() < 0.3


def test_texture_is_kept():
    source = noise(48, 48)
    np.testing.assert_allclose(run(source, "deband"), source, atol=0.01)


def test_dither_has_no_bias_changes_with_the_frame_and_leaves_black():
    levels = np.full((64, 64), 100.0)
    assert np.abs(debanded(levels) - 100).max() < 1e-3
    dithered = debanded(levels, dither=2)
    assert dithered.mean() == pytest.approx(100, abs=0.05)
    assert dithered.std() == pytest.approx(2 / np.sqrt(6), rel=0.05)
    assert debanded(0 * levels, dither=2).max() == 0
    processor = api.Processor(preset(effect("deband", dither=2)))
    first, second = (processor.process(from_levels(levels), frame=n) for n in (1, 2))
    processor.free()
    assert not np.array_equal(first, second)
