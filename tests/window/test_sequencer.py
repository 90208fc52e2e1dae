"""An edit in a real window: its preview, and Ctrl+F12."""

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.host import compat
from bl_ext.user_default.postfx.render import sequencer_preview
from bl_ext.user_default.postfx.render.session.session import sessions
from support import scenes, window
from support.pictures import effect, preset, to_linear, to_srgb
from support.window import press, until


def open_edit(scene, *entries):
    """The window's scene becomes an edit that cuts into a shot at its second frame."""
    shot = scenes.stage(bpy.data.scenes.new("Shot"), (64, 48))
    flash = scenes.card(shot, "Flash", 0, 0, 5, 9, (0.45, 0.45, 0.45))
    for frame, flash.hide_render in ((1, False), (2, True)):
        flash.keyframe_insert("hide_render", frame=frame)
    api.load_preset(shot, preset(*entries))
    scenes.stage(scene).frame_end = 2
    compat.strips(scene).new_scene("Shot", shot, 1, 0)
    if hasattr(window.window().workspace, "sequencer_scene"):
        window.window().workspace.sequencer_scene = scene
    window.area().type = "SEQUENCE_EDITOR"
    window.area("SEQUENCE_EDITOR").spaces.active.view_type = "PREVIEW"
    return shot


def middle_rows():
    region = next(x for x in window.area("SEQUENCE_EDITOR").regions if x.type == "PREVIEW")
    return window.shown(region)[region.height // 2 - 4 : region.height // 2 + 4, :, 0]


def shows(light):
    def is_shown():
        row = middle_rows()[0]
        return abs(row[len(row) // 2] - 255 * to_srgb(light)) < 2

    yield from until(is_shown, seconds=40)


def test_the_preview_follows_the_shot_the_file_and_the_strip_and_then_rests(
    scene, tmp_path, monkeypatch
):
    drafts, draft = [], sequencer_preview.draft
    monkeypatch.setattr(sequencer_preview, "draft", lambda *x: drafts.append(x) or draft(*x))
    path = scenes.write_preset(tmp_path, preset(effect("exposure", stops=1)))
    open_edit(scene, effect("look", file=str(path)))
    yield from window.turns()
    yield from shows(0.1)
    scenes.write_preset(tmp_path, preset(effect("exposure", stops=2.0)))
    yield from shows(0.2)
    count = len(drafts)
    item = api.add_effect(scene, "exposure")
    item.params.stops = 1
    api.add_look_strip(scene, item, 1, 2).blend_alpha = 0.5
    yield from shows(0.3)
    yield from window.polls(4)
    assert len(drafts) == count
    title = compat.new_effect_strip(scene, "Title", "COLOR", 3, (1, 3))
    title.color, title.blend_type, title.blend_alpha = (0, 0, 0), "ALPHA_OVER", 0.5
    yield from shows(to_linear(to_srgb(0.3) / 2))
    plain = middle_rows()
    window.area("SEQUENCE_EDITOR").spaces.active.preview_overlay.show_safe_areas = True
    if compat.PREVIEW_HAS_LINES_APART:
        yield from until(lambda: (middle_rows() != plain).any(), seconds=40)
    assert sorted(x.name for x in bpy.data.scenes) == ["Scene", "Shot"]


def test_ctrl_f12_runs_a_shot_up_beside_an_open_preview(scene, tmp_path):
    open_edit(scene, effect("trails", persistence=0.5))
    item = api.add_effect(scene, "exposure")
    item.params.stops = 1
    api.add_look_strip(scene, item, 1, 2)
    title = compat.new_effect_strip(scene, "Title", "COLOR", 3, (1, 3))
    title.color, title.transform.offset_x = (0.2, 0.2, 0.2), 32
    title.blend_type = "ALPHA_OVER"
    preview = window.area("SEQUENCE_EDITOR").spaces.active
    size, scene.render.filepath = preview.proxy_render_size, f"{tmp_path}/"
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from press("F12", ctrl=True)
    yield from until(lambda: len(scenes.names(tmp_path)) == 2 and not sessions, seconds=90)
    found = [x for name in scenes.names(tmp_path) for x in scenes.read(tmp_path / name)[0, ::63, 0]]
    assert found == pytest.approx([to_srgb(0.5), 0.2, to_srgb(0.3), 0.2], abs=1 / 255)
    assert preview.proxy_render_size == size
