"""The sequencer: scene strips with their own effects, and look strips."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.host import compat
from bl_ext.user_default.postfx.host.temp_data import assign
from bl_ext.user_default.postfx.render.sequencer.preview_render import draft
from bl_ext.user_default.postfx.stack import look_strips
from support import scenes
from support.pictures import effect, preset, to_linear, to_srgb
from support.scenes import card, names, read

SIZE = (16, 12)


def shot(name, *entries, frames=8):
    made = scenes.stage(bpy.data.scenes.new(name), SIZE)
    made.frame_end, made.cycles.samples = frames, 1
    api.load_preset(made, preset(*entries))
    return made


def flashing(*entries):
    """At frame n, trails have left 2^(2 - n) of a flash of two frames, over the world's 0.05."""
    made = shot("Flash", effect("trails", persistence=0.5), *entries)
    flash = card(made, "Flash", 0, 0, 5, 9, (1.05, 1.05, 1.05))
    for frame in (2, 3):
        flash.hide_render = frame > 2
        flash.keyframe_insert("hide_render", frame=frame)
    return made


@pytest.fixture
def edit(scene, tmp_path):
    scenes.stage(scene, SIZE).render.filepath = f"{tmp_path}/out/"
    scenes.set_format(scene, "OPEN_EXR", color_depth="32", color_mode="RGBA")
    return scene


def cut(edit, source, channel, start, length, first=1):
    """`first` is the shot's frame at `start`."""
    strip = compat.strips(edit).new_scene(source.name, source, channel, start + 1 - first)
    is_renamed = hasattr(strip, "left_handle")
    ends = (
        ("left_handle", "right_handle") if is_renamed else ("frame_final_start", "frame_final_end")
    )
    assign(strip, dict(zip(ends, (start, start + length), strict=True)))
    strip.channel = channel
    return strip


def add_effect_strip(edit, kind, channel, *inputs):
    span = look_strips.span(inputs[-1])
    return compat.new_effect_strip(edit, kind, kind, channel, span, *inputs)


def film(edit, frames, folder):
    edit.frame_end = frames
    bpy.ops.render.render(animation=True, scene=edit.name)
    return np.array([read(folder / "out" / name) for name in names(folder / "out")])


def test_shots_keep_depth_and_history_through_a_cut_and_a_cross_fade(edit, tmp_path):
    near = {"mask": {"type": "depth", "near": 4, "far": 6}}
    deep = shot("Deep", effect("exposure", stops=2) | near)
    card(deep, "Card", -1.25, 0, 5, 1.25, (0.05, 0.05, 0.05))
    flash = flashing()
    cut(edit, deep, 1, 1, 1)
    early, late = cut(edit, flash, 1, 2, 3, first=2), cut(edit, flash, 2, 3, 3, first=5)
    add_effect_strip(edit, "CROSS", 3, early, late)
    heard = []
    bpy.app.handlers.render_post.append(lambda x, *_: heard.append((x.name, x.frame_current)))
    frames = film(edit, 5, tmp_path)
    assert frames[0, 6, [4, 12], 0] == pytest.approx([0.2, 0.05], abs=1e-3)
    faded = to_linear((to_srgb(0.05 + 2**-2) + to_srgb(0.05 + 2**-4)) / 2)
    expected = [1.05, 0.05 + 2**-1, faded, 0.05 + 2**-5]
    assert frames[1:, 6, 8, 0] == pytest.approx(expected, abs=1e-3)
    assert not deep.view_layers[0].use_pass_z

    with_effects, heard[:] = heard[:], []
    deep.postfx.enabled = flash.postfx.enabled = False
    film(edit, 5, tmp_path)
    assert with_effects == heard


@pytest.mark.parametrize("speed", [2, 0.5])
def test_a_retimed_shot_has_the_history_of_its_own_frames(edit, tmp_path, speed):
    control = add_effect_strip(edit, "SPEED", 2, cut(edit, flashing(), 1, 1, 8))
    control.speed_control, control.speed_factor = "MULTIPLY", speed
    played = []
    bpy.app.handlers.render_pre.append(lambda x, *_: played.append((x.name, x.frame_float)))
    found = film(edit, 4 if speed > 1 else 6, tmp_path)[:, 6, 8, 0]
    times = np.array([time for name, time in played if name == "Flash"])
    assert np.diff(times).mean() == pytest.approx(speed, abs=0.2)
    expected = np.where(times < 3, 1.05, 0.05 + 2 ** (2 - np.ceil(times)))
    assert found == pytest.approx(expected, abs=2e-3)


