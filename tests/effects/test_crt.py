import numpy as np
import pytest

from support.crops import run_on_crop
from support.pictures import centroid, flat, impulse, noise, run

FLAT_GLASS = {"curvature": 0, "corners": 0, "lines": 16}


def shown(level, side=96, **params):
    return run(flat(side, side, (level, level, level, 1)), "crt", **FLAT_GLASS | params)[..., :3]


@pytest.mark.parametrize("grille", ["stripes", "dots"])
@pytest.mark.parametrize("level", [0.05, 0.4, 0.9, 1.0])
def test_lines_and_phosphors_keep_brightness_and_color_and_never_clip(level, grille):
    result = shown(level, grille=grille, scanlines=1, phosphors=1)
    np.testing.assert_allclose(result.mean(axis=(0, 1)), level, rtol=0.01)
    assert 0 <= result.min() <= result.max() <= 1 + 1e-5


@pytest.mark.parametrize("side", [64, 256])
def test_the_number_of_lines_is_the_same_at_any_resolution(side):
    column = shown(0.2, side)[:, 5, 1]
    assert abs(np.fft.rfft(column - column.mean())).argmax() == 16
    assert column.min() < 0.6 * column.max()


def test_lines_too_fine_to_draw_leave_no_moire():
    np.testing.assert_allclose(shown(0.2, lines=90), 0.2, atol=1e-4)


@pytest.mark.parametrize("lines", [33, 48, 90, 500])
def test_lines_that_are_kept_visible_are_three_pixels_apart_and_keep_the_brightness(lines):
    column = shown(0.2, lines=lines, keep_visible=True, phosphors=0)[:, 5, 1]
    np.testing.assert_allclose(column, shown(0.2, lines=32, phosphors=0)[:, 5, 1], atol=1e-3)
    assert column.min() < 0.8 * column.max()


def test_the_phosphors_run_red_green_blue():
    assert list(shown(0.2, 48)[1, :6].argmax(axis=-1)) == [0, 1, 2, 0, 1, 2]


def test_curved_glass_is_symmetric_with_black_corners_and_an_untouched_middle():
    result = shown(0.5, curvature=1, corners=0.5, scanlines=0, phosphors=0)
    np.testing.assert_allclose(result, result[::-1, ::-1], atol=1e-4)
    assert not result[:3, :3].any()
    np.testing.assert_allclose(result[48, 48], 0.5, atol=1e-3)


def test_a_spot_stays_in_place_and_keeps_its_light():
    params = FLAT_GLASS | {"scanlines": 0, "phosphors": 0, "glow": 1}
    green = run(impulse(97, 65, 1.0), "crt", **params)[..., 1]
    np.testing.assert_allclose(centroid(green), (48, 32), atol=0.05)
    assert green.sum() == pytest.approx(1, rel=0.01)


def test_a_border_render_shows_its_part_of_the_tube():
    part, whole = run_on_crop(noise(96, 64), "crt", lines=20)
    np.testing.assert_allclose(part[8:-8, 8:-8], whole[8:-8, 8:-8], atol=2e-3)
