"""What must hold for every effect. A new one is checked with no edit here."""

import json
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from mathutils import Matrix

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.color.gamut import Display, Gamut, Signal
from bl_ext.user_default.postfx.color.spaces import SPACES
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline import Bool, Choice, Color, Float, Int, Vector
from bl_ext.user_default.postfx.pipeline.compile import codegen
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download
from bl_ext.user_default.postfx.pipeline.graph import glsl_source
from bl_ext.user_default.postfx.pipeline.graph.frame import ViewTransform
from bl_ext.user_default.postfx.pipeline.record.effect import Stack
from bl_ext.user_default.postfx.stack import presets
from bl_ext.user_default.postfx.stack.fields.plain import stored_number
from support import traced
from support.cameras import ALL_AROUND, graded, still_life
from support.pictures import effect, flat, noise, preset
from support.pipelines import frame_of, stack_of
from support.samples import at_work

every_effect = pytest.mark.parametrize("kind", sorted(EFFECTS))

SCENIC = {kind for kind in EFFECTS if EFFECTS[kind].needs}
ON_REAL_PIXELS = {"fxaa", "deband", "glsl", "isf"}  # a pixel's own steps and noise; users' code
IDLE_WITHOUT_FILE = {"glsl", "isf", "lut", "posterize"}  # with no shader or table to run
SILENT_HERE = {  # settings that one small picture can't show; the effect's own tests do
    "auto_exposure": {"max_brighten", "brighten_time", "darken_time"},
    "bloom": {"clamp"},
    "crt": {"grille", "phosphors", "scanlines"},
    "depth_of_field": {"quality"},
    "edge_detect": {"background"},
    "film_stock": {"use_scene_exposure"},
    "flare_ghosts": {"use_camera"},
    "glare": {"use_camera"},
    "lut": {"layout", "row"},
    "shake": {"steady_zoom"},
    "tone_map": {"use_scene_exposure"},
    "unity_grade": {"page"},  # of its panel
}

METAL_WORDS = (
    "kernel vertex fragment device constant thread threadgroup half sampler texture2d template "
    "namespace using class new delete this auto char short long signed unsigned static extern "
    "operator private public typename union virtual friend and or not xor filter sample patch "
    "input output common active noise1 noise2 noise3 noise4 buffer shared"
)


def is_about_light_itself(kind):
    """Others take colours or thresholds as settings, or treat each channel on its own."""
    declared = EFFECTS[kind]
    by_luma = ("white_balance", "hue_vibrance", "auto_exposure", "exposure")
    return declared.in_rec_709 or declared.is_display_referred or kind in by_luma


def plain_to_see(kind):
    """In a small frame, the examples of these spread by under a pixel, or over all of it."""
    own = {"depth_of_field": {"f_stop": 0.15}, "radial_blur": {"spin": 0.5}}
    own |= {"flare_ghosts": {"size": 16, "threshold": 2}, "anamorphic_streaks": {"length": 300}}
    own |= {"glare": {"length": 24}}
    return effect(kind, **at_work(kind)["params"] | own.get(kind, {}))


def slope(width, height):
    """With a box before it, a groove in it and the sky above it."""
    depth = np.linspace(2, 30, width * height, dtype=np.float32).reshape(height, width)
    across = np.abs(np.linspace(-4, 2, width))
    depth[: height // 3] = 3 + 0.4 * np.maximum(1 - across, 0)
    depth[height // 3 : height // 2, width // 3 : width // 2] = 1.5
    depth[height - height // 4 :] = np.inf
    return depth


def process(pixels, *entries, reference_height=270):
    """The last of two frames, so that history has a say, from a camera that moves."""
    height, width = pixels.shape[:2]
    camera = traced.camera((width, height), previous=Matrix.Translation((1, 0, 0)) @ traced.LEVEL)
    stack, pipeline = stack_of(*entries, reference_height=reference_height), Pipeline()
    for number, color in enumerate((pixels[::-1], pixels), start=1):
        frame = replace(traced.Shot(color, slope(width, height), camera).frame(), number=number)
        buffer = pipeline.run(stack, frame).buffer
    result = download(buffer)
    pipeline.free()
    return result


@pytest.fixture
def unguarded(monkeypatch):
    """Every pass turns a NaN into black as it stores it, which would hide one from these checks."""
    is_nan = "greaterThan(magnitude_bits({0}), uvec4(0x7f800000u))"
    monkeypatch.setattr(codegen, "_STORABLE", f"mix({codegen._STORABLE}, {{0}}, {is_nan})")


@every_effect
def test_bad_pixels_give_a_finite_picture(kind, unguarded):
    source = noise(48, 40)
    for x, bad in enumerate([np.nan, np.inf, -np.inf, -5.0, 1e30, -1e30]):
        source[20, 4 + 7 * x, :3] = bad
        source[10, 4 + 7 * x] = bad
    assert np.isfinite(process(source, at_work(kind))).all()


@every_effect
def test_infinity_stays_the_brightest_and_nan_takes_after_its_neighbours(kind):
    clean = noise(48, 40)
    clean[19:22, 9:14], clean[30, 30, 1] = (0.5, 0.25, 0, 1), 65504
    broken = clean.copy()
    broken[20, 10], broken[20, 11, 0], broken[20, 12, 1] = np.nan, np.nan, -np.inf
    broken[30, 30, 1] = np.inf
    found, wanted = (process(source, at_work(kind)) for source in (broken, clean))
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4)


@every_effect
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (4096, 2)])
def test_tiny_and_odd_frames_work(kind, size, unguarded):
    result = process(noise(*size), at_work(kind))
    assert result.shape == (size[1], size[0], 4)
    assert np.isfinite(result).all()


