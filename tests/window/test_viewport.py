"""The stack in a real viewport, checked on the X server's pixels."""

import itertools

import addon_utils
import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.compile.shader_cache import shader_for
from bl_ext.user_default.postfx.pipeline.execute.target_pool import TargetPool
from bl_ext.user_default.postfx.viewport import draw_handlers
from support import window
from support.pictures import effect, preset, to_linear, to_srgb
from support.scenes import card
from support.window import MODES, center, look_through_camera, rest, settle, shown, space, state


@pytest.mark.parametrize("mode", ["solid", "eevee"])
def test_overlays_stay_sharp_and_feed_no_effect(scene, mode):
    space().shading.type, scene.eevee.taa_samples = MODES[mode][0], 1
    yield from rest(mode)
    plain = shown()
    is_outline = (plain[..., 0] > 225) & (plain[..., 2] < 60) & (abs(plain[..., 1] - 160) < 20)
    assert is_outline.sum() > 100
    api.load_preset(scene, preset(effect("gaussian_blur", radius=30)))
    yield from rest(mode)
    blurred = shown()
    assert np.abs(blurred - plain)[is_outline].mean() < 6
    assert (np.abs(blurred - plain).max(axis=2) > 8).sum() > 2000, "the cube is not blurred"
    far = np.s_[20:90, 330:470]  # only grid and axes
    assert plain[far].std() > 2 and np.abs(blurred[far] - plain[far]).max() <= 2


def test_a_scripts_change_shows_although_the_view_has_moved_with_it(small_scene):
    space().overlay.show_overlays = False
    api.load_preset(small_scene, preset(effect("exposure", stops=-1)))
    yield from settle()
    small_scene.postfx.effects[0].params.stops = 9
    space().region_3d.view_distance += 0.1
    window.redraw_now()
    yield from window.until(lambda: center().min() == 255, 30)


def test_while_shaders_compile_the_last_stack_is_shown(small_scene, monkeypatch):
    space().overlay.show_overlays = False
    brighter = effect("exposure", stops=1)
    api.load_preset(small_scene, preset(brighter))
    yield from settle()
    before = center()
    monkeypatch.setattr(draw_handlers, "COMPILE_SECONDS", 0)  # which allows one in a redraw
    shader_for.cache_clear()
    api.load_preset(small_scene, preset(effect("gaussian_blur", radius=40), brighter, brighter))
    window.redraw_now()  # which compiles the last stack again, too
    compiled = counters.compiled
    window.redraw_now()
    assert counters.compiled == compiled + 1 and state().is_compiling and not state().error
    assert len(state().redraw.request.stack.layers) == 1
    yield from window.until(lambda: not state().is_compiling, 60)  # with no redraw of ours
    yield from settle()
    assert len(state().redraw.request.stack.layers) == 3 and center().min() > before.max()


def test_each_kind_of_backdrop_and_its_grid_come_through_unchanged(small_scene):
    api.load_preset(small_scene, preset(effect("exposure", stops=1), effect("exposure", stops=-1)))
    gradients = bpy.context.preferences.themes[0].view_3d.space.gradients
    gradients.high_gradient = (0.8, 0.5, 0.1)
    for kind in ("SINGLE_COLOR", "LINEAR", "RADIAL"):
        gradients.background_type, pictures = kind, []
        for is_on in (False, True):
            space().shading.postfx.enabled = is_on
            yield from settle()
            pictures.append(shown())
        assert state().renderer and np.percentile(np.abs(pictures[1] - pictures[0]), 99.9) <= 2, (
            kind
        )
    bpy.ops.preferences.reset_default_theme()


