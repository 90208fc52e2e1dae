"""What PostFX does for a viewport stays out of the user's data, and costs nothing at rest."""

import sys

import addon_utils
import bpy
import numpy as np

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.geometry.depth_repair import eevee_keep_depth
from bl_ext.user_default.postfx.library import hot_reload
from bl_ext.user_default.postfx.pipeline.execute import framebuffers
from bl_ext.user_default.postfx.pipeline.execute.target_pool import TargetPool
from bl_ext.user_default.postfx.viewport import draw_handlers
from bl_ext.user_default.postfx.viewport.scene_state import SceneCache
from support import renders, scenes, window
from support.situations import state_of
from support.window import until


def is_hidden(pane):
    evaluated = pane.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.display_type == "WIRE" and not evaluated.visible_camera


def grab(scene, pane):
    mask = api.add_effect(scene, "frosted_glass").mask
    mask.type, mask.objects.add().object = "screen_grab", pane
    yield from until(lambda: is_hidden(pane), seconds=20)


def test_a_pane_is_hidden_in_its_scenes_viewport_and_nowhere_else(scene, tmp_path):
    renders.stage(scene, tmp_path, display="NONE").id_data.postfx.effects.clear()
    pane, other = scene.objects["Card"], scene.copy()
    other.render.film_transparent = True
    before = state_of(scene)
    yield from grab(scene, pane)
    assert state_of(scene) == before and not set(pane.keys()) - {"cycles", "postfx"}
    scene.frame_set(2)
    pane.delta_location.y = 0.1
    yield from window.turns()
    assert is_hidden(pane)

    twin = pane.copy()
    scene.collection.objects.link(twin)
    yield from window.polls(2)
    assert not is_hidden(twin) and twin.visible_camera

    window.window().scene = other
    yield from window.polls(2)
    assert not is_hidden(pane)
    renders.start()
    yield from renders.finished()
    assert np.ptp(renders.result(tmp_path)) > 0.5


def test_a_pane_is_seen_again_once_it_is_none(scene):
    cube = bpy.data.objects["Cube"]
    yield from grab(scene, cube)
    for scene.postfx.enabled in (False, True):
        yield from until(lambda: is_hidden(cube) == scene.postfx.enabled, seconds=20)
    for scene.postfx.effects[0].enabled in (False, True):
        yield from until(lambda: is_hidden(cube) == scene.postfx.effects[0].enabled, seconds=20)
    addon_utils.disable(window.ADD_ON)
    assert not is_hidden(cube)
    addon_utils.enable(window.ADD_ON)
    yield from until(lambda: is_hidden(cube), seconds=20)
    bpy.ops.postfx.remove(index=0)
    yield from until(lambda: not is_hidden(cube), seconds=20)


def test_a_save_that_calls_no_handler_holds_nothing_of_ours_but_settings(scene, tmp_path):
    """An autosave is such a save."""
    yield from grab(scene, bpy.data.objects["Cube"])
    eevee_keep_depth.ask(scene)
    handlers, bpy.app.handlers.save_pre[:] = list(bpy.app.handlers.save_pre), []
    try:
        path = scenes.save(tmp_path)
    finally:
        bpy.app.handlers.save_pre[:] = handlers
    with bpy.data.libraries.load(str(path)) as (saved, loaded):
        assert not [x for kind in dir(saved) for x in names_in(saved, kind) if "PostFX" in x]
        loaded.objects = ["Cube"]
    assert loaded.objects[0].visible_camera and loaded.objects[0].display_type == "TEXTURED"


def names_in(library, kind):
    names = getattr(library, kind)
    return [x for x in names if isinstance(x, str)] if isinstance(names, list) else []


def test_with_no_effect_no_update_is_looked_through(scene, monkeypatch):
    looked = []
    monkeypatch.setattr(SceneCache, "note", lambda *_: looked.append(True))
    for count in (0, 1):
        bpy.data.objects["Cube"].location.x += 1
        bpy.context.view_layer.update()
        assert len(looked) == count
        api.add_effect(scene, "vignette")
    yield


def test_a_poll_looks_at_two_scenes_however_many_there_are_and_at_each_in_turn(scene, monkeypatch):
    for _ in range(9):
        api.add_effect(bpy.data.scenes.new("Shot"), "curves")
    yield from window.polls(2)
    seen, poll = [], hot_reload.poll
    monkeypatch.setattr(hot_reload, "poll", lambda x: seen.append(set(x)) or poll(x))
    yield from until(lambda: len(seen) >= 10)
    assert all(len(each) <= 2 and scene in each for each in seen)
    assert set().union(*seen) == set(bpy.data.scenes)


def test_a_view_that_keeps_changing_its_size_holds_a_bounded_number_of_buffers(small_scene):
    window.look_through_camera(small_scene, "solid")
    for kind in ("fog", "bloom"):
        api.add_effect(small_scene, kind)
    held = []
    for turn in range(24):
        small_scene.render.resolution_y = 48 - turn % 12
        window.redraw_now()
        held.append(TargetPool.total_bytes)
        yield
    frame_bytes = 8 * window.region().width * window.region().height
    assert 0 < max(held) <= held[0] + 3 * frame_bytes and held[23] <= held[11] + frame_bytes / 4


def test_a_second_window_keeps_no_framebuffer_that_would_hold_its_memory(small_scene):
    api.add_effect(small_scene, "bloom")
    with window.in_viewport():
        bpy.ops.screen.area_dupli("INVOKE_DEFAULT")
    second = bpy.context.window_manager.windows[1]
    states = lambda: draw_handlers.states_in(second.screen)  # noqa: E731
    yield from until(lambda: any(x.renderer and x.renderer.capture_mode for x in states()))
    keepers = {address for address, _ in framebuffers._kept}
    with bpy.context.temp_override(window=second):
        bpy.ops.wm.window_close()
    assert keepers == {window.window().as_pointer()}


def test_a_closed_main_window_gives_back_its_textures_but_keeps_its_framebuffers(
    small_scene, monkeypatch
):
    """Freeing a framebuffer after its context has gone would freeze Blender."""
    monkeypatch.setattr(framebuffers.gpu_windows, "is_main", bool)  # the tests need the real one
    api.add_effect(small_scene, "bloom")
    with window.in_viewport():
        bpy.ops.screen.area_dupli("INVOKE_DEFAULT")
    second = bpy.context.window_manager.windows[1]
    address = second.as_pointer()
    own = lambda: [x for (at, _), x in framebuffers._kept.items() if at == address]  # noqa: E731
    yield from until(own)
    kept, count, held = own(), len(draw_handlers.regions), TargetPool.total_bytes
    references = [sys.getrefcount(x) for x in kept]
    with bpy.context.temp_override(window=second):
        bpy.ops.wm.window_close()
    yield from until(lambda: len(draw_handlers.regions) < count)
    assert not own() and TargetPool.total_bytes < held
    assert [sys.getrefcount(x) for x in kept] == references
