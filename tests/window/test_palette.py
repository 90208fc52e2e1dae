"""A palette after F12, in the Image Editor and through Save As."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support import renders, scenes, window
from support.pictures import effect, preset, to_linear

DARK = (0.3, 0.41, 0.52)


@pytest.mark.since_4_4
def test_a_sprite_is_saved_as_the_render_writes_it(scene, tmp_path):
    scenes.stage(scene, (160, 120)).render.dither_intensity = 1
    scene.render.film_transparent, scene.view_settings.view_transform = True, "AgX"
    scenes.set_format(scene, "PNG", color_mode="RGBA", color_depth="8")
    scenes.card(scene, "Bright", -1, 0, 5, 0.7, (1, 1, 1))
    scenes.card(scene, "Dark", 1, 0, 5, 0.7, (0, 0, 0))
    colors = {"dark": (0.31, 0.41, 0.52), "light": (0.71, 0.81, 0.26)}  # none between two steps
    one_bit = effect("posterize", palette="duotone", levels=2, dither=0, **colors)
    api.load_preset(scene, preset(one_bit))
    bpy.context.preferences.view.render_display_type = "NONE"
    scene.render.filepath = str(tmp_path / "written.png")
    renders.start(write_still=True)
    yield from renders.finished()
    renders.open_editor()
    yield from window.polls(2)
    saved, written = renders.save_as(tmp_path / "saved.png"), scenes.read(tmp_path / "written.png")
    assert len(np.unique(saved[saved[..., 3] == 1], axis=0)) == 2 and saved[0, 0, 3] == 0
    np.testing.assert_array_equal(saved, written)


def test_it_is_shown_and_saved_as_it_is(scene, tmp_path):
    scenes.stage(scene, (160, 120)).render.dither_intensity = 1
    scene.view_settings.view_transform = "AgX"
    scenes.card(scene, "Card", -2, -1.5, 5, 0.3, (1, 1, 1))
    one_bit = effect("posterize", palette="duotone", levels=2, dither=0, dark=DARK)
    api.load_preset(scene, preset(one_bit))
    bpy.context.preferences.view.render_display_type = "NONE"
    renders.start()
    yield from renders.finished()
    renders.open_editor()
    yield from renders.shows_background(to_linear(DARK[0]))
    saved = renders.save_as(tmp_path / "saved.png")[..., :3]
    assert len(np.unique(saved.reshape(-1, 3), axis=0)) == 2
    assert saved[-1, -1] == pytest.approx(DARK, abs=0.51 / 255)
