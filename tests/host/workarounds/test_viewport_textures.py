"""The guards on sampling a framebuffer's own textures."""

import bpy
import gpu
import pytest

from bl_ext.user_default.postfx.host.errors import PostFXError
from bl_ext.user_default.postfx.host.workarounds import viewport_textures
from bl_ext.user_default.postfx.viewport import stats_text, zero_copy


@pytest.fixture(autouse=True)
def untried():
    zero_copy.free()
    yield
    zero_copy.free()


def test_a_loan_ends_whatever_happens_in_it():
    assert zero_copy.self_test() == zero_copy.depth_obstacle() == ""
    color = gpu.types.GPUTexture((5, 7), format="RGBA16F")
    framebuffer = gpu.types.GPUFrameBuffer(color_slots=color)
    alias = zero_copy.texture_alias()
    with pytest.raises(KeyError), alias:
        lent = alias.lend(framebuffer, "color", (5, 7))
        assert (lent.width, lent.height) == (5, 7)
        raise KeyError
    assert (lent.width, lent.height) == (1, 1)
    for part, size, cause in (("depth", (5, 7), "no depth"), ("color", (6, 7), "smaller")):
        with pytest.raises(PostFXError, match=cause), alias:
            alias.lend(framebuffer, part, size)
    with pytest.raises(PostFXError, match="can't be lent now"):
        alias.lend(framebuffer, "color", (5, 7))
    assert (lent.width, lent.height) == (1, 1)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("NEWEST_TESTED", (bpy.app.version[0], bpy.app.version[1] - 1), "not tested on Blender"),
        ("_SEARCHED", 16, "found no texture"),
        ("_sampled", lambda texture: [float("nan")] * 4, "wrong color"),
    ],
)
def test_a_later_blender_or_a_failed_self_test_leaves_the_grab(monkeypatch, name, value, cause):
    monkeypatch.setattr(viewport_textures, name, value)
    assert cause in zero_copy.self_test() and zero_copy.texture_alias() is None
    assert stats_text.capture_mode_text()[0] == "Grabbed through the CPU"


def test_a_loan_that_fails_ends_the_route_for_that_part():
    assert zero_copy.self_test() == ""
    color = gpu.types.GPUTexture((5, 7), format="RGBA16F")
    framebuffer, alias = gpu.types.GPUFrameBuffer(color_slots=color), zero_copy.texture_alias()
    with alias:
        assert zero_copy.borrow_depth(alias, framebuffer, (5, 7)) is None
        assert zero_copy.borrow_color(alias, framebuffer, "scene", (5, 7)).width == 5
    assert zero_copy.obstacle() == "" and "no depth" in zero_copy.depth_obstacle()
    with pytest.raises(PostFXError), alias:
        zero_copy.borrow_color(alias, framebuffer, "scene", (6, 7))
    assert zero_copy.texture_alias() is None and "smaller" in zero_copy.obstacle()