def test_each_strip_has_the_values_of_the_camera_that_it_names(edit, tmp_path):
    source = shot("Shot", effect("exposure", stops=1))
    other = source.camera.copy()
    source.collection.objects.link(other)
    api.override(other, source.postfx.effects[0], stops=3)
    first, second = cut(edit, source, 1, 1, 3), cut(edit, source, 2, 2, 3, first=2)
    second.scene_camera = other
    add_effect_strip(edit, "CROSS", 3, first, second)
    faded = to_linear((to_srgb(0.1) + to_srgb(0.4)) / 2)
    assert film(edit, 4, tmp_path)[:, 6, 8, 0] == pytest.approx([0.1, 0.1, faded, 0.4], abs=1e-3)


def test_a_strip_has_the_picture_and_the_depth_of_its_view_layer(edit, tmp_path):
    source = shot("Shot", effect("exposure", stops=1) | {"mask": {"type": "foreground"}})
    props, made = bpy.data.collections.new("Props"), card(source, "Card", 0, 0, 5, 9, (0.2,) * 3)
    source.collection.objects.unlink(made)
    props.objects.link(made)
    source.collection.children.link(props)
    first, second = source.view_layers[0], source.view_layers.new("Second")
    first.update()
    first.layer_collection.children["Props"].exclude = True
    strip = cut(edit, source, 1, 1, 1)
    if hasattr(strip, "view_layer"):
        strip.view_layer = second
    else:
        first.use = False
    assert film(edit, 1, tmp_path)[0, 6, 8, 0] == pytest.approx(0.4, abs=1e-3)


def test_no_still_has_the_effects_of_the_one_before(edit, tmp_path):
    source = shot("Shot", effect("exposure"))
    cut(edit, source, 1, 1, 1)
    found = []
    for source.postfx.enabled, stops in ((False, 0), (True, 1), (True, 2), (False, 2)):
        source.postfx.effects[0].params.stops = stops
        found.append(scenes.rendered(edit, tmp_path)[6, 8, 0])
    assert found == pytest.approx([0.05, 0.1, 0.2, 0.05], abs=1e-3)


def test_no_shot_gets_two_view_transforms_and_none_goes_without(edit, tmp_path):
    edit.view_settings.exposure = 2
    scenes.set_format(edit, "PNG", color_depth="16")
    cut(edit, shot("Mapped", effect("tone_map", method="reinhard", white=10000)), 1, 1, 1)
    cut(edit, shot("Plain"), 1, 2, 1)
    mapper = scenes.write_preset(tmp_path, preset(effect("tone_map")))
    api.load_preset(edit, preset(effect("look", file=str(mapper))))
    expected = to_srgb(np.array([0.05 / 1.05, 0.2]))
    assert film(edit, 2, tmp_path)[:, 6, 8, 0] == pytest.approx(expected, abs=1e-3)


def test_each_eye_of_a_shot_has_its_effects(edit, tmp_path):
    source = shot("Shot", effect("exposure", stops=1))
    card(source, "Card", 0, 0, 1, 0.2, (0.2, 0.2, 0.2))
    source.camera.data.stereo.interocular_distance = 0.5
    edit.render.use_multiview = source.render.use_multiview = True
    cut(edit, source, 1, 1, 1)
    graded = film(edit, 1, tmp_path)
    source.postfx.enabled = False
    plain = film(edit, 1, tmp_path)
    assert len(plain) == 2
    assert not np.allclose(*plain)
    np.testing.assert_allclose(graded[..., :3], 2 * plain[..., :3], rtol=2e-3)


def test_a_look_strip_covers_its_stretch_and_fades_with_its_opacity(edit, tmp_path):
    cut(edit, shot("Shot"), 1, 1, 4)
    path = scenes.write_preset(tmp_path, preset(effect("exposure", stops=2)))
    api.load_preset(edit, preset(effect("look", file=str(path))))
    strip = api.add_look_strip(edit, edit.postfx.effects[0], 2, 3)
    for frame, strip.blend_alpha in ((2, 1.0), (3, 0.5)):
        strip.keyframe_insert("blend_alpha", frame=frame)
    found = film(edit, 4, tmp_path)[:, 6, 8, 0]
    assert found == pytest.approx([0.05, 0.2, 0.125, 0.05], abs=1e-3)

    scenes.write_preset(tmp_path, preset(effect("fog")))
    with pytest.raises(RuntimeError, match="Fog needs a scene's depth"):
        film(edit, 4, tmp_path)


