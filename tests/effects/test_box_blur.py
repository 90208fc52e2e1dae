import numpy as np
import pytest

from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from support.pictures import convolve, flat, impulse, noise, run
from support.reduced import enlarged, shrunk


def box(pixels, radius):
    reach = int(np.ceil(radius))
    kernel = (radius + 1 - np.abs(np.arange(-reach, reach + 1))).clip(0, 1) / (2 * radius + 1)
    return convolve(convolve(pixels, kernel, 0), kernel, 1)


@pytest.mark.parametrize("radius", [0.3, 1, 2.5, 3.6, 5, 6.25, 19.9, 23.5, 23.6, 31, 64, 150.5])
def test_it_is_the_exact_mean_clamped_at_the_border(radius):
    source = noise(83, 46)
    source[0, :, :3] = source[:, -1, :3] = 3
    np.testing.assert_allclose(
        run(source, "box_blur", radius=radius), box(source, radius), atol=1e-3
    )


@pytest.mark.parametrize("downsample", [2, 3, 4])
def test_the_radius_counts_texels_of_the_smaller_picture(downsample):
    source = noise(83, 46)
    expected = enlarged(box(shrunk(source, downsample), 4.5), downsample, source)
    result = run(source, "box_blur", radius=4.5, downsample=downsample)
    np.testing.assert_allclose(result, expected, atol=2e-3)


def test_a_point_becomes_a_square_whose_side_follows_the_frame():
    result = run(impulse(90, 90), "box_blur", radius=5, reference_height=30)[..., 0]
    np.testing.assert_allclose(result[29:62, 29:62], 100 / 33**2, rtol=1e-3)


def test_any_radius_takes_at_most_four_passes():
    for radius in (16, 64, 256, 1024):
        before = counters.drawn
        run(flat(8, 8), "box_blur", radius=radius)
        assert counters.drawn - before <= 4
