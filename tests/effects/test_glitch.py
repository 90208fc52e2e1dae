import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support.crops import run_on_crop
from support.pictures import LUMA, effect, flat, impulse, noise, preset, run, to_srgb

OFF = dict.fromkeys(("tears", "blocks", "split", "jitter"), 0)


def frames(source, numbers, **params):
    processor = api.Processor(preset(effect("glitch", **params)))
    return [processor.process(source, frame=number) for number in numbers]


def test_split_moves_red_and_blue_apart_and_leaves_green():
    result = run(impulse(21, 3, 1.0), "glitch", **OFF | {"split": 4})
    assert list(result[1, :, :3].argmax(axis=0)) == [6, 10, 14]


def test_tears_and_jitter_move_rows_sideways_only():
    stripes = np.repeat(noise(1, 64), 48, axis=1)
    params = OFF | {"tears": 1, "jitter": 5}
    np.testing.assert_allclose(run(stripes, "glitch", **params), stripes, atol=1e-4)
    assert abs(run(noise(48, 64), "glitch", **params) - noise(48, 64)).mean() > 0.05


def test_bleed_smears_color_to_the_right_and_keeps_brightness_sharp():
    source = flat(32, 2, (0.2, 0.2, 0.2, 1))
    source[:, :16, :3] = (0.5, 0.1, 0.1)
    result = to_srgb(run(source, "glitch", **OFF | {"bleed": 7})[0, :, :3])
    np.testing.assert_allclose(result @ LUMA, to_srgb(source[0, :, :3]) @ LUMA, atol=1e-3)
    redness = result[:, 0] - result[:, 1]
    assert (np.diff(redness[15:24]) < 0).all()
    assert abs(redness[23:]).max() < 1e-4


def test_the_damage_follows_speed_and_seed_and_not_the_frames_before(scene):
    source = noise(48, 32)
    first, held, changed = frames(source, (4, 7, 8), speed=6)  # four frames each, at 24 fps
    assert np.array_equal(first, held)
    assert not np.array_equal(first, changed)
    assert np.array_equal(frames(source, [8], speed=6)[0], changed)
    assert not np.array_equal(frames(source, [8], speed=6, seed=1)[0], changed)


def test_frequency_is_the_share_of_damaged_frames(scene):
    source = noise(16, 16)
    results = frames(source, range(0, 900, 3), **OFF | {"tears": 1, "frequency": 0.3, "speed": 24})
    damaged = [abs(result - source).max() > 0.01 for result in results]
    assert np.mean(damaged) == pytest.approx(0.3, abs=0.08)


def test_the_tracking_band_rolls_upward(scene):
    results = frames(flat(128, 270), (24, 48), **OFF | {"tracking": 1, "speed": 10})
    heights = [np.average(np.arange(20, 270), weights=x[20:, :, 0].sum(axis=1)) for x in results]
    assert heights[1] - heights[0] == pytest.approx(27, abs=6)


def test_the_same_bands_tear_at_any_resolution_and_in_a_border_render():
    def ramp(side):
        pixels = flat(side, side)
        pixels[..., :3] = ((np.arange(side) + 0.5) / side)[:, None]
        return pixels

    params = OFF | {"tears": 1, "blocks": 1}
    small, large = (run(ramp(side), "glitch", **params) for side in (64, 320))
    assert (abs(large[2::5, 2::5] - small) < 0.02).mean() > 0.99
    part, whole = run_on_crop(flat(64, 64), "glitch", tracking=1)
    assert whole[..., 0].any()
    np.testing.assert_allclose(part, whole, atol=1e-3)