def look_strip(edit, channel, entry, span=(1, 4)):
    item = api.add_effect(edit, entry["type"])
    assign(item.params, entry["params"])
    strip = api.add_look_strip(edit, item, *span)
    strip.channel = channel
    return strip


def title(edit, channel, value, offset=8, span=(1, 5)):
    """It covers the frame's right half, or with a negative offset its left."""
    strip = compat.new_effect_strip(edit, "Title", "COLOR", channel, span)
    strip.color, strip.blend_type, strip.transform.offset_x = (value,) * 3, "ALPHA_OVER", offset
    return strip


@pytest.mark.parametrize("is_grouped", [False, True])
def test_a_look_strip_grades_only_what_lies_below_it(edit, tmp_path, is_grouped):
    source = shot("Shot")
    card(source, "Card", -2, 1, 5, 0.6, (3, 2, 1))
    for each in (edit, source):
        assign(each.render, {"resolution_x": 32, "resolution_y": 24, "resolution_percentage": 50})
    strips = [cut(edit, source, 1, 1, 4), look_strip(edit, 2, effect("exposure", stops=1))]
    strips += [title(edit, 3, 0.6, offset=16, span=(2, 5))]
    look_strip(edit, 5, effect("exposure", stops=-2), span=(4, 4))
    for frame, strips[2].blend_alpha in ((2, 1.0), (3, 0.5), (4, 1.0)):
        strips[2].keyframe_insert("blend_alpha", frame=frame)
    if is_grouped:
        meta = compat.strips(edit).new_meta("Meta", 4, 1)
        for strip in strips:
            strip.move_to_meta(meta)
        for each in (strips[0], meta):  # only that makes Blender 4 measure the meta's content
            setattr(each, "right_handle" if hasattr(each, "right_handle") else "frame_final_end", 5)
    api.add_effect(edit, "exposure").params.stops = -1
    heard = []
    bpy.app.handlers.render_post.append(lambda x, *_: heard.append(x.name))
    frames = 2 * film(edit, 4, tmp_path)[..., :3]
    own, faded = to_linear(0.6), to_linear((0.6 + to_srgb(0.1)) / 2)
    assert frames[:, 2, 12, 0] == pytest.approx([0.1, own, faded, own / 4], abs=3e-3)
    assert frames[0, :, :7].max() == pytest.approx(6, rel=1e-3)
    np.testing.assert_allclose(frames[1, :, :7], frames[0, :, :7], rtol=1e-3)
    assert heard == ["Shot", edit.name] * 4
    assert len(bpy.data.scenes) == 2 and not any(x.mute for x in compat.all_strips(edit))


def test_a_shot_above_a_look_strip_has_its_own_effects_and_history(edit, tmp_path):
    cut(edit, shot("Shot"), 1, 1, 2)
    look_strip(edit, 2, effect("exposure", stops=1))
    cut(edit, flashing(), 3, 1, 2, first=3).transform.offset_x = 8
    title(edit, 4, 1.0)
    edit.sequence_editor.channels[4].mute = True
    found = film(edit, 2, tmp_path)[:, 6, [4, 12], 0]
    np.testing.assert_allclose(found, [[0.1, 0.55], [0.1, 0.3]], atol=1e-3)


def test_a_title_keeps_its_view_transform_when_a_tone_map_starts_below_it(edit, tmp_path):
    edit.view_settings.exposure = -1
    scenes.set_format(edit, "PNG", color_depth="16")
    cut(edit, shot("Shot"), 1, 1, 2)
    mapped = effect("tone_map", method="reinhard", white=10000, use_scene_exposure=False)
    look_strip(edit, 2, mapped, span=(2, 2))
    title(edit, 3, 1.0)
    expected = to_srgb(np.array([[0.025, 0.5], [0.05 / 1.05, 0.5]]))
    np.testing.assert_allclose(film(edit, 2, tmp_path)[:, 6, [4, 12], 0], expected, atol=2e-3)


