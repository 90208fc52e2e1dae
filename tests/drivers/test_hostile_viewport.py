"""A live viewport may not change under the hostile driver of hostile.py."""

import bpy
import gpu
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.execute.blit import Blit
from bl_ext.user_default.postfx.viewport import draw_handlers
from drivers import workload
from drivers.hostile import ALL_SITES, FRIENDLY, POISONS, HostileDriver, Mood
from support import window
from support.pictures import preset
from support.samples import at_work
from window.conftest import (
    counting_redraws,
    routes_of_a_fast_gpu,
    scene,
    small_scene,
)


def largest_change(driver):
    """Of the screen's values, under any poison."""
    screens = []
    for mood in (FRIENDLY, *(Mood(ALL_SITES, poison) for poison in POISONS)):
        driver.set_mood(mood)
        draw_handlers.free_all()  # so that its buffers are new
        yield from window.rest()
        screens.append(window.shown())
    return np.ptp(screens, axis=0).max()


def test_a_planted_fault_is_caught(small_scene):
    """A draw handler that reads past a texture's edge."""
    yield from window.shrink_viewport(200, 150)
    with HostileDriver().installed() as driver:
        editor, copy = type(window.space()), Blit("lib/viewport", "viewport_take_overlays")
        given = {"source": gpu.types.GPUTexture((1, 1)), "origin": (1, 1)}
        handle = editor.draw_handler_add(lambda: copy.draw(**given), (), "WINDOW", "POST_PIXEL")
        change = yield from largest_change(driver)
        editor.draw_handler_remove(handle, "WINDOW")
    assert change > 100


@pytest.mark.parametrize(("is_direct", "backdrop"), [(True, "RADIAL"), (False, "SINGLE_COLOR")])
def test_the_screen_depends_on_no_undefined_result(small_scene, is_direct, backdrop):
    yield from window.shrink_viewport(200, 150)
    window.preferences().use_direct_route = is_direct
    bpy.context.preferences.themes[0].view_3d.space.gradients.background_type = backdrop
    window.space().shading.postfx.show_histogram = True
    masked = workload.EXPOSURE | {"mask": {"type": "objects", "objects": ["Cube"]}}
    with HostileDriver().installed() as driver:
        api.load_preset(small_scene, preset(at_work("fog"), masked, reference_height=1080))
        change = yield from largest_change(driver)
        assert window.state().renderer and not window.state().error
        draw_handlers.free_all()
    assert change <= 1
