"""The camera view on other pixels, other lenses and other displays."""

import bpy
import numpy as np

from bl_ext.user_default.postfx import api
from support import scenes, window
from support.pictures import effect, preset
from support.scenes import card
from support.window import distance, rest, settle, space


def shown_with(scene, *effects):
    api.load_preset(scene, preset(*effects, reference_height=1080))
    yield from rest()
    assert not window.state().error
    return window.camera_frame()


def test_a_wide_display_keeps_its_colours_and_wide_pixels_stay_round(small_scene):
    scene = small_scene
    window.look_through_camera(scene, "solid")
    scene.render.resolution_x, scene.render.resolution_y, scene.render.pixel_aspect_x = 200, 300, 2
    card(scene, "Card", 0, 0, 5, 0.4, (0.7, 0.15, 0.05))
    spread = (yield from shown_with(scene, effect("gaussian_blur", radius=150)))[..., 0]
    is_lit = spread > spread[8, 8] + 10
    assert abs(is_lit[5:-5, 5:-5].any(0).sum() - is_lit[5:-5, 5:-5].any(1).sum()) <= 2
    for display in ("Display P3", "Rec.2100-PQ" if bpy.app.version >= (5, 0) else "Rec.1886"):
        scene.display_settings.display_device = display
        plain = yield from shown_with(scene)
        shown = yield from shown_with(scene, effect("lut"), effect("exposure", stops=1e-3))
        y, x = np.array(plain.shape[:2]) // 2
        assert np.abs(shown[y, x] - plain[y, x]).max() <= 2, display


def test_a_new_working_space_gets_its_own_view_transform(small_scene):
    scene, is_wide = small_scene, bpy.app.version >= (5, 0)  # Blender 4 has only Rec. 709
    window.look_through_camera(scene, "cycles")
    card(scene, "Card", 0, 0, 5, 9, (0.7, 0.15, 0.05))
    yield from shown_with(scene, effect("lut"), effect("exposure", stops=1e-3))
    scene.view_settings.view_transform, scene.view_settings.look = "Filmic", "Low Contrast"
    for name in ("ACEScg", "Linear Rec.709") if is_wide else ("",):
        if name:
            bpy.ops.wm.set_working_color_space(working_space=name, convert_colors=False)
        window.redraw_now()  # before any poll
        pictures = []
        for is_on in (False, True):
            yield from window.until(lambda: not window.state().awaits_table)
            space().shading.postfx.enabled = is_on
            yield from window.rest("cycles")
            pictures.append(window.center())
        assert pictures[0].max() > 100 and np.abs(pictures[1] - pictures[0]).max() <= 3, name


def test_a_panorama_under_cycles_is_its_final_frame(small_scene, tmp_path):
    scene = scenes.stage(small_scene, (200, 100))
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    card(scene, "Behind", 1.2, 0, -5, 1, (1, 0.6, 0.3), 8)
    card(scene, "Floor", 0, -2, 0, 9, (0.1, 0.4, 0.1)).rotation_euler.x = np.pi / 2
    view = space()
    view.shading.type, view.overlay.show_overlays, view.show_gizmo = "RENDERED", False, False
    view.region_3d.view_perspective, view.region_3d.view_camera_zoom = "CAMERA", -8
    look = [effect("fog", distance=3, start=0, use_height=False, background=0), effect("bloom")]
    plain, (seen, final) = yield from window.views_and_finals(scene, tmp_path, [look])
    assert distance(final, plain[1]) > 10
    assert distance(seen, final) < distance(*plain) + 1
    assert np.abs(seen - final)[:, [3, -4]].mean() < 3


def test_each_eye_has_its_effects_in_the_camera_frame(small_scene):
    scene = small_scene
    window.look_through_camera(scene, "solid")
    yield from shown_with(scene, effect("vignette"))
    frame = (window.state().redraw.view.box, window.state().redraw.view.rect)
    scene.render.use_multiview, stereo = True, scene.camera.data.stereo
    stereo.interocular_distance = 0.3
    for mode, pivot in (("OFFAXIS", "LEFT"), ("OFFAXIS", "CENTER"), ("TOE", "RIGHT")):
        stereo.convergence_mode, stereo.pivot = mode, pivot
        for eyes in ("S3D", "LEFT", "RIGHT"):
            space().stereo_3d_camera = eyes
            yield from settle()
            view = window.state().redraw.view
            np.testing.assert_allclose((view.box, view.rect), frame, atol=0.1)
