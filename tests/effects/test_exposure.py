import numpy as np

from bl_ext.user_default.postfx import api
from support.effect_checks import assert_the_working_space_does_not_matter
from support.pictures import effect, noise, preset, run
from support.samples import at_work


def test_each_stop_doubles_the_light():
    source = noise(16, 8, peak=50)
    result = run(source, "exposure", stops=2.5)
    np.testing.assert_allclose(result[..., :3], source[..., :3] * 2**2.5, rtol=1e-5)
    assert (result[..., 3] == 1).all()


def test_six_stops_down_and_up_again_shows_no_banding():
    source = noise(32, 32)
    stack = preset(
        effect("exposure", stops=-6),
        effect("gaussian_blur", radius=0.01),  # so that the dark picture is stored
        effect("exposure", stops=6),
    )
    np.testing.assert_allclose(api.apply(source, stack), source, rtol=1e-4)


def test_it_does_the_same_in_a_wider_working_space():
    assert_the_working_space_does_not_matter(at_work("exposure"))
