"""A snapshot reuses layers, and never a stale one."""

import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline import Bool, Choice, Color, Float, Int, Mask, Vector
from bl_ext.user_default.postfx.stack.snapshot import read_layer, snapshot


def changes(item):
    """Alters one setting at each step."""
    group = item.params
    for param in EFFECTS[item.type].params:
        value = getattr(group, param.name, None)
        if isinstance(param, Bool):
            setattr(group, param.name, not value)
        elif isinstance(param, Choice):
            setattr(group, param.name, next(x for x in param.options if x != value))
        elif isinstance(param, Vector | Color):
            value[1] = 0.123
        elif isinstance(param, Float | Int):
            setattr(group, param.name, type(value)(next(x for x in param.limits if x != value)))
        elif isinstance(param, Mask):
            yield from mask_changes(value)
        yield
    for name, value in {"mix": 0.5, "blend": "add", "name": "Mine", "show_viewport": False}.items():
        setattr(item, name, value)
        yield
    yield from mask_changes(item.mask)


def mask_changes(mask):
    for name, value in (("type", "depth"), ("near", 3), ("type", "none")):
        setattr(mask, name, value)
        yield


@pytest.mark.parametrize("kind", ["bloom", "color_adjust", "film_grain", "fog", "glow", "vignette"])
def test_the_snapshot_shows_each_change_of_a_setting(scene, kind):
    item = api.add_effect(scene, kind)
    snapshot(scene)
    for _ in changes(item):
        assert snapshot(scene).layers == (read_layer(item),)


def test_only_the_layer_that_changed_is_new(scene):
    for kind in ("bloom", "vignette"):
        api.add_effect(scene, kind)
    before = snapshot(scene).layers
    scene.postfx.effects[1].params.color[0] = 0.5
    after = snapshot(scene).layers
    assert after[0] is before[0] and after[1].values.color[0] == 0.5