@every_effect
def test_an_opaque_picture_stays_opaque(kind):
    np.testing.assert_allclose(process(noise(48, 40, peak=4), at_work(kind))[..., 3], 1, atol=2e-3)


@every_effect
def test_an_empty_picture_stays_empty(kind, unguarded):
    result = process(flat(48, 40, (0, 0, 0, 0)), at_work(kind))
    assert np.isfinite(result).all()
    assert (result[result[..., 3] == 0] == 0).all()


@every_effect
def test_mix_fades_from_the_input_to_the_result(kind):
    source = noise(48, 40, peak=0.95)
    full, half, none = (process(source, at_work(kind) | {"mix": mix}) for mix in (1, 0.5, 0))
    np.testing.assert_allclose(none, source, atol=1e-6)
    np.testing.assert_allclose(half, (source + full) / 2, atol=1e-4, rtol=1e-4)


@every_effect
def test_a_mask_limits_where_it_shows(kind):
    source = noise(48, 40, peak=0.95)
    left = {"type": "rectangle", "center": [0, 0.5], "size": [1, 2]}
    np.testing.assert_allclose(
        process(source, at_work(kind) | {"mask": left})[:, 25:], source[:, 25:], atol=1e-6
    )


@every_effect
def test_a_frame_processed_twice_is_the_same_and_compiles_nothing(kind):
    source = noise(48, 40, peak=4)
    first = process(source, at_work(kind))
    compiled = counters.compiled
    assert np.array_equal(process(source, at_work(kind)), first)
    assert counters.compiled == compiled


@every_effect
def test_every_choice_and_each_end_of_every_slider_works_and_has_a_say(kind, unguarded):
    source, entry = noise(24, 20, peak=4), at_work(kind)
    source[:10, :12, :3] = np.linspace(0.2, 0.25, 12)[:, None]  # for those that pass over noise
    source[14, 17, :3] = 50
    source[:4, 12:, :3] /= 200
    usual, (layer,) = process(source, entry, reference_height=54), stack_of(entry).layers
    for param in EFFECTS[kind].params:
        tried = ()
        if isinstance(param, Float | Int):
            tried = param.limits
        elif isinstance(param, Choice):
            tried = param.options
        elif isinstance(param, Bool):
            tried = (not layer.values[param.name],)
        elif isinstance(param, Color | Vector):
            tried = (np.clip([0.3, 0.9, 0.1, 0.6][: len(param.default)], *param.limits).tolist(),)
        changes = [0.0]
        for value in tried:
            varied = entry | {"params": entry["params"] | {param.name: value}}
            result = process(source, varied, reference_height=54)
            assert np.isfinite(result).all(), (param.name, value)
            changes.append(np.abs(result - usual).max())
        if tried and max(changes) < 1e-5 and param.name not in SILENT_HERE.get(kind, ()):
            assert param.shown and not param.shown(layer.values), f"{param.name} has no say"


