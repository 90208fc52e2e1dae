import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.stack import presets
from support.effect_checks import assert_the_working_space_does_not_matter
from support.pictures import LUMA, effect, flat, noise, preset, run
from support.samples import at_work


def gray(level):
    return flat(12, 9, (level, level, level, 1))


def stops_over_time(levels, **params):
    """The exposure on each frame; `levels` maps frame numbers to a gray."""
    processor = api.Processor(preset(effect("auto_exposure", **params)))
    gains = [processor.process(gray(x), frame=frame)[0, 0, 0] / x for frame, x in levels]
    processor.free()
    return np.log2(gains)


@pytest.mark.parametrize("size", [(5, 3), (131, 67)])
def test_a_first_frame_has_its_geometric_mean_at_middle_gray(size):
    source = noise(*size, peak=7)
    mean = np.exp(np.log(source[..., :3] @ LUMA).mean())
    result = run(source, "auto_exposure", metering="average", compensation=1)
    np.testing.assert_allclose(result[..., :3], source[..., :3] * 0.36 / mean, rtol=1e-3)


def test_it_keeps_to_its_limits():
    for level, stops in ((1e-3, 2), (1e4, -3)):
        assert stops_over_time([(1, level)], max_brighten=2, max_darken=3) == pytest.approx(stops)


def test_black_and_transparent_pixels_do_not_count():
    source = flat(30, 10, (0.25, 0.25, 0.25, 0.5))
    source[:, :10], source[:, 20:] = (0, 0, 0, 1), (0, 0, 0, 0)
    assert run(source, "auto_exposure")[5, 15] == pytest.approx([0.09, 0.09, 0.09, 0.5], rel=1e-3)


def test_metering_decides_how_much_the_middle_counts():
    source = flat(64, 64, (0.1, 0.1, 0.1, 1))
    source[16:48, 16:48, :3] = 2
    average, center, spot = (
        run(source, "auto_exposure", metering=mode)[32, 32, 0]
        for mode in ("average", "center", "spot")
    )
    assert average > 2 * center > 4 * spot
    assert spot == pytest.approx(0.18, rel=0.01)


@pytest.mark.parametrize("fps", [24, 60])
@pytest.mark.parametrize(("level", "wanted", "seconds"), [(0.18 / 4, 2, 1.0), (0.18 * 4, -2, 0.5)])
def test_it_is_halfway_after_the_set_time_whatever_the_frame_step(
    scene, fps, level, wanted, seconds
):
    scene.render.fps = fps
    last = int(seconds * fps)
    for frames in (range(1, last + 1), (3, last)):
        levels = [(0, 0.18), *((frame, level) for frame in frames)]
        stops = stops_over_time(levels, brighten_time=1, darken_time=0.5)
        assert stops[-1] == pytest.approx(wanted / 2, abs=1e-3)


def test_a_redraw_changes_nothing_and_a_scrub_back_adapts_at_once():
    stops = stops_over_time([(5, 0.18), (6, 0.72), (6, 0.72), (2, 0.72)])
    assert stops[1] == stops[2] > -0.5
    assert stops[3] == pytest.approx(-2, abs=1e-3)


def test_its_memory_is_how_long_the_widest_swing_shows(scene):
    frames = int(presets.parse(preset(effect("auto_exposure"))).memory(scene.render.fps))
    soon, late = (stops_over_time([(0, 1e3), (n, 1e-3)])[1] for n in (frames - 2, frames))
    assert 2 ** (4 - late) - 1 < 1 / 255 < 2 ** (4 - soon) - 1


def after_black(levels):
    processor = api.Processor(preset(effect("auto_exposure")))
    shown = [processor.process(gray(x), frame=frame)[0, 0, 0] for frame, x in enumerate(levels)]
    processor.free()
    return shown[-1]


@pytest.mark.parametrize("levels", [[0, 2], [2, 2, *[0] * 12, 2], [0, 0, 0.05]], ids=str)
def test_black_frames_leave_the_exposure_alone(levels):
    assert after_black(levels) == pytest.approx(0.18, rel=1e-3)


def test_a_black_frame_is_no_cut_but_a_long_darkness_is_forgotten_within_its_memory(scene):
    assert after_black([0.18, 0, 0.72]) > 0.55
    frames = int(presets.parse(preset(effect("auto_exposure"))).memory(scene.render.fps))
    assert after_black([0.01, *[0] * frames, 9]) == pytest.approx(0.18, rel=1 / 255)


def test_godots_metering_takes_the_plain_mean_of_the_brightest_channel():
    source = flat(16, 16)
    source[:4] = (0.2, 3.0, 1.0, 1)
    result = run(source, "auto_exposure", metering="mean")
    np.testing.assert_allclose(result[..., :3], source[..., :3] * 0.18 / 0.75, rtol=1e-4)


def test_it_does_the_same_in_a_wider_working_space():
    assert_the_working_space_does_not_matter(at_work("auto_exposure"))
