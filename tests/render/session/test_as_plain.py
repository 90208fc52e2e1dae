"""Beside plain Blender only the pixels differ: each case with a neutral stack, and with none."""

import re

import bpy
import pytest

from bl_ext.user_default.postfx import api
from support import scenes
from support.pictures import effect, preset, to_srgb
from support.scenes import read, set_format
from support.situations import EVENTS, Witness, assert_same_files, files_in, state_of

# It asks for a pass, so the render's settings are changed too.
NEUTRAL = preset(effect("exposure") | {"mask": {"type": "foreground"}})
SITUATIONS = {}


def situation(function):
    SITUATIONS[function.__name__] = function
    return function


def animation(**options):
    return bpy.ops.render.render(animation=True, **options)


def still():
    return bpy.ops.render.render(write_still=True)


def on(event, handler):
    getattr(bpy.app.handlers, event).append(handler)


def named_still(name):
    def run(scene, folder):
        scene.render.filepath += name
        return still()

    SITUATIONS[f"still named {name}"] = run


def in_format(file_format, **settings):
    def run(scene, folder):
        set_format(scene, file_format, **settings)
        scene.frame_end, scene.render.use_stamp_note = 1, True
        scene.render.filepath += "a"
        return animation(), still()

    SITUATIONS[" ".join([file_format, *map(str, settings.values())])] = run


for name in ("", "a", "a.png", "a.PNG", "a.jpg", "v1.2", "take2", "a_##_b", "new/folder/é"):
    named_still(name)
for name in ("BMP", "IRIS", "JPEG", "TARGA", "TARGA_RAW", "CINEON", "DPX", "HDR"):
    in_format(name)
for name in ("PNG", "TIFF", "OPEN_EXR", "OPEN_EXR_MULTILAYER"):
    in_format(name, color_depth="16")
in_format("WEBP", quality=100)
in_format("PNG", color_mode="BW")


@situation
def unsaved_still(scene, folder):
    return bpy.ops.render.render()


@situation
def plain_animation(scene, folder):
    return animation()


@situation
def video(scene, folder):
    set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MKV", "FFV1"
    return bpy.ops.render.render(), animation()


@situation
def video_of_an_odd_width(scene, folder):
    set_format(scene, "FFMPEG")
    scene.render.ffmpeg.codec, scene.render.resolution_x = "H264", 33
    return animation()


@situation
def resuming_with_placeholders(scene, folder):
    scene.render.use_overwrite, scene.render.use_placeholder = False, True
    (folder / "0002.png").touch()
    return animation(), still()


@situation
def stereo(scene, folder):
    scene.render.use_multiview, scene.frame_end = True, 1
    return animation(), still()


@situation
def multilayer_in_acescg(scene, folder):
    set_format(scene, "OPEN_EXR_MULTILAYER", color_depth="32", color_management="OVERRIDE")
    scene.render.image_settings.linear_colorspace_settings.name = "ACEScg"
    layer = scene.view_layers[0]
    layer.use_pass_emit = layer.use_pass_normal = layer.use_pass_cryptomatte_object = True
    return still()


@situation
def no_camera(scene, folder):
    bpy.data.objects.remove(scene.camera)
    return animation()


@situation
def no_camera_for_a_still(scene, folder):
    bpy.data.objects.remove(scene.camera)
    return still()


@situation
def a_handler_expands_a_word_and_puts_it_back(scene, folder):
    scene.render.filepath += "$shot/"

    def replace(old, new):
        scene.render.filepath = scene.render.filepath.replace(old, new)

    on("render_init", lambda *_: replace("$shot", "harbour"))
    on("render_complete", lambda *_: replace("harbour", "$shot"))
    return animation(), still()


@situation
def a_handler_removes_itself_and_another_fails(scene, folder):
    def once(scene, depsgraph):
        bpy.app.handlers.render_post.remove(once)

    bpy.app.handlers.render_post.insert(1, once)
    bpy.app.handlers.render_pre.insert(0, lambda *_: 1 / 0)
    return animation()


@situation
def a_handler_saves_the_render_result(scene, folder):
    def save(scene):
        bpy.data.images["Render Result"].save_render(f"{folder}/own{scene.frame_current}.bmp")

    set_format(scene, "BMP")
    on("render_post", save)
    return animation()


def renaming(event):
    def run(scene, folder):
        def rename(*_):
            scene.render.filepath = f"{folder}/{event}_#"

        on(event, rename)
        return animation(), still()

    SITUATIONS[f"the path changes in {event}"] = run


for event in ("render_init", "render_pre", "frame_change_post", "render_post", "render_stats"):
    renaming(event)


def seen_of(name, folder, stack, capfd):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    scene = scenes.stage(bpy.context.scene, (32, 24))
    scenes.with_moving_card(scene)
    folder.mkdir()
    scene.render.filepath = f"{folder}/"
    api.load_preset(scene, stack)
    witness = Witness(scene, folder).watch()
    capfd.readouterr()
    try:
        status = SITUATIONS[name](scene, folder)
    except RuntimeError as error:
        status = str(error)
    scenes.flush_console()
    saved = re.findall(r"Saved: '(.*)'", capfd.readouterr().out.replace(str(folder), ""))
    state = [str(x).replace(str(folder), "") for x in state_of(scene)]
    return {"status": status, "events": witness.events, "saved": saved, "scene": state}


@pytest.mark.parametrize("name", SITUATIONS)
def test_files_tags_events_lines_and_status_are_the_same(scene, tmp_path, capfd, name):
    plain = seen_of(name, tmp_path / "plain", preset(), capfd)
    ours = seen_of(name, tmp_path / "ours", NEUTRAL, capfd)
    for key in plain:
        assert ours[key] == plain[key], key
    assert_same_files(tmp_path / "ours", tmp_path / "plain")


@pytest.mark.parametrize("event", [*EVENTS, "render_stats"])
def test_a_script_may_clear_a_list_of_handlers(scene, tmp_path, event):
    scenes.stage(scene, (32, 24)).render.filepath = f"{tmp_path}/a"
    api.add_effect(scene, "exposure").params.stops = 2
    calls = []

    def cleared(render):
        getattr(bpy.app.handlers, event).clear()
        on(event, lambda *_: calls.append(True))
        assert render() == {"FINISHED"}

    cleared(still)
    cleared(animation)
    set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MKV", "FFV1"
    if event in ("render_init", "render_post"):
        cleared(animation)
        frames = scenes.video_frames(tmp_path / "a0001-0003.mkv")
        assert frames[:, 0, 0, 0] == pytest.approx([to_srgb(0.2)] * 3, abs=1 / 255)
    stills = [name for name in files_in(tmp_path) if name.startswith("a") and "mkv" not in name]
    assert stills == ["a.png", "a0001.png", "a0002.png", "a0003.png"]
    for name in stills:
        assert read(tmp_path / name)[0, 0, 0] == pytest.approx(to_srgb(0.2), abs=1 / 255)
    assert bool(calls) == (event != "render_cancel") and scene.render.filepath == f"{tmp_path}/a"
