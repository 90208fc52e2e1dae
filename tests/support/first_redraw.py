"""For a Blender of its own: two stops on a grey viewport, then the route and a pixel of it."""

import os
import signal
import sys

import bpy

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.viewport import draw_handlers, stats_text

preferences = bpy.context.preferences
preferences.view.show_splash = False
if "toggle" in sys.argv:
    for is_on in (False, True):
        preferences.addons["bl_ext.user_default.postfx"].preferences.use_direct_route = is_on
(area,) = (x for x in bpy.data.screens["Layout"].areas if x.type == "VIEW_3D")
shading = area.spaces.active.shading
shading.background_type, shading.background_color = "VIEWPORT", (0.18, 0.18, 0.18)
area.spaces.active.overlay.show_overlays = False
bpy.data.objects.remove(bpy.data.objects["Cube"])
api.add_effect(bpy.context.scene, "exposure").params.stops = 2
if "depth" in sys.argv:  # all is background, so the mask changes nothing
    bpy.context.scene.postfx.effects[0].mask.type = "background"
    shading.color_type = "TEXTURE"  # which calls for the engine's depth
seen = {}


def after_view():
    if "die" in sys.argv:
        os.kill(os.getpid(), signal.SIGKILL)
    buffer = draw_handlers._turn.scene_buffer
    with buffer.bind():
        seen["light"] = buffer.read_color(9, 9, 1, 1, 4, 0, "FLOAT").to_list()[0][0][0]
    bpy.app.timers.register(finish, first_interval=0.3)


def finish():
    (state,) = draw_handlers.regions.values()
    _, obstacle = stats_text.capture_mode_text(area)
    print(f"ROUTE {state.renderer.capture_mode.value}: {obstacle}: {seen['light']:.1f}", flush=True)
    os._exit(0)


bpy.types.SpaceView3D.draw_handler_add(after_view, (), "WINDOW", "POST_VIEW")
