from dataclasses import replace

import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.frames.frame_state import read_shot, scene_depsgraph
from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download, upload
from bl_ext.user_default.postfx.scene import fcurves
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support import scenes
from support.pictures import bilinear, effect, flat, impulse, pixel_centers, preset, run
from support.pipelines import frame_of

PLACES = flat(64, 48)
PLACES[..., 0], PLACES[..., 1] = pixel_centers(64, 48)


def seen(frames, **params):
    """For each frame and pixel, the place in the picture that it shows, as x + iy."""
    processor = api.Processor(preset(effect("shake", **{"distance": 6} | params)))
    results = np.array([processor.process(PLACES, frame=frame) for frame in frames])
    processor.free()
    return results[..., 0] + 1j * results[..., 1]


def test_it_wanders_smoothly_within_its_distance_at_its_frequency():
    path = seen(range(96), fit=False, roll=0, roughness=0, frequency=2)[:, 24, 32] - (32.5 + 24.5j)
    for axis in (path.real, path.imag):
        assert 2 < np.abs(axis).max() <= 6
        assert np.abs(np.diff(axis)).max() < 2.1
        assert 12 <= np.count_nonzero(np.diff(np.diff(axis) > 0)) <= 16  # turns in four seconds
    assert np.abs(path.real - path.imag).max() > 1


def test_it_rolls_the_picture_as_a_whole():
    frames = seen(range(0, 48, 4), fit=False, roll=0.2)
    across, up = frames[:, 24, 42] - frames[:, 24, 22], frames[:, 34, 32] - frames[:, 14, 32]
    np.testing.assert_allclose(up, 1j * across, atol=0.1)
    np.testing.assert_allclose(np.abs(across), 20, atol=0.1)
    assert 0.03 < np.abs(np.angle(across)).max() <= 0.2


def test_it_fits_by_one_zoom_that_never_shows_an_edge():
    frames = seen(range(0, 96, 4), roll=0.1, roughness=0)
    for axis in (1, 2):
        steps = np.diff(frames, axis=axis)
        assert np.abs(steps - np.median(steps.real) - 1j * np.median(steps.imag)).max() < 0.3
    assert np.ptp(np.abs(frames[:, 24, 60] - frames[:, 24, 4])) < 0.1


def test_a_frame_does_not_depend_on_those_before_it():
    np.testing.assert_array_equal(seen([5, 6, 7])[2], seen([7])[0])
    assert np.abs(seen([7], seed=1) - seen([7])).max() > 0.1


def test_it_keeps_detail_and_draws_no_dark_ring():
    def waves(places):
        return np.sin(1.4 * places.real + 0.7 * places.imag)

    source, (places,) = flat(64, 48), seen([1], distance=3)
    source[..., 0] = waves(PLACES[..., 0] + 1j * PLACES[..., 1])
    found, soft = run(source, "shake", distance=3), bilinear(source, places.real, places.imag)
    assert np.std(found[..., 0] - waves(places)) < 0.6 * np.std(soft[..., 0] - waves(places))
    lamp = np.maximum(impulse(64, 48, 1000), 0.2)
    assert run(lamp, "shake", distance=3)[..., :3].min() > 0.199


def key(owner, path, values):
    for frame, value in values.items():
        if path.startswith("["):
            owner[path[2:-2]] = float(value)
        else:
            setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    curve = fcurves.action_curve(owner, path)
    for point in curve.keyframe_points:
        point.interpolation = "LINEAR"
    return curve


@pytest.fixture
def shake(scene):
    scene.postfx.reference_height = 96
    item = api.add_effect(scene, "shake")
    item.params.distance = 12
    return item


def seen_in(scene, frames):
    """As `seen`, through the stack of a final frame."""
    pipeline, results = Pipeline(), []
    for number in frames:
        scene.frame_set(number)
        frame = replace(frame_of(64, 48, precise=True), color=upload(PLACES), number=number, fps=24)
        stack = read_shot(scene, scene_depsgraph(scene)).stack
        results.append(download(pipeline.run(stack, frame).buffer))
    pipeline.free()
    return np.array(results)[..., 0] + 1j * np.array(results)[..., 1]


