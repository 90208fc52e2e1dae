"""Each line of Blender's English that PostFX depends on, as this Blender prints it."""

import bpy
import pytest

from bl_ext.user_default.postfx.host.console import captured_console
from bl_ext.user_default.postfx.host.errors import PostFXError
from bl_ext.user_default.postfx.host.workarounds import messages, render_result
from support import scenes


@pytest.fixture(params=["en_US", "de_DE"], autouse=True)
def language(request, scene):
    scenes.stage(scene)  # which goes by English names
    view = bpy.context.preferences.view
    before = view.language
    if request.param in bpy.app.translations.locales:
        view.language = request.param
    yield
    view.language = before


def test_time_follows_the_write_of_a_frame_and_no_unsaved_still(scene, tmp_path):
    scene.render.filepath, seen = f"{tmp_path}/", []

    def note(text):
        if messages.is_frame_time(text):
            seen.append(scenes.names(tmp_path))

    bpy.app.handlers.render_stats.append(note)
    bpy.ops.render.render()
    assert seen == []
    scene.frame_end = 2
    bpy.ops.render.render(animation=True)
    assert seen == [["0001.png"], ["0001.png", "0002.png"]]


def test_saved_names_the_file_that_blender_has_written(scene, tmp_path):
    path = scene.render.filepath = str(tmp_path / "it's.png")
    with captured_console() as printed:
        bpy.ops.render.render(write_still=True)
    paths = map(messages.saved_path, printed.getvalue().splitlines())
    assert list(filter(None, paths)) == [path]


def test_cannot_read_is_how_open_cached_render_fails(scene):
    bpy.ops.render.render()
    with pytest.raises(PostFXError, match="did not take the finished frame"):
        render_result.replace(scene, lambda path: path.write_bytes(b"no picture"))


def test_error_comes_before_an_operators_report(scene):
    with pytest.raises(RuntimeError) as raised:
        bpy.ops.postfx.remove(index=7)
    assert messages.cause_of(raised.value) == "There is no effect at index 7" != str(raised.value)
