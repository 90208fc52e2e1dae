"""Depth layers under a lens's blur, against a ray tracer that knows each sample's depth."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.geometry.depth_layers.layers import merged
from bl_ext.user_default.postfx.pipeline import Input
from support import traced
from support.pictures import effect, pixel_centers
from support.pipelines import stack_of
from support.samples import at_work

SIZE, SAMPLES = (96, 64), 96
SKY, HAZE = (0.9, 0.8, 0.7, 1), (0.2, 0.3, 0.4)
FOG = effect("fog", color=HAZE, use_height=False, start=0, distance=10)
READERS = [x for x in sorted(EFFECTS) if Input.DEPTH in stack_of(at_work(x)).needs()]
SHAPES = {
    "a ball before the sky": [traced.Sphere((0, 0, -3), 0.4, (0.1, 0.02, 0.02))],
    "a ball before a wall": [
        traced.Sphere((0, 0, -3), 0.4, (0.1, 0.02, 0.02)),
        traced.card(0, 0, 20, 99, 99, (0.6, 0.6, 0.6)),
    ],
    "a card on a floor": [
        traced.card(0, -0.3, 3, 0.6, 0.4, (0.1, 0.02, 0.02)),
        traced.Plane((0, -1, -6), (0, 1, 1), (0.3, 0.5, 0.3)),
    ],
}


@cache
def blurred(name, seed):
    """The shot as an engine gives it, and each sample's color, depth and distance."""
    view, random = traced.camera(SIZE, focus_distance=8.0), np.random.default_rng(seed)
    turn, first = random.random(SIZE[::-1]), random.integers(SAMPLES, size=SIZE[::-1])
    colors, depths, normals = [], [], []
    for index in range(SAMPLES):  # a Vogel disc, turned and started at random in each pixel
        rank = (index + first) % SAMPLES
        point = 0.2 * np.sqrt((rank + 0.5) / SAMPLES) * np.exp(2j * np.pi * (turn + 0.382 * rank))
        jitter = (0, 0) if index == 0 else (index * 0.755 % 1 - 0.5, index * 0.57 % 1 - 0.5)
        hit = traced.cast(SHAPES[name], view, SIZE, SKY, jitter, (point.real, point.imag))
        for kept, value in zip((colors, depths, normals), hit, strict=False):
            kept.append(value)
    mists = np.array([traced.mist_at(depth, view) for depth in depths])
    shot = traced.Shot(np.mean(colors, 0, np.float32), depths[0], view, np.mean(normals, 0))
    distances = np.where(np.isinf(depths), np.inf, mists**2 * traced.MIST_DEPTH)
    return shot.with_mist(mists.mean(0), True), np.array(colors), np.array(depths), distances


@pytest.mark.parametrize("name", SHAPES)
def test_fog_is_what_each_sample_would_get(name):
    shot, colors, _, distances = blurred(name, 1)
    left = 0.5 ** (distances[..., None] / 10)
    wanted = (colors[..., :3] * left + np.multiply(HAZE, 1 - left)).mean(0)
    error, without = (
        np.abs(x.run_stack(FOG)[..., :3] - wanted).max() for x in (shot, replace(shot, layers={}))
    )
    assert error < 0.02
    assert without > 0.03


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(
    "mask", [{"type": "background"}, {"type": "depth", "far": 3.5, "falloff": 0}]
)
def test_a_mask_is_the_share_of_the_samples(name, mask):
    shot, _, depths, _ = blurred(name, 1)
    wanted = (np.isinf(depths) if mask["type"] == "background" else depths < 3.5).mean(0)
    found = shot.run_stack(effect("exposure", stops=1) | {"mask": mask}) / shot.color - 1
    assert np.abs(found[..., 0] - wanted).max() < 0.08


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("kind", READERS)
def test_every_effect_that_reads_depth_is_as_steady_as_the_render(name, kind):
    first, second = (blurred(name, seed)[0] for seed in (1, 2))
    plain = np.abs(first.color - second.color).max()
    change = np.abs(first.run_stack(at_work(kind)) - second.run_stack(at_work(kind)))
    assert change.max() < 0.03 + 2 * plain


def test_a_line_is_as_blurred_as_its_object_and_keeps_its_ink():
    shot = blurred("a ball before the sky", 1)[0]
    ink = 1 - shot.run("outline", width=2, lines_only=1)[..., 0]
    x, y = pixel_centers(*SIZE)
    away = np.hypot(x - 48, y - 32)
    radius = np.average(away, weights=ink)
    assert radius == pytest.approx(0.4 / 3 * 96 * 50 / 36, abs=1)
    assert ink.sum() == pytest.approx(2 * 2 * np.pi * radius, rel=0.2)
    circle_of_confusion = 0.2 * (1 / 3 - 1 / 8) * 96 * 50 / 36
    spread = np.sqrt(np.average((away - radius) ** 2, weights=ink))
    assert spread == pytest.approx(circle_of_confusion / 2, rel=0.3)


def test_faint_ink_changes_the_fog_faintly_where_it_is_nearer_than_both_layers():
    shot = traced.trace(SHAPES["a ball before a wall"], SIZE, samples=1)
    layers = np.full((*SIZE[::-1], 4), (3.2, 20, 0, 0), np.float32)
    layers[..., 2] = np.where(shot.depth < 4, 0.8, 0.2)
    blur = np.full(SIZE[::-1], 4, np.float32)
    shot = replace(shot, layers={Input.LAYERS: layers, Input.BLUR: blur})
    shot.color[:] = (0, 0, 0, 1)
    line = effect("outline", width=1)
    ink = 1 - shot.run("outline", width=1, lines_only=1)[..., :3]
    change = np.abs(shot.run_stack(line, FOG) - shot.run_stack(FOG))[..., :3]
    assert 0.02 < ink.max() < 0.3
    assert (change <= max(HAZE) * ink + 1e-3).all()


def test_a_further_view_layer_shows_through_the_sky_of_a_nearer_one():
    edge, wall, sky = np.float32([[3, 3, 0.25, 0.75], [9, 9, 1, 0], [1e9, 1e9, 0, 1]])
    for first, second, wanted in (
        (edge, wall, (3, 9, 0.25, 0)),
        (edge, sky, edge),
        (sky, sky, sky),
    ):
        assert np.array_equal(merged(first, second), wanted)
        assert np.array_equal(merged(second, first), wanted)
