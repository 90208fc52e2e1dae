"""Editing a shader in a real window, where nothing but PostFX's own timer notices it."""

import bpy
import numpy as np

from bl_ext.user_default.postfx.stack import item_values
from bl_ext.user_default.postfx.viewport import draw_handlers
from support import window
from support.shaders import add_text_shader

SOURCE = """#pragma space display
uniform vec3 paint = vec3(%s); // @color
uniform int mode; // @choice(One, Two)
uniform sampler2D dirt;
vec4 effect() { return vec4(%s, 1.0); }"""


class POSTFX_PT_first_effect(bpy.types.Panel):
    """Without a header it is at the top of the editor, whatever else is there."""

    bl_label = "Test"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context):
        item_values.draw(self.layout, context.scene.postfx.effects[0])


def viewport_is(color):
    return np.abs(np.median(window.shown(), axis=(0, 1)) - color).max() <= 1


def panel_pixels(choose):
    region = next(x for x in window.area("PROPERTIES").regions if x.type == "WINDOW")
    return choose(*np.moveaxis(window.shown(region), -1, 0)).sum()


def shows_error():
    return panel_pixels(lambda r, g, b: (r > g + 70) & (abs(g - b) < 12)) > 150


def test_the_viewport_and_the_panel_follow_the_text(small_scene):
    scene = small_scene
    window.space().overlay.show_floor = False  # it would tint most of so small a view
    text = add_text_shader(scene, "").params.text
    bpy.utils.register_class(POSTFX_PT_first_effect)
    try:
        text.from_string(SOURCE % ("0, 1, 0", "paint"))
        yield from window.until(lambda: viewport_is((0, 255, 0)), 60)
        yield from window.until(lambda: panel_pixels(lambda r, g, b: g > r + b + 200) > 300, 60)
        assert not shows_error()

        text.from_string(SOURCE % ("0, 1, 0", "pain"))
        yield from window.until(shows_error, 60)
        assert viewport_is((0, 255, 0))

        text.from_string(SOURCE % ("0, 0, 1", "paint"))
        yield from window.until(lambda: viewport_is((0, 0, 255)) and not shows_error(), 60)
    finally:
        bpy.utils.unregister_class(POSTFX_PT_first_effect)


def test_a_loop_that_stops_ending_is_reported_and_the_viewport_recovers(small_scene):
    window.space().overlay.show_floor = False
    source = """#pragma space display
      uniform int end = 2;
      vec4 effect() { int i = 0; while (i != end) { i += 2; } return vec4(0, i, 0, 1); }"""
    item = add_text_shader(small_scene, source)

    def error():
        return draw_handlers.states_in(window.area("VIEW_3D"))[0].error

    yield from window.until(lambda: viewport_is((0, 255, 0)), 60)
    item.params.uniforms["end"] = 3
    yield from window.until(lambda: "line 3: this loop does not end" in error(), 60)
    item.params.uniforms["end"] = 300
    yield from window.until(lambda: not error() and viewport_is((0, 255, 0)), 60)
