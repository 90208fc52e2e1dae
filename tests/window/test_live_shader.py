"""Editing a shader in a real window, where nothing but PostFX's own timer notices it."""

import operator

import bpy
import numpy as np

from bl_ext.user_default.postfx.stack import item_values
from bl_ext.user_default.postfx.ui import effect_list, panels
from bl_ext.user_default.postfx.viewport import draw_handlers
from support import renders, window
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


def test_the_render_results_panel_says_what_holds_now_and_says_it_once(
    small_scene, tmp_path, monkeypatch
):
    loop = "vec3 effect(vec3 color) { for (int i = 0; i < 2; %s) color *= 2.0; return color; }"
    renders.stage(small_scene, tmp_path, "BLENDER_WORKBENCH", display="NONE")
    text = add_text_shader(small_scene, loop % "").params.text
    yield from renders.rendering()
    yield from window.press("ESC")
    said = []  # by the panel's last draw

    def draw_stack(layout, context):
        said.clear()
        effect_list.draw_stack(layout, context)

    def says(*parts):
        return lambda: len(said) == len(parts) and all(map(operator.contains, said, parts))

    monkeypatch.setattr(panels, "draw_stack", draw_stack)
    monkeypatch.setattr(effect_list, "message", lambda _, text, **__: said.append(text))
    editor = window.area()
    editor.type = "IMAGE_EDITOR"
    editor.spaces.active.image = bpy.data.images["Render Result"]
    editor.spaces.active.show_region_ui = True
    yield from window.polls(3)
    sidebar = next(x for x in editor.regions if x.type == "UI")
    sidebar.active_panel_category = "PostFX"
    sidebar.tag_redraw()
    yield from window.until(says("does not end", "has no render"), 30)
    text.from_string(loop % "i++")
    yield from window.until(says("has no render"), 30)

    yield from renders.rendering()
    yield from window.until(says(), 30)
    text.from_string(loop % "i--")
    yield from window.until(says("does not end"), 30)
    text.from_string(loop % "i += 2")
    yield from window.until(says(), 30)
