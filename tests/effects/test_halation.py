import numpy as np
import pytest

from support.pictures import flat, impulse, run


def test_a_rim_of_the_tint_lies_on_the_dark_side_of_an_edge_alone():
    source = flat(128, 16)
    source[:, 64:, :3] = 8
    rim = (run(source, "halation", radius=20, intensity=1, tint=[1, 0.25, 0]) - source)[8, :, :3]
    assert np.abs(rim[64:]).max() < 1e-4
    assert 0.4 < rim[63, 0] / (8 - 0.8) < 0.5  # beside the edge, nearly half its view is lit
    assert (np.diff(rim[:64, 0]) >= 0).all()
    np.testing.assert_allclose(rim[:64, 1:], rim[:64, :1] * (0.25, 0), atol=1e-5)


def test_the_intensity_is_the_share_of_the_excess_light_that_comes_back():
    source = impulse(128, 128)
    rim = run(source, "halation", intensity=0.5, threshold=20) - source
    assert rim[..., 0].sum() == pytest.approx(0.5 * 80, rel=0.02)
