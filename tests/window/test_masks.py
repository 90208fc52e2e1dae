"""Masks in the viewport and after F12: moving images, and children."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.render.result.regrade import regrader
from bl_ext.user_default.postfx.stack.fields import references
from support import mattes, renders, scenes, window
from support.pictures import effect, preset
from support.renders import as_byte


def cards_seen():
    seen = window.camera_frame()
    return seen[len(seen) // 2, (np.array([0.2, 0.5, 0.8]) * seen.shape[1]).astype(int), 0]


@pytest.mark.parametrize("make", [mattes.sequence, mattes.movie])
def test_a_moving_matte_follows_the_frame_in_the_viewport(small_scene, tmp_path, make):
    window.look_through_camera(small_scene, "solid")
    mattes.rigged(small_scene)
    api.load_preset(small_scene, mattes.lit_by(make(tmp_path)))
    for frame in (2, 1, 3):
        small_scene.frame_set(frame)
        yield from window.settle()
        assert cards_seen() == pytest.approx(as_byte(0.1 * mattes.GAINS[frame - 1]), abs=2)


def test_a_child_is_masked_in_the_viewport_as_soon_as_it_is_one(small_scene):
    window.look_through_camera(small_scene, "solid")
    rig, (_, _, stranger) = mattes.rigged(small_scene)
    mask = {"type": "objects", "objects": [rig.name]}
    api.load_preset(small_scene, preset(effect("exposure", stops=2) | {"mask": mask}))
    for lights in ((0.4, 0.4, 0.1), (0.4, 0.4, 0.4)):
        yield from window.settle()
        assert cards_seen() == pytest.approx([as_byte(x) for x in lights], abs=2)
        stranger.parent = rig


def test_after_f12_a_matte_stays_at_the_frame_that_was_rendered(scene, tmp_path):
    scenes.stage(scene, (16, 16)).frame_set(2)
    api.load_preset(scene, mattes.lit_by(mattes.sequence(tmp_path)))
    bpy.context.preferences.view.render_display_type = "NONE"
    renders.start()
    yield from renders.finished()
    assert round(255 * renders.result(tmp_path)[0, 0, 0]) == as_byte(0.2)
    renders.open_editor()
    scene.frame_set(1)
    yield from window.polls(2)
    before, scene.postfx.effects[0].mask.image.postfx_frame_offset = regrader.last_frame.picture, 1
    yield from window.until(lambda: regrader.last_frame.picture is not before, seconds=60)
    assert round(255 * renders.result(tmp_path)[0, 0, 0]) == as_byte(0.05 * mattes.GAINS[2])


def test_the_panel_offers_a_sequences_frame_offset(scene, tmp_path, monkeypatch, capsys):
    drawn, draw = [], references.setting
    monkeypatch.setattr(references, "setting", lambda *x: drawn.append((x[2], draw(*x))))
    window.space().shading.postfx.enabled = False
    api.load_preset(scene, preset(effect("lens_dirt", image=mattes.sequence(tmp_path))))
    yield from window.open_sidebar()
    yield from window.until(lambda: drawn, seconds=20)
    assert drawn[0][0] == "postfx_frame_offset" and "Traceback" not in capsys.readouterr().err