def neutral_layers(kind):
    """From its working values, each least set of settings at rest that makes it neutral."""
    entry = at_work(kind)
    (layer,) = stack_of(entry).layers
    assert not layer.is_neutral, "tests/support/samples.py has no working values for it"
    rests = []
    for param in EFFECTS[kind].params:
        if isinstance(param, Float | Int):
            rests += [{param.name: x} for x in (0, 1) if param.limits[0] <= x <= param.limits[1]]
        elif isinstance(param, Vector):
            rests.append({param.name: (0,) * len(param.default)})
        elif isinstance(param, Color):
            rests.append({param.name: (0.5, 0.5, 0.5)})
    changes = [*rests, *(a | b for a, b in combinations(rests, 2))]
    changes.append({name: rest[name] for rest in rests[::-1] for name in rest})
    changes.append(
        {name: stack_of(effect(kind)).layers[0].values[name] for name in entry["params"]}
    )
    found = []
    for change in changes:
        resting = replace(layer, values=type(layer.values)(layer.values | change))
        if resting.is_neutral and not any(x.items() <= change.items() for x in found):
            found.append(change)
            yield change, resting


@pytest.mark.parametrize(
    "kind", sorted({x for x in EFFECTS if EFFECTS[x].neutral} - IDLE_WITHOUT_FILE)
)
def test_its_shader_changes_no_pixel_at_the_values_for_which_it_is_skipped(kind):
    frame, layers = frame_of(24, 20, precise=True), list(neutral_layers(kind))
    assert layers
    for change, layer in layers:
        never_skipped = replace(layer, effect=replace(layer.effect, neutral=None))
        skipped = replace(layer, mix=0.0)  # which still has the view transform of a display effect
        results = []
        for each in (never_skipped, skipped):
            pipeline = Pipeline()
            results.append(download(pipeline.run(Stack((each,), 270), frame).buffer))
            pipeline.free()
        np.testing.assert_allclose(*results, atol=2e-3, err_msg=str(change))


@pytest.mark.parametrize("kind", sorted(kind for kind in EFFECTS if EFFECTS[kind].color_only))
def test_a_colour_effect_grades_a_half_transparent_pixel_like_an_opaque_one(kind):
    source = noise(24, 20)
    opaque = process(source, at_work(kind))
    np.testing.assert_allclose(process(source / 2, at_work(kind)), opaque / 2, atol=1e-4)