@pytest.mark.parametrize("mode", ["eevee", "cycles"])
def test_under_agx_a_lut_that_gives_yellow_shows_just_that(small_scene, mode, tmp_path):
    scene = small_scene
    look_through_camera(scene, mode, overlays=mode == "eevee")
    scene.view_settings.view_transform = "AgX"
    (tmp_path / "yellow.cube").write_text("LUT_3D_SIZE 2\n" + "1 1 0\n" * 8)
    api.load_preset(scene, preset(effect("lut", file=str(tmp_path / "yellow.cube"))))
    yield from rest(mode)
    yield from rest(mode)
    assert np.median(window.camera_frame(), axis=(0, 1)).tolist() == [255, 255, 0]


def test_a_glow_shows_over_transparent_film(scene):
    look_through_camera(scene, "eevee", overlays=True)
    scene.render.film_transparent = True
    card(scene, "Lamp", 0, 0, 5, 0.1, (1, 1, 1), 100)
    yield from rest("eevee")
    plain = window.camera_frame()
    api.load_preset(scene, preset(effect("bloom", radius=200), reference_height=1080))
    yield from rest("eevee")
    gain = (window.camera_frame() - plain)[..., 1]
    y, x = np.array(gain.shape) // 2
    assert np.median(gain[y + 6 : y + 8, x - 4 : x + 4]) > 40
    assert np.abs(gain[3:20, 3:20]).max() <= 2


def test_each_viewport_and_quad_view_has_its_own_switch(scene):
    api.load_preset(scene, preset(effect("exposure", stops=2)))
    space().overlay.show_overlays = False  # the grid would tint most of so small a view
    with window.in_viewport():
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.5)
    yield from window.turns()
    with window.in_viewport():
        bpy.ops.screen.region_quadview()
    quad, single = (x for x in window.window().screen.areas if x.type == "VIEW_3D")
    single.spaces.active.shading.postfx.enabled = False
    yield from window.turns()
    yield from rest()

    def backgrounds(area):
        return [np.median(shown(region)) for region in area.regions if region.type == "WINDOW"]

    (plain,) = backgrounds(single)
    brighter = 255 * to_srgb(4 * to_linear(plain / 255))
    assert backgrounds(quad) == pytest.approx([brighter] * 4, abs=3)
    with window.in_viewport():
        bpy.ops.screen.region_quadview()
    yield from rest()
    assert sum(bool(x.renderer) for x in draw_handlers.regions.values()) == 1


def test_an_error_goes_to_the_panel_and_leaves_the_plain_picture(scene, capsys):
    window.smooth_edges()
    space().overlay.show_overlays = False
    yield from rest()
    bpy.data.objects["Cube"].update_tag()  # Blender's own edges change with the next update
    yield from rest()
    yield from rest()
    plain = shown()
    api.load_preset(scene, preset(effect("exposure", stops=2) | {"mask": {"type": "image"}}))
    yield from rest()
    yield from rest()
    assert "has no image" in state().error
    assert np.abs(shown() - plain).max() <= 1 and capsys.readouterr().err == ""
    scene.postfx.effects[0].mask.type = "none"
    yield from rest(force=False)
    assert not state().error and np.median(shown()) > np.median(plain) + 30


def test_loading_a_file_or_disabling_frees_everything(scene):
    api.load_preset(scene, preset(effect("bloom"), effect("outline")))
    yield from rest()
    assert TargetPool.total_bytes > 1e6
    yield from window.load_factory_file()
    yield from rest()
    assert TargetPool.total_bytes == 0
    plain = shown()
    api.load_preset(bpy.context.scene, preset(effect("exposure", stops=2)))
    yield from rest()
    addon_utils.disable("bl_ext.user_default.postfx")
    try:
        drawn = counters.drawn
        yield from rest()
        assert TargetPool.total_bytes == 0 and counters.drawn == drawn
        assert np.abs(shown() - plain)[:-30].max() <= 1
    finally:
        addon_utils.enable("bl_ext.user_default.postfx")


