import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support.pictures import effect, flat, preset, run

GRAY = flat(192, 192, (0.18, 0.18, 0.18, 1))


def grain(source=GRAY, **params):
    return run(source, "film_grain", **params)[..., :3] / source[..., :3] - 1


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize("saturation", [0, 0.5, 1])
def test_the_intensity_is_a_standard_deviation_and_the_mean_is_kept(saturation):
    change = grain(intensity=0.1, size=4, saturation=saturation)
    assert change.std() == pytest.approx(0.1, rel=0.06)
    assert abs(change.mean()) < 0.005


def test_saturation_parts_the_channels():
    silver, dyes = grain(saturation=0), grain(saturation=1)
    np.testing.assert_allclose(silver[..., 0], silver[..., 2], atol=1e-6)
    assert abs(correlation(dyes[..., 0], dyes[..., 2])) < 0.05


def test_shadows_are_grainier_but_black_stays_black():
    assert grain(flat(64, 64, (0.02, 0.02, 0.02, 1))).std() > 1.4 * grain().std()
    assert run(flat(16, 16), "film_grain", intensity=1)[..., :3].max() == 0
    assert run(GRAY, "film_grain", intensity=1).min() >= 0


def test_it_has_no_direction():
    change = grain(size=3)[..., 0]
    across, up = correlation(change[:, 1:], change[:, :-1]), correlation(change[1:], change[:-1])
    assert across > 0.4
    assert across == pytest.approx(up, abs=0.03)


@pytest.mark.parametrize(("animated", "expected"), [(True, 0), (False, 1)])
def test_each_frame_has_new_grain_if_it_is_animated(animated, expected):
    processor = api.Processor(preset(effect("film_grain", animated=animated)))
    first, second = (processor.process(GRAY, frame=frame)[..., 0] for frame in (1, 2))
    assert correlation(first, second) == pytest.approx(expected, abs=0.05)


def test_a_small_frame_is_as_grainy_as_a_large_one_scaled_down():
    large = grain(size=2, reference_height=192).reshape(48, 4, 48, 4, 3).mean(axis=(1, 3))
    small = grain(GRAY[:48, :48], size=2, reference_height=192)
    assert small.std() == pytest.approx(large.std(), rel=0.2)
