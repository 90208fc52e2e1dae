"""A whole viewport redraw."""

from collections.abc import Iterator

import bpy
from mathutils import Quaternion

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.console import captured_console
from bl_ext.user_default.postfx.pipeline.transfer import wait_for_gpu
from support import scenes, window
from support.pictures import effect, preset
from support.samples import at_work

from . import nodes
from .timing import heading, median_ms, row

STACK = preset(effect("bloom"), at_work("color_adjust"), effect("vignette"), effect("film_grain"))


def redraw(is_moving: bool) -> None:
    if is_moving:
        window.space().region_3d.view_rotation.rotate(Quaternion((0, 0, 1), 0.002))
    with window.in_viewport(), captured_console():
        bpy.ops.wm.redraw_timer(type="DRAW", iterations=1)


def _redraw_ms(is_moving: bool) -> Iterator[float | None]:
    yield from window.settle(0.7)
    return median_ms(lambda: redraw(is_moving), repeats=5)


def measure() -> Iterator[float | None]:
    yield from window.load_factory_file()
    bpy.types.SpaceView3D.draw_handler_add(wait_for_gpu, (), "WINDOW", "POST_PIXEL")
    scene, view, region = bpy.context.scene, window.space(), window.region()
    tree, layers, result = scenes.compositor(scene)
    tree.links.new(nodes.vignette_and_grain(nodes.grade(nodes.bloom(layers.outputs[0]))), result)
    api.load_preset(scene, STACK)
    heading(
        f"Redraw, {region.width}×{region.height}", "Route", "Off, ms", "PostFX, ms", "On / off",
        "Viewport compositor, ms",
    )  # fmt: skip
    for weight in ("A cube", "A million triangles"):
        if weight != "A cube":
            bpy.ops.mesh.primitive_grid_add(x_subdivisions=707, y_subdivisions=707, size=12)
        for title, shading, overlays, is_moving in (
            ("Solid, orbiting", "SOLID", True, True),
            ("Solid, at rest, no overlays", "SOLID", False, False),
            ("EEVEE, orbiting", "RENDERED", True, True),
            ("EEVEE, at rest", "RENDERED", True, False),
            ("EEVEE, at rest, no overlays", "RENDERED", False, False),
        ):
            scene.eevee.taa_samples = 2
            view.shading.type, view.overlay.show_overlays = shading, overlays
            view.shading.postfx.enabled, theirs = False, ""
            off = yield from _redraw_ms(is_moving)
            if shading != "SOLID":
                view.shading.use_compositor = "ALWAYS"
                theirs = yield from _redraw_ms(is_moving)
                view.shading.use_compositor = "DISABLED"
            view.shading.postfx.enabled = True
            on = yield from _redraw_ms(is_moving)
            route = window.state().painter.route.value
            row(f"{weight}: {title}", route, off, on, f"{on / off:.2f}", theirs)
