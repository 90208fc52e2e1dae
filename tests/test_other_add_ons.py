"""Effects that another add-on registers."""

import bpy
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline import Category, Choice, Effect, Float, Source
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import effect, noise, preset
from support.shaders import shown

SHADER = """#include "lib/noise.glsl"
vec3 acme_lift(vec3 color, float lift, int way)
{
  return way == ACME_LIFT_WAY_UP ? color + lift : color - lift;
}
"""


def declaration(**changes):
    fields = {
        "type": "acme_lift",
        "label": "Acme Lift",
        "description": "Lift the picture",
        "category": Category.COLOR,
        "params": (
            Float("lift", 0.5, "How far"),
            Choice("way", "up", "Which way", options={"down": ("Down", ""), "up": ("Up", "")}),
        ),
        "shader": Source("acme_lift", SHADER),
    }
    return Effect(**fields | changes)


@pytest.fixture
def registered():
    api.register_effect(declaration())
    yield
    api.unregister_effect("acme_lift")


def test_it_is_listed_runs_and_fuses_as_a_built_in_one_does(registered):
    source = noise(8, 8)
    drawn = counters.drawn
    result = api.apply(source, preset(effect("acme_lift", lift=1), effect("exposure", stops=1)))
    assert "acme_lift" in api.effect_types()
    assert_allclose(result[..., :3], 2 * (source[..., :3] + 1), rtol=1e-6)
    assert counters.drawn - drawn == 1


def test_a_file_without_the_add_on_says_so_and_keeps_the_settings(scene, registered, tmp_path):
    params = api.add_effect(scene, "acme_lift").params
    params.way = "down"
    for frame, lift in ((1, 0.0), (5, 0.25)):
        params.lift = lift
        params.keyframe_insert("lift", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    api.unregister_effect("acme_lift")

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    with pytest.raises(api.PostFXError, match='the effect "acme_lift" is missing'):
        snapshot(bpy.context.scene)
    api.add_effect(bpy.context.scene, "exposure")
    bpy.ops.wm.save_mainfile()

    api.register_effect(declaration())
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.context.scene.frame_set(5)
    assert shown(bpy.context.scene, is_final=True) == (0.75, 0.75, 0.75)


@pytest.mark.parametrize(("kind", "message"), [("exposure", "taken"), ("Acme Lift", "not a name")])
def test_a_bad_type_is_refused(kind, message):
    before = api.effect_types()
    with pytest.raises(api.PostFXError, match=message):
        api.register_effect(declaration(type=kind))
    assert api.effect_types() == before


def test_a_main_setting_that_it_lacks_is_refused():
    with pytest.raises(api.PostFXError, match="main setting 'lyft'"):
        api.register_effect(declaration(main=("lyft",)))
    assert "acme_lift" not in api.effect_types()


def test_a_shader_that_does_not_compile_is_named():
    api.register_effect(declaration(shader=Source("acme", SHADER.replace("+ lift", "+ oops"))))
    try:
        with pytest.raises(api.PostFXError, match=r"acme does not compile: .*oops"):
            api.apply(noise(2, 2), preset(effect("acme_lift")))
    finally:
        api.unregister_effect("acme_lift")
