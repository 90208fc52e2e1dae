import numpy as np
import pytest

from support.pictures import flat, impulse, pixel_centers, run, to_linear, to_srgb


def edge(angle):
    """A jagged edge, and the share of each pixel that it truly covers."""
    x, y = pixel_centers(64, 64)
    across = (y - 32.2) * np.cos(angle) - (x - 32) * np.sin(angle)
    width = max(abs(np.cos(angle)), abs(np.sin(angle)))
    return (across > 0)[..., None], np.clip(across / width + 0.5, 0, 1)


@pytest.mark.parametrize("angle", [0.05, 0.15, -0.3, 1.4, 1.7, 3.0])
@pytest.mark.parametrize("color", [(1, 1, 1, 1), (0, 1, 0, 1)])
def test_a_jagged_edge_comes_close_to_its_true_coverage(angle, color):
    is_inside, exact = edge(angle)
    source = np.where(is_inside, color, (0, 0, 0, 1))
    result = to_srgb(run(source, "fxaa", subpixel=0)[..., 1])
    error, jagged = (np.abs(x - exact)[12:-12, 12:-12].sum() for x in (result, source[..., 1]))
    assert error < 0.4 * jagged


def test_a_black_outline_on_transparent_film_is_smoothed_too():
    is_inside, exact = edge(0.15)
    source = np.where(is_inside, (0, 0, 0, 1), 0)
    error, jagged = (
        np.abs(x[..., 3] - exact)[12:-12, 12:-12].sum()
        for x in (run(source, "fxaa", subpixel=0), source)
    )
    assert error < 0.4 * jagged


def test_straight_edges_and_faint_texture_are_left_alone():
    source = flat(64, 64)
    source[..., :3] = to_linear(0.6 + 0.04 * np.random.default_rng(0).random((64, 64, 1)))
    source[:, 30:, :3] = 0
    np.testing.assert_allclose(run(source, "fxaa", subpixel=0), source, atol=1e-5)


def test_subpixel_softens_a_lone_pixel():
    peaks = [run(impulse(9, 9, 1), "fxaa", subpixel=x)[4, 4, 0] for x in (0, 0.4)]
    assert peaks[1] < 0.9 * peaks[0]
