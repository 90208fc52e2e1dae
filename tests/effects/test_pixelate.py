import numpy as np
import pytest

from support.crops import run_on_crop
from support.pictures import noise, run


def cell_means(pixels, width, height):
    rows, columns = np.indices(pixels.shape[:2]) + 0.5
    cells = (rows // height * 1000 + columns // width).astype(int)
    result = np.empty(pixels.shape)
    for cell in np.unique(cells):
        result[cells == cell] = pixels[cells == cell].mean(axis=0)
    return result


@pytest.mark.parametrize(("size", "aspect"), [(8, 1), (5, 2), (3.37, 1), (500, 1), (0.2, 1)])
def test_each_cell_is_the_exact_mean_of_its_pixels(size, aspect):
    source = noise(43, 29, peak=5)
    expected = cell_means(source, max(size * aspect, 1), max(size, 1))
    np.testing.assert_allclose(
        run(source, "pixelate", size=size, aspect=aspect), expected, atol=1e-4
    )


def test_center_repeats_the_middle_pixel():
    source = noise(20, 15)
    expected = source[2::5, 2::5].repeat(5, axis=0).repeat(5, axis=1)
    assert np.array_equal(run(source, "pixelate", size=5, sampling="center"), expected)


def test_the_cells_are_the_same_at_any_resolution():
    small = noise(24, 16)
    large = small.repeat(4, axis=0).repeat(4, axis=1)
    results = [run(x, "pixelate", size=270, reference_height=1080) for x in (small, large)]
    np.testing.assert_allclose(results[1][::4, ::4], results[0], atol=1e-5)


def test_a_border_render_keeps_the_grid():
    part, whole = run_on_crop(noise(64, 48), "pixelate", size=6)
    np.testing.assert_allclose(part[6:-6, 6:-6], whole[6:-6, 6:-6], atol=1e-5)
