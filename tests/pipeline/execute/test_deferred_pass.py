"""A last pass that is drawn elsewhere gives the picture that it would have stored."""

from dataclasses import replace

import numpy as np
import pytest

from bl_ext.user_default.postfx.pipeline import Values
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.execute import plan
from bl_ext.user_default.postfx.pipeline.execute.blit import Blit
from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline, plain_state
from bl_ext.user_default.postfx.pipeline.execute.target_pool import PersistentTarget
from bl_ext.user_default.postfx.pipeline.execute.transfer import bound, clear, download
from bl_ext.user_default.postfx.pipeline.graph import glsl_source
from bl_ext.user_default.postfx.pipeline.graph.formats import Format
from support.pictures import effect
from support.pipelines import frame_of, stack_of
from support.samples import at_work

LOOK = (effect("bloom"), effect("vignette"), effect("film_grain"))
ORIGIN, SIZE = (7, 4), (40, 30)


@pytest.fixture
def both():
    """Compares a frame shown at `ORIGIN` with a stored one. Tells whether a pass was saved."""
    showing, storing, screen = Pipeline(), Pipeline(), PersistentTarget(Format.RGBA16F)
    place = Blit("lib/core", "unchanged")

    def compare(stack, frame):
        deferred, target = showing.run_for_screen(stack, frame, None), screen.sized((60, 50))
        with bound(target):
            clear(color=(0, 0, 0, 0))
        with plain_state():
            place.draw_fused(deferred, target, (*ORIGIN, *SIZE))
        expected = np.zeros((50, 60, 4))
        expected[4:34, 7:47] = download(storing.run(stack, frame).buffer)
        np.testing.assert_allclose(download(target), expected, rtol=1e-3)  # a half's step
        return deferred.step is not None

    yield compare
    for part in (showing, storing, screen):
        part.free()


def test_a_deferred_pass_follows_sliders_and_frames_without_a_new_shader(both):
    stack, frame = stack_of(*LOOK, reference_height=0), frame_of(*SIZE)
    assert both(stack, frame)
    compiled = counters.compiled
    for index in range(len(LOOK)):
        layers = list(stack.layers)
        stronger = Values(layers[index].values | {"intensity": 0.9})
        layers[index] = replace(layers[index], values=stronger)
        stack = replace(stack, layers=tuple(layers))
        assert both(stack, replace(frame, number=index))
    assert counters.compiled == compiled


@pytest.mark.parametrize(
    ("kinds", "is_saved"),
    [
        ((), True),
        (("fog",), True),
        (("trails", "vignette"), True),
        (("glsl",), False),
        (("isf", "vignette"), False),
    ],
)
def test_history_and_users_code_are_as_in_a_stored_picture(both, kinds, is_saved):
    stack = stack_of(*map(at_work, kinds), reference_height=0)
    for number in (1, 2, 2, 3):
        assert both(stack, frame_of(*SIZE, number)) == is_saved


def test_a_plan_reserves_samplers_and_uniforms_for_the_largest_present_pass():
    arguments = glsl_source.load("lib/viewport").function("viewport_under_overlays").arguments
    assert sum(x.type.startswith("sampler") for x in arguments) <= plan._RESERVED_SAMPLERS
    assert 1 + sum(x.shape[0] for x in arguments if "sampler" not in x.type) <= plan._RESERVED_SLOTS
