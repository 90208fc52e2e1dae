import numpy as np

from support.pictures import noise, run


def test_each_weight_carries_the_channel_that_it_names():
    source = noise(16, 8, peak=4)
    red, green, blue = np.moveaxis(source[..., :3], -1, 0)
    weights = {"red_from_blue": 0.5, "green_from_green": 0, "green_from_red": 2}
    result = run(source, "channel_mixer", **weights, blue_from_green=-1)
    expected = np.stack([red + 0.5 * blue, 2 * red, np.maximum(blue - green, 0)], axis=-1)
    np.testing.assert_allclose(result[..., :3], expected, atol=1e-5)