@pytest.mark.parametrize(
    "kind", sorted({kind for kind in EFFECTS if not EFFECTS[kind].color_only} - ON_REAL_PIXELS)
)
def test_it_looks_the_same_on_pixels_that_are_not_square(kind):
    def change(shot):
        result = graded(shot, plain_to_see(kind), reference_height=54)
        changed = np.minimum(result, 1) - np.minimum(shot.color, 1)
        return changed.reshape(36, -1, 48, changed.shape[1] // 48, 4).mean(axis=(1, 3))

    wanted = change(still_life(96, 72))
    for shot in (still_life(192, 72, 0.5), still_life(96, 144, 2)):
        unaware = replace(shot, camera=replace(shot.camera, pixel_aspect=1))
        error, of_ignoring = (np.abs(change(x) - wanted).mean() for x in (shot, unaware))
        assert error <= max(0.6 * of_ignoring, 0.05 * np.abs(wanted).mean())


@pytest.mark.parametrize("kind", sorted(kind for kind in EFFECTS if EFFECTS[kind].reach))
def test_it_reads_no_further_than_its_reach(kind):
    """So a border render with that margin equals its part of the frame."""
    (layer,) = presets.parse(preset(at_work(kind))).layers
    scale = 128 / max(EFFECTS[kind].reach(layer.values), 32)
    shot, edge = still_life(192, 64), 192 - int(layer.reach(scale))
    shot.color[:, edge:, :3], shot.depth[:, edge:] = 0.3, 12
    shot.color[20:40, edge - 6 : edge, :3], shot.depth[20:40, edge - 6 : edge] = 1000, 1
    whole = graded(shot, at_work(kind), reference_height=round(64 / scale))
    shot.color[:, :edge], shot.depth[:, :edge], shot.velocity[:, :edge] = 0, 0, 0
    part = graded(shot, at_work(kind), reference_height=round(64 / scale))
    np.testing.assert_allclose(part[:, -1], whole[:, -1], atol=1e-3)


@pytest.mark.parametrize("kind", sorted({x for x in EFFECTS if EFFECTS[x].spreads_light} | SCENIC))
def test_a_panorama_has_no_seam(kind):
    """Turned halfway round, it gives the same picture, turned. Or the effect is left out."""
    shot = still_life(192, 96)
    shot.camera = replace(shot.camera, panorama=ALL_AROUND)
    entry = plain_to_see(kind)
    result = graded(shot, entry)
    if presets.parse(preset(entry)).layers[0].has_middle:
        np.testing.assert_allclose(result, graded(shot, entry | {"mix": 0}), atol=1e-6)
        return
    shift = {x: np.roll(getattr(shot, x), -57, axis=1) for x in ("color", "depth", "velocity")}
    moved = replace(shot, **shift)  # the ball is now on the join
    turned = replace(shot, **{x: np.roll(values, 96, axis=1) for x, values in shift.items()})
    if kind == "light_shafts":
        entries = [effect(kind, position=[x, 0.8]) for x in (0.05, 0.55)]
    else:
        entries = [entry, entry]
    found = graded(moved, entries[0], reference_height=384)
    wanted = np.roll(graded(turned, entries[1], reference_height=384), 96, axis=1)
    at_join = np.s_[:, [0, 1, -2, -1]]
    change = np.abs(wanted - moved.color)[at_join].mean()
    assert np.abs(found - wanted)[at_join].mean() <= 0.05 * change + 1e-6


@pytest.mark.parametrize("kind", sorted(x for x in EFFECTS if is_about_light_itself(x)))
def test_it_does_the_same_to_the_same_light_in_a_wider_working_space(kind):
    shot = still_life(48, 40)
    wanted = graded(shot, at_work(kind))[..., :3]
    to_wide = np.linalg.inv(SPACES["ACEScg"].to_rec_709)
    shot.color[..., :3] = shot.color[..., :3] @ to_wide.T
    view = ViewTransform(scene=Gamut.of(SPACES["ACEScg"].to_rec_709))
    found = graded(shot, at_work(kind), view=view)[..., :3]
    if not EFFECTS[kind].is_display_referred:  # there it may give colours that Rec. 709 lacks
        found = np.maximum(found @ SPACES["ACEScg"].to_rec_709.T, 0)
    assert np.quantile(np.abs(found - wanted) / (1 + np.abs(wanted)), 0.99) < 1e-3


@pytest.mark.parametrize("kind", sorted(x for x in EFFECTS if EFFECTS[x].is_display_referred))
def test_on_an_hdr_display_its_white_is_no_brighter(kind):
    shot = still_life(48, 40)
    shot.color = np.minimum(shot.color, 1)
    view = ViewTransform(display=Display(signal=Signal.PQ))
    entry = effect(kind) if kind == "lut" else at_work(kind)  # a table may ask for any value
    assert graded(shot, entry, view=view).max() < 1.01 * max(graded(shot, entry).max(), 1)


def test_it_all_survives_a_scene_and_a_preset(scene):
    api.load_preset(scene, preset(*map(at_work, sorted(EFFECTS))))
    saved = json.loads(json.dumps(api.dump_preset(scene)))
    api.load_preset(scene, saved)
    assert api.dump_preset(scene) == saved
    assert [entry["type"] for entry in saved["effects"]] == sorted(EFFECTS)


def test_all_shaders_can_share_one_pass():
    defined = {}
    for source in glsl_source.with_includes(
        glsl_source.load(path.relative_to(glsl_source.SHADERS).with_suffix("").as_posix())
        for path in glsl_source.SHADERS.rglob("*.glsl")
    ):
        pattern = r"^(?:#define|const \w+|struct|\w+) (\w+)"
        for name in set(re.findall(pattern, source.body, re.MULTILINE)):
            assert defined.setdefault(name, source.name) == source.name, name


@pytest.mark.parametrize(
    "path", sorted(glsl_source.SHADERS.rglob("*.glsl")), ids=lambda path: path.stem
)
def test_shaders_use_no_word_that_another_backend_reserves(path):
    words = set(re.findall(r"\w+", glsl_source.without_comments(path.read_text())))
    assert not words & set(METAL_WORDS.split())


@every_effect
def test_its_declaration_is_complete(kind):
    declared = EFFECTS[kind]
    assert len(declared.description) > 15
    for param in declared.params:
        assert len(param.description) > 8, param.name
        if isinstance(param, Float | Int):
            low, high = param.soft or param.limits
            assert param.limits[0] <= low <= param.default <= high <= param.limits[1], param.name
            assert high - low < 1e5, f"{param.name} needs a soft range"
        if isinstance(param, Choice):
            assert len(set(map(stored_number, param.options))) == len(param.options)
