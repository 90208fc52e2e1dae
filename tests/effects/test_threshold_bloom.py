import numpy as np

from support.pictures import LUMA, noise, run
from support.reduced import iterated


def test_it_adds_the_iterated_blur_of_the_bright_parts():
    source = noise(61, 43, peak=2.5)
    color = source[..., :3]
    bright = color * (color @ LUMA - 0.9).clip(0, 1)[..., None]
    result = run(source, "threshold_bloom", threshold=0.9, intensity=1.5)
    np.testing.assert_allclose(
        result[..., :3], color + 1.5 * iterated(bright, 3, 0.6, 2), atol=5e-3
    )
