import numpy as np

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.stack import presets
from support.pictures import effect, flat, noise, preset

A, B, C = (noise(8, 6, seed) for seed in range(3))


def trails(persistence):
    return api.Processor(preset(effect("trails", persistence=persistence)))


def test_each_frame_is_mixed_with_the_last_result():
    processor = trails(0.8)
    np.testing.assert_array_equal(processor.process(A, frame=1), A)
    second = 0.2 * B + 0.8 * A
    np.testing.assert_allclose(processor.process(B, frame=2), second, atol=1e-6)
    np.testing.assert_allclose(processor.process(C, frame=3), 0.2 * C + 0.8 * second, atol=1e-6)


def test_a_redraw_does_not_advance_it():
    processor = trails(0.8)
    processor.process(A, frame=1)
    processor.process(B, frame=2)
    np.testing.assert_allclose(processor.process(C, frame=2), 0.2 * C + 0.8 * A, atol=1e-6)


def test_skipped_frames_fade_it_as_if_they_were_shown():
    processor = trails(0.5)
    processor.process(A, frame=1)
    np.testing.assert_allclose(processor.process(B, frame=4), (7 * B + A) / 8, atol=1e-6)


def test_going_back_starts_it_again():
    processor = trails(0.8)
    processor.process(A, frame=5)
    np.testing.assert_array_equal(processor.process(B, frame=2), B)


def test_a_trail_fades_to_nothing():
    processor = trails(0.95)
    processor.process(flat(2, 2, (1, 1, 1, 1)), frame=0)
    for frame in range(1, 111):
        result = processor.process(flat(2, 2), frame=frame)
    assert result[..., :3].max() < 1 / 255


def test_its_memory_outlasts_the_brightest_light():
    frames = presets.parse(preset(effect("trails", persistence=0.7))).memory(24)
    processor = trails(0.7)
    processor.process(flat(2, 2, (1e9, 1e9, 1e9, 1)), frame=0)
    assert processor.process(flat(2, 2), frame=int(frames) + 1)[..., :3].max() < 1 / 255 / 12.92
