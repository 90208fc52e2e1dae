"""Shows that tests/effects, which run after these, run on SwiftShader and can fail there."""

import runpy
from pathlib import Path

import gpu
import pytest

from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline.graph.glsl_source import Source

EXPOSURE_TESTS = Path(__file__).parent.parent / "effects" / "test_exposure.py"


def test_the_driver_is_swiftshader():
    """Where Blender refuses a driver, it takes llvmpipe and says nothing."""
    assert "SwiftShader" in gpu.platform.renderer_get()


def test_a_planted_need_for_an_exact_sine_is_caught(monkeypatch):
    """Vulkan lets a sine be off by 2^-11, which llvmpipe's never is."""
    exposures_own_test = runpy.run_path(EXPOSURE_TESTS)["test_each_stop_doubles_the_light"]
    exposures_own_test()
    planted = """vec4 exposure(vec4 color, float stops) {
        vec3 one = sin(color.rgb) * sin(color.rgb) + cos(color.rgb) * cos(color.rgb);
        return vec4(color.rgb * one * exp2(stops), color.a);
    }"""
    monkeypatch.setitem(vars(EFFECTS["exposure"]), "source", Source("exposure", planted))
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        exposures_own_test()
