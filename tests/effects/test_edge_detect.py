import numpy as np
import pytest

from support.pictures import LUMA, bilinear, flat, noise, pixel_centers, run, to_linear, to_srgb


@pytest.mark.parametrize("width", [0.4, 1, 1.7, 3, 25])
@pytest.mark.parametrize("height", [3, 20, 21])
def test_it_is_sobel_on_limited_luma(width, height):
    source = noise(31, height, peak=1.8)
    gamma = to_srgb(source[..., :3])
    lumas = (gamma @ LUMA).clip(0, 1)[..., None]
    x, y = pixel_centers(31, height)
    gx = gy = 0
    for i in (-1, 0, 1):
        for j in (-1, 0, 1):
            value = bilinear(lumas, x + i * width, y + j * width)
            gx, gy = gx + i * (2 - abs(j)) * value, gy + j * (2 - abs(i)) * value
    edge = (0.7 * (abs(gx) + abs(gy))).clip(0, 1)
    line, background = np.array([0.9, 0.1, 0.3]), np.array([0.2, 0.5, 0.8])
    under = gamma + (background - gamma) * 0.25
    result = run(
        source, "edge_detect", width=width, strength=0.7, edge_only=0.25,
        color=line.tolist(), background=background.tolist(),
    )  # fmt: skip
    np.testing.assert_allclose(result[..., :3], to_linear(under + (line - under) * edge), atol=0.01)


@pytest.mark.parametrize(("reference_height", "thickness"), [(16, 2), (8, 4), (4, 8)])
def test_pure_green_has_an_edge_whose_width_follows_the_frame(reference_height, thickness):
    source = flat(32, 16)
    source[:, 16:, 1] = 1
    result = run(source, "edge_detect", edge_only=1, reference_height=reference_height)
    assert (result[8, :, 0] < 0.5).sum() == thickness
