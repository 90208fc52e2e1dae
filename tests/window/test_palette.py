"""A palette after F12, in the Image Editor and through Save As."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support import renders, scenes
from support.pictures import effect, preset, to_linear

DARK = (0.3, 0.41, 0.52)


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
