"""A viewport checks a user's loops without waiting for the GPU at each redraw."""

import math
from dataclasses import replace

import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.compile import shader_cache
from bl_ext.user_default.postfx.pipeline.execute import loop_budget
from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download
from support.pictures import effect
from support.pipelines import frame_of, stack_of

TEXT = """uniform float turns;
vec4 effect() { float n = 0.0; while (n != turns * frame_number()) { n++; } return vec4(n); }"""


class Viewport:
    def __init__(self, monkeypatch):
        self.pipeline, self.frame, self.draws = Pipeline(), frame_of(9, 5), 0
        self._monkeypatch, draw = monkeypatch, shader_cache.Shader.draw

        def counted(*arguments):
            self.draws += 1
            draw(*arguments)

        monkeypatch.setattr(shader_cache.Shader, "draw", counted)

    def redraw(self, turns, number=1):
        self._monkeypatch.setattr(loop_budget, "CHECK_INTERVAL", math.inf)
        return self._run(turns, number)

    def rest(self, turns, number=1):
        """Let time pass. Returns the picture, if the pipeline asks for a new one."""
        self._monkeypatch.setattr(loop_budget, "CHECK_INTERVAL", 0)
        return self._run(turns, number) if self.pipeline.wants_redraw() else None

    def _run(self, turns, number):
        self.draws = 0
        stack = stack_of(effect("glsl", text=TEXT, turns=turns))
        return download(self.pipeline.run(stack, replace(self.frame, number=number)).buffer)


@pytest.fixture
def viewport(monkeypatch):
    made = Viewport(monkeypatch)
    with made.pipeline:
        yield made


def test_a_redraw_draws_each_pass_once_and_the_check_comes_at_rest(viewport):
    assert_allclose(viewport.redraw(1000), 1000)
    assert_allclose(viewport.redraw(900), 900)
    assert viewport.draws == 2  # the shader, and its Mix
    assert abs(viewport.redraw(4096)).max() < 1e-3
    assert_allclose(viewport.rest(4096), 4096)
    assert viewport.rest(4096) is None


def test_a_shader_that_has_run_out_is_not_drawn_again_until_something_changes(viewport):
    for _ in range(2):
        with pytest.raises(api.PostFXError, match="line 2: this loop does not end"):
            viewport.redraw(0.5)
    assert viewport.draws == 0 and viewport.rest(0.5) is None
    with pytest.raises(api.PostFXError):
        viewport.redraw(0.5, number=2)
    assert viewport.draws == 0
    assert_allclose(viewport.rest(0.5, number=2), 1)
    assert_allclose(viewport.redraw(7), 7)