def test_trails_advance_by_scene_frame_and_restart_at_a_scrub(scene):
    look_through_camera(scene, "solid")
    flash = card(scene, "Flash", 0, 0, 5, 9, (1, 1, 1))
    card(scene, "Wall", 0, 0, 6, 9, (0, 0, 0))
    for frame, x in ((1, 0), (2, 99)):
        flash.location.x = x
        flash.keyframe_insert("location", frame=frame)
    api.load_preset(scene, preset(effect("trails", persistence=0.5)))
    for frame, light in ((1, 1), (2, 0.5), (2, 0.5), (3, 0.25), (1, 1), (9, 0)):
        scene.frame_set(frame)
        yield from settle()
        assert center()[0] == pytest.approx(255 * to_srgb(light), abs=2), frame


def test_walking_into_a_volume_shows_the_blend(scene):
    look_through_camera(scene, "solid")
    card(scene, "Wall", 0, 0, 6, 99, (0.1, 0.1, 0.1))
    item = api.add_effect(scene, "exposure")
    yield from settle()
    bpy.ops.postfx.add_volume()
    volume = bpy.context.view_layer.objects.active
    volume.postfx.blend_distance = 2
    api.override(volume, item, stops=2)
    for x, light in ((5, 0.1), (3, 0.1 * 2**1.5), (0, 0.4)):
        scene.camera.location.x = x
        yield from settle()
        assert center()[0] == pytest.approx(255 * to_srgb(light), abs=2)
    volume.name = "Renamed"
    yield from settle()
    assert center()[0] == pytest.approx(255 * to_srgb(0.4), abs=2)
    bpy.data.objects.remove(volume)
    yield from settle()
    assert center()[0] == pytest.approx(255 * to_srgb(0.1), abs=2) and not state().error


@pytest.mark.parametrize("mode", ["cycles", "eevee"])
def test_the_picture_keeps_its_samples_while_a_slider_is_dragged(scene, mode):
    look_through_camera(scene, mode, overlays=True)
    scene.render.use_border = mode == "cycles"  # it then renders the camera's frame alone
    scene.cycles.preview_samples, scene.eevee.taa_samples = 16, 6
    space().region_3d.view_camera_offset = (0.15, 0)  # out from under the sidebar
    tilted = card(scene, "Card", -1, 0, 5, 0.5, (0.5, 0.5, 0.5))
    tilted.rotation_euler.z = 0.3
    item = api.add_effect(scene, "exposure")
    item.params.stops, item.mix = 1, 0.001
    yield from window.open_sidebar()
    yield from rest(mode)

    def worst_change_during(steps):
        smooth, worst, count = window.camera_frame(), 0, window.redraws()
        for _ in itertools.chain(steps, rest(mode)):
            # Two finished EEVEE pictures differ too, so judge those drawn before it has caught up.
            if mode == "cycles" or window.redraws() - count < scene.eevee.taa_samples:
                worst = max(worst, np.abs(window.camera_frame() - smooth)[5:-5, 5:100].max())
            yield
        return worst

    assert (yield from worst_change_during(window.drag_first_slider())) <= 4
    assert item.params.stops != 1, "the drag missed the slider"
    yield from window.polls(12)  # Cycles reports that it is done a second later
    scene.cycles.preview_samples = 1  # or it may be done before the next look
    scene.update_tag()  # only then does Cycles get that number
    tilted.location.z += 1e-4
    assert (yield from worst_change_during(())) > 20, "a restart would not show"


@pytest.mark.parametrize("overlays", [False, True])
def test_selecting_in_edit_mode_works_under_effects(scene, overlays):
    api.load_preset(scene, preset(effect("bloom"), effect("outline")))
    space().overlay.show_overlays = overlays
    with window.in_viewport():
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="DESELECT")
    yield from rest()
    with window.in_viewport():
        bpy.ops.view3d.select_box(xmin=0, xmax=2000, ymin=0, ymax=2000)
    yield from rest()
    assert bpy.data.meshes["Cube"].total_vert_sel == 7 and not state().error
