import numpy as np
import pytest

from support.pictures import LUMA, flat, noise, run, to_linear, to_srgb


@pytest.mark.parametrize("values", [(1.3, 0.4, 1.5), (0.7, 2.5, 0.6), (2, 0, 1)])
def test_brightness_then_saturation_then_contrast(values):
    brightness, saturation, contrast = values
    source = noise(16, 16, peak=3)
    color = to_srgb(source[..., :3]) * brightness
    gray = (color @ LUMA)[..., None]
    color = 0.5 + (gray + (color - gray) * saturation - 0.5) * contrast
    result = run(
        source, "color_adjust", brightness=brightness, saturation=saturation, contrast=contrast
    )
    np.testing.assert_allclose(result[..., :3], to_linear(color.clip(0)), rtol=1e-3, atol=1e-5)


def test_pure_green_turns_the_gray_of_its_luma():
    result = run(flat(2, 2, (0, 1, 0, 1)), "color_adjust", saturation=0)
    np.testing.assert_allclose(to_srgb(result[..., :3]), 0.7152, atol=1e-4)
