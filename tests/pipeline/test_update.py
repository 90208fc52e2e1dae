"""A plan that takes new numbers gives the very picture of a plan that is made for them."""

import random
from dataclasses import replace

import numpy as np
import pytest
from mathutils import Matrix

from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline import Bool, Choice, Float, Int, Values
from bl_ext.user_default.postfx.pipeline.counters import counters
from bl_ext.user_default.postfx.pipeline.inspect import Inspection
from bl_ext.user_default.postfx.pipeline.params import Mask
from bl_ext.user_default.postfx.pipeline.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.transfer import download
from support.pictures import effect
from support.pipelines import frame_of, stack_of
from support.samples import at_work


@pytest.fixture
def pipeline():
    made = Pipeline()
    yield made
    made.free()


def assert_as_new(pipeline, stack, frame, inspection=None):
    """Returns how many plans `pipeline` made."""
    before = counters.recorded
    found = download(pipeline.run(stack, frame, inspection).buffer)
    recorded, fresh = counters.recorded - before, Pipeline()
    assert np.array_equal(found, download(fresh.run(stack, frame, inspection).buffer))
    fresh.free()
    return recorded


def edited(stack, index, **changes):
    layers = list(stack.layers)
    layers[index] = replace(layers[index], **changes)
    return replace(stack, layers=tuple(layers))


def with_values(stack, index, **values):
    return edited(stack, index, values=Values(stack.layers[index].values | values))


@pytest.mark.parametrize("kind", sorted(EFFECTS))
def test_each_slider_of_each_effect(pipeline, kind):
    stack, frame = stack_of(at_work(kind), reference_height=180), frame_of(48, 36)
    pipeline.run(stack, frame)
    for param in stack.layers[0].effect.params:
        if isinstance(param, Float):
            value = np.clip(stack.layers[0].values[param.name] * 0.97 + 0.01, *param.limits)
            stack = with_values(stack, 0, **{param.name: float(value)})
            assert_as_new(pipeline, stack, frame)
    assert assert_as_new(pipeline, edited(stack, 0, mix=0.5), frame) == 0


def test_any_series_of_edits(pipeline):
    chance = random.Random(3)
    kinds = ("exposure", "exposure", "color_adjust", "gaussian_blur", "vignette", "outline")
    neutral = stack_of(*map(effect, kinds), reference_height=180)
    stack, frame = stack_of(*map(at_work, kinds), reference_height=180), frame_of(48, 36)
    recorded = []
    for _ in range(150):
        index = chance.randrange(len(kinds))
        param = chance.choice(
            [x for x in stack.layers[index].effect.params if not isinstance(x, Mask)]
        )
        if chance.random() < 0.2:
            stack = edited(stack, index, mix=chance.choice((0, 0.5, 1, 1)))
        elif chance.random() < 0.2:
            stack = edited(stack, index, values=neutral.layers[index].values)
        elif isinstance(param, Choice | Bool):
            options = list(param.options) if isinstance(param, Choice) else [False, True]
            stack = with_values(stack, index, **{param.name: chance.choice(options)})
        elif isinstance(param, Float | Int):
            value = type(param.default)(chance.uniform(*(param.soft or param.limits)))
            stack = with_values(stack, index, **{param.name: value})
        recorded.append(assert_as_new(pipeline, stack, frame))
    assert 5 < sum(recorded) < 30, "both ways must be tried"


def test_a_slider_a_lens_and_a_move_need_no_new_plan(pipeline):
    entries = (effect("depth_of_field"), at_work("light_shafts"), effect("bloom"))
    stack, frame = stack_of(*entries, reference_height=180), frame_of(48, 36)
    pipeline.run(stack, frame)
    zoomed = replace(frame.camera, lens=replace(frame.lens, focus_distance=2, f_stop=0.2))
    for camera in (zoomed, replace(zoomed, view=Matrix.Rotation(0.1, 4, "Y"))):
        assert assert_as_new(pipeline, stack, replace(frame, camera=camera)) == 0
    assert assert_as_new(pipeline, with_values(stack, 2, intensity=0.9, radius=390), frame) == 0


@pytest.mark.parametrize("form", [np.array, list, tuple, Matrix, lambda x: tuple(x.flat)])
def test_an_add_on_may_give_a_matrix_in_any_form(pipeline, form):
    def run(fx, image, p):
        return fx.draw("lib/core:in_primaries", color=image, primaries=form(np.eye(3) * p.stops))

    stack, frame = stack_of(effect("exposure", stops=1)), frame_of(48, 36)
    stack = edited(stack, 0, effect=replace(EFFECTS["exposure"], run=run))
    pipeline.run(stack, frame)
    assert assert_as_new(pipeline, with_values(stack, 0, stops=2.0), frame) == 0


def test_judging_views_follow_too(pipeline):
    stack, frame = stack_of(effect("bloom"), reference_height=180), frame_of(48, 36)
    glow, depth = Inspection("glow", stack.layers[0].uid), Inspection("depth")
    pipeline.run(stack, frame, glow)
    assert assert_as_new(pipeline, with_values(stack, 0, intensity=2), frame, glow) == 0
    pipeline.run(stack, frame, depth)
    near = replace(frame.camera, lens=replace(frame.lens, focus_distance=2))
    assert_as_new(pipeline, stack, replace(frame, camera=near), depth)