def holder(scene, item, name, place):
    """What takes a setting's keyframes, and its path there."""
    if place == "camera":
        return api.override(scene.camera, item, **{name: 1}).params, name
    if place == "list":
        return item.params, name
    asset = api.publish_look("Rough", api.dump_preset(scene))
    api.load_preset(scene, preset(effect("look", asset=asset.name), reference_height=96))
    look = api.override(scene, scene.postfx.effects[0], **{f"Shake.{name}": 1})
    return look.params.uniforms, f'["Shake.{name}"]'


@pytest.mark.parametrize("place", ["list", "camera", "look"])
def test_a_keyed_frequency_sets_the_pace_along_the_same_path(scene, shake, place):
    key(*holder(scene, shake, "frequency", place), {100: 1, 110: 3})
    areas = {120: 150, 50: 50, 110: 120, 100: 100}
    np.testing.assert_allclose(
        seen_in(scene, [*areas, 105]),
        [*seen(areas.values(), frequency=1), *seen([215], frequency=0.5)],
        atol=0.01,
    )


def test_the_pace_follows_cycles_and_time_stretching(scene, shake):
    key(shake.params, "frequency", {0: 1, 5: 3, 10: 1}).modifiers.new("CYCLES")
    np.testing.assert_allclose(seen_in(scene, [30, -10]), seen([60, -20], frequency=1), atol=0.01)
    scene.render.frame_map_new = 200
    np.testing.assert_allclose(seen_in(scene, [45]), seen([175], frequency=0.5), atol=0.01)


def test_keyframes_that_are_muted_or_driven_over_are_ignored(scene, shake):
    key(shake.params, "frequency", {0: 1, 10: 3}).mute = True
    np.testing.assert_allclose(seen_in(scene, [20]), seen([20], frequency=3), atol=0.01)
    fcurves.curves_of(shake.params, "frequency")[0].mute = False
    shake.params.driver_add("frequency").driver.expression = "2"
    np.testing.assert_allclose(seen_in(scene, [20]), seen([20], frequency=2), atol=0.01)


def test_a_render_sees_the_keys(scene, shake, tmp_path):
    scenes.stage(scene)
    scenes.card(scene, "Card", 0, 0, 5, 0.6, (0.4, 0.2, 0.05))
    key(shake.params, "frequency", {0: 1, 10: 3})
    scene.frame_set(20)
    found = scenes.rendered(scene, tmp_path)
    fcurves.remove_curves(scene, shake.params.path_from_id("frequency"))
    shake.params.frequency = 2.5
    np.testing.assert_allclose(found, scenes.rendered(scene, tmp_path), atol=1e-4)


def test_a_viewport_sees_an_earlier_key_move(scene, shake):
    curve = key(shake.params, "frequency", {0: 1, 10: 3})
    scene.frame_set(20)
    before = snapshot(scene, is_final=False)
    assert snapshot(scene, is_final=False) == before
    point = curve.keyframe_points[0]
    for name, value in (
        ("co", (0, 2)),
        ("interpolation", "BEZIER"),
        ("handle_right", (1, 9)),
        ("interpolation", "BACK"),
        ("easing", "EASE_IN"),
        ("back", 4),
    ):
        setattr(point, name, value)
        assert before != (before := snapshot(scene, is_final=False)), name
    assert api.dump_preset(scene)["effects"][0]["params"]["frequency"] == 3


def zooms(frames):
    return 40 / np.abs(frames[:, 24, 52] - frames[:, 24, 12])


@pytest.mark.parametrize("place", ["list", "camera", "look"])
@pytest.mark.parametrize(("name", "most"), [("strength", 1), ("distance", 12)])
def test_the_zoom_stays_through_an_impact(scene, shake, place, name, most):
    shake.params.roll = 0
    key(*holder(scene, shake, name, place), {4: 0, 5: most, 15: 0})
    frames = seen_in(scene, [1, 5, 10, 20])
    np.testing.assert_allclose(zooms(frames), 48 / (48 - 2 * 6), rtol=1e-3)
    np.testing.assert_allclose(frames[0], frames[-1])


def test_a_scene_from_before_steady_zoom_keeps_its_framing(scene):
    api.load_preset(scene, preset(effect("shake", distance=6, roll=0)))
    key(scene.postfx.effects[0].params, "strength", {5: 1, 15: 0})
    np.testing.assert_allclose(zooms(seen_in(scene, [5, 10, 20])), [48 / 36, 48 / 42, 1], rtol=1e-3)