def test_a_title_above_a_look_follows_a_script_that_changes_it(edit, tmp_path):
    cut(edit, shot("Shot"), 1, 1, 3)
    look_strip(edit, 2, effect("exposure", stops=1), span=(1, 3))
    card = title(edit, 3, 0.0)

    def brighten(scene, *_):
        if scene == edit:
            card.color = (float(edit.frame_current == 2),) * 3

    bpy.app.handlers.render_pre.append(brighten)
    found = film(edit, 3, tmp_path)[:, 6, [4, 12], 0]
    np.testing.assert_allclose(found, [[0.1, 0], [0.1, 1], [0.1, 0]], atol=2e-3)


def test_a_new_look_strip_and_its_duplicate_lie_below_the_titles(edit):
    cut(edit, shot("Shot"), 1, 1, 2).select, title(edit, 5, 1.0).select = True, False
    bpy.ops.postfx.add_look_strip()
    bpy.ops.postfx.duplicate(index=0)
    assert [x.channel for x in compat.strips(edit) if look_strips.effect_uid(x)] == [2, 3]


def test_a_muted_strip_counts_only_where_blender_still_renders_it(edit, tmp_path):
    feeding = cut(edit, shot("Shot", effect("exposure", stops=1)), 1, 1, 1)
    add_effect_strip(edit, "GAUSSIAN_BLUR", 2, feeding)
    broken = shot("Old Take", effect("look"))
    broken.postfx.effects[0].params.file = str(tmp_path / "nowhere.json")
    cut(edit, broken, 3, 1, 1)
    feeding.mute = edit.sequence_editor.channels[3].mute = True
    assert film(edit, 1, tmp_path)[0, 6, 8, 0] == pytest.approx(0.1, abs=1e-3)


def test_a_shots_fault_stops_the_edit_before_its_first_frame(edit, tmp_path):
    broken = shot("Late", effect("look"))
    broken.postfx.effects[0].params.file = str(tmp_path / "nowhere.json")
    cut(edit, shot("Early"), 1, 1, 1)
    cut(edit, broken, 1, 2, 1)
    with pytest.raises(RuntimeError, match=r'Scene "Late".*nowhere\.json'):
        film(edit, 2, tmp_path)
    assert names(tmp_path / "out") == []


def test_a_nested_edits_shots_have_their_effects_and_its_own_are_never_lost(edit, tmp_path):
    reel = shot("Reel")
    cut(reel, shot("Shot", effect("exposure", stops=1)), 1, 1, 1)
    cut(edit, reel, 1, 1, 1).scene_input = "SEQUENCER"
    assert film(edit, 1, tmp_path)[0, 6, 8, 0] == pytest.approx(0.1, abs=1e-3)
    api.add_effect(reel, "vignette")
    with pytest.raises(RuntimeError, match='"Reel" would lose'):
        film(edit, 1, tmp_path)


def test_the_previews_draft_is_the_final_frame_at_its_size(edit, tmp_path):
    near = {"mask": {"type": "depth", "near": 4, "far": 6}}
    deep = shot("Deep", effect("exposure", stops=2) | near)
    moving = card(deep, "Card", -1.25, 0, 5, 1.25, (0.1, 0.1, 0.1))
    for frame, moving.location.x in ((1, 5), (3, -1.25)):
        moving.keyframe_insert("location", frame=frame)
    moving.location.x = 7  # a pose with no keyframe
    first = cut(edit, shot("Flat", effect("exposure", stops=-1)), 1, 1, 3)
    second = cut(edit, deep, 2, 2, 3, first=2)
    second.transform.offset_x = 16
    add_effect_strip(edit, "CROSS", 3, first, second)
    for each in bpy.data.scenes:
        each.render.resolution_x, each.render.resolution_y = 64, 48
    edit.render.sequencer_gl_preview, edit.frame_current = "RENDERED", 3
    small = draft(edit, 24).views[""].color
    assert (moving.location.x, len(bpy.data.scenes)) == (7, 3)
    final = scenes.rendered(edit, tmp_path).reshape(24, 2, 32, 2, 4).mean(axis=(1, 3))
    assert np.ptp(final[..., 0]) > 0.1
    assert np.abs(small - final).mean() < 0.003
