"""A whole viewport redraw, and Python's share of one."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion

from bl_ext.user_default.postfx import api, viewport
from bl_ext.user_default.postfx.console import captured_console
from bl_ext.user_default.postfx.pipeline.compiler import Shader
from bl_ext.user_default.postfx.pipeline.transfer import read_color, upload, wait_for_gpu
from bl_ext.user_default.postfx.viewport import capture, present
from support import scenes, window
from support.pictures import effect, preset
from support.samples import at_work

from . import nodes
from .timing import heading, median_ms, row

STACK = preset(effect("bloom"), at_work("color_adjust"), effect("vignette"), effect("film_grain"))
TEN = (
    "bloom", "gaussian_blur", "exposure", "white_balance", "color_adjust",
    "split_toning", "chromatic_aberration", "sharpen", "vignette", "film_grain",
)  # fmt: skip


def _redraw(is_moving: bool) -> None:
    if is_moving:
        window.space().region_3d.view_rotation.rotate(Quaternion((0, 0, 1), 0.002))
    with window.in_viewport(), captured_console():
        bpy.ops.wm.redraw_timer(type="DRAW", iterations=1)


def _redraw_ms(is_moving: bool) -> Iterator[float | None]:
    yield from window.settle(0.7)
    return median_ms(lambda: _redraw(is_moving), repeats=5)


def measure() -> Iterator[float | None]:
    yield from window.load_factory_file()
    window.start_counting()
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
    yield from _python_share()


def _python_share() -> Iterator[float | None]:
    """The three handlers' time with ten effects, less the calls that draw or copy pixels."""
    yield from window.load_factory_file()
    api.load_preset(bpy.context.scene, preset(*map(at_work, TEN)))
    spent = {"handlers": 0.0, "gpu": 0.0}

    def timed(function: Any, account: str) -> Any:
        def call(*arguments: Any, **named: Any) -> Any:
            start = time.perf_counter()
            try:
                return function(*arguments, **named)
            finally:
                spent[account] += time.perf_counter() - start

        return call

    def draw_and_wait(*arguments: Any, draw: Any = Shader.draw) -> None:
        draw(*arguments)
        wait_for_gpu()  # else a later call would wait for this one, on Python's account

    Shader.draw = timed(draw_and_wait, "gpu")
    for module in (capture, present):
        module.read_color, module.upload = timed(read_color, "gpu"), timed(module.upload, "gpu")
    for handle in viewport._handles:
        bpy.types.SpaceView3D.draw_handler_remove(handle, "WINDOW")
    for handler, stage in viewport._DRAW_HANDLERS:
        bpy.types.SpaceView3D.draw_handler_add(timed(handler, "handlers"), (), "WINDOW", stage)

    heading("Python's share of a redraw, ten effects, ms", "Orbiting", "A slider moves")
    row("Between a software driver's passes", *(yield from _shares(spent)))

    # A software driver runs on the same cores, and empties their caches at every pass.
    Shader.draw, blank = lambda *_: None, upload(np.zeros((8, 8, 4), dtype=np.float32))
    for module in (capture, present):
        module.read_color, module.upload = lambda *_: None, lambda *_, **__: blank
    row("With the pixel work left out", *(yield from _shares(spent)))


def _shares(spent: dict[str, float]) -> Iterator[float | None]:
    medians = []
    for is_edited in (False, True):
        yield from window.settle()
        shares = []
        for step in range(15):
            bpy.context.scene.postfx.effects[0].params.intensity = 0.3 + 0.01 * step * is_edited
            spent.update(handlers=0.0, gpu=0.0)
            _redraw(not is_edited)
            shares.append(1000 * (spent["handlers"] - spent["gpu"]))
        medians.append(statistics.median(shares))
    return medians
