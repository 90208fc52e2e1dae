"""Python's share of a redraw: the draw handlers' time, less the calls that draw."""

import operator
import statistics
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import bpy
from stepping import Steps

from bl_ext.user_default.postfx import api, viewport
from bl_ext.user_default.postfx.pipeline.compile import shader_cache
from bl_ext.user_default.postfx.pipeline.execute.transfer import wait_for_gpu
from support import window
from support.pictures import preset
from support.samples import at_work

from .tables import heading, row
from .viewport import redraw

TEN = (
    "bloom", "gaussian_blur", "exposure", "white_balance", "color_adjust",
    "split_toning", "chromatic_aberration", "sharpen", "vignette", "film_grain",
)  # fmt: skip
SLIDERS = {
    "Orbiting": None,
    "Exposure's slider": (2, "stops"),
    "Bloom's Intensity": (0, "intensity"),
    "Bloom's Radius": (0, "radius"),  # its Python reads this one, so the effect runs again
}

_seconds: Counter[str] = Counter()


def measure() -> Steps:
    """Print the table. It leaves the extension patched, so it must run last."""
    yield from window.load_factory_file()
    api.load_preset(bpy.context.scene, preset(*map(at_work, TEN)))
    for handle in viewport._handles:
        bpy.types.SpaceView3D.draw_handler_remove(handle, "WINDOW")
    heading("Python's share of a redraw, ten effects, measured ms", *SLIDERS)

    def draw_and_wait(batch: Any, shader: Any) -> None:
        batch.draw(shader)
        wait_for_gpu()  # else a later call would wait for this one, on Python's account

    _set_pixel_work(_timed(draw_and_wait, "pixels"))
    row("Waiting for each pass", *(yield from _shares()))

    # A software driver runs on the same cores, and empties their caches whenever it draws.
    _set_pixel_work(operator.is_)  # does nothing, and is no Python
    row("With the pixel work left out", *(yield from _shares()))


def _set_pixel_work(draw: Any, make_batch: Any = shader_cache.batch_for_shader) -> None:
    def watched_batch(*arguments: Any) -> Any:
        batch = make_batch(*arguments)
        return SimpleNamespace(draw=partial(draw, batch))

    shader_cache.batch_for_shader = watched_batch
    shader_cache.shader_for.cache_clear()
    viewport.draw_handlers.free_all()


def _timed(function: Any, account: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        _seconds[account] += time.perf_counter() - start
        return result

    return call


def _shares() -> Steps:
    medians = []
    for slider in SLIDERS.values():
        handles = [
            bpy.types.SpaceView3D.draw_handler_add(_clocked, (x, slider), "WINDOW", stage)
            for x, stage in viewport._DRAW_HANDLERS
        ]
        yield from window.settle()
        shares = []
        for _ in range(15):
            _seconds.clear()
            redraw(is_moving=not slider)
            shares.append(1000 * (_seconds["all"] - _seconds["pixels"]))
        medians.append(statistics.median(shares))
        for handle in handles:
            bpy.types.SpaceView3D.draw_handler_remove(handle, "WINDOW")
    return medians


def _clocked(handler: Any, slider: tuple[int, str] | None) -> None:
    if slider and handler is viewport.draw_handlers.after_view:
        params, name = bpy.context.scene.postfx.effects[slider[0]].params, slider[1]
        setattr(params, name, getattr(params, name) + 0.001)
    _timed(handler, "all")()
