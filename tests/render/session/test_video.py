"""A video is encoded as its frames are finished, and keeps them whatever happens next."""

import os
import signal
import subprocess
import time
from pathlib import Path

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.host import temp_files
from support import scenes
from support.pictures import to_srgb
from support.platforms import needs_linux
from support.scenes import names

# After five frames it says so, and waits to be stopped.
PAUSE = """import bpy, time, pathlib
def pause(scene):
    if scene.frame_current == 5:
        pathlib.Path(bpy.path.abspath("//paused")).touch()
        while pathlib.Path(bpy.path.abspath("//paused")).exists():
            time.sleep(0.01)
bpy.app.handlers.render_write.append(pause)"""


@pytest.fixture
def shot(scene, tmp_path):
    scenes.stage(scene).frame_end = 60
    scenes.set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MPEG4", "H264"
    scene.render.filepath = f"{tmp_path}/out/a.mp4"
    api.add_effect(scene, "exposure").params.stops = 2
    return scene


@needs_linux
def test_an_encoder_that_crashes_while_it_quits_has_done_its_work(shot, monkeypatch):
    start, then_abort = subprocess.Popen, ["sh", "-c", '"$@"; exit 134', "sh"]
    monkeypatch.setattr(subprocess, "Popen", lambda x, **given: start([*then_abort, *x], **given))
    shot.frame_end = 3
    bpy.ops.render.render(animation=True)
    monkeypatch.undo()
    assert len(scenes.video_frames(Path(shot.render.filepath))) == 3


def encoders_of(parent):
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    return [
        int(x)
        for x in children
        if b"frames.output.video_worker" in Path(f"/proc/{x}/cmdline").read_bytes()
    ]


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


@pytest.mark.parametrize(
    "how", ["SIGKILL", "SIGTERM", pytest.param("SIGINT", marks=pytest.mark.executable)]
)
@needs_linux
def test_a_stopped_render_leaves_a_video_of_its_frames_and_nothing_else(shot, tmp_path, how):
    how = signal.Signals[how]
    (tmp_path / "temp").mkdir()
    arguments = (scenes.save(tmp_path), "--python-expr", PAUSE, "-a", "-o", "//later/", "-a")
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    with subprocess.Popen(
        scenes.command_line(*arguments), stdout=subprocess.DEVNULL, env=environment, process_group=0
    ) as process:
        wait_until((tmp_path / "paused").exists)
        (encoder,) = encoders_of(process.pid)
        os.killpg(process.pid, how)
        (tmp_path / "paused").unlink()
    assert process.returncode == (1 if how == signal.SIGINT else -how)
    wait_until(lambda: not is_running(encoder))
    frames = scenes.video_frames(tmp_path / "out" / "a.mp4")
    assert frames[:, 0, 0, 0] == pytest.approx([to_srgb(0.2)] * 5, abs=2 / 255)
    assert names(tmp_path / "later") == []
    assert [x for x in (tmp_path / "temp").rglob("*") if x.is_file()] == []


@needs_linux
def test_temporary_use_does_not_grow_and_follows_the_preference(shot, tmp_path):
    paths = bpy.context.preferences.filepaths
    shot.render.ffmpeg.format, shot.render.ffmpeg.codec, shot.frame_end = "MKV", "FFV1", 40
    api.add_effect(shot, "film_grain")
    shot.render.resolution_x, shot.render.resolution_y, shot.render.dither_intensity = 256, 128, 2
    used, complete = [], []

    def measure(*_):
        files = (x for x in temp_files.root().rglob("*") if x.is_file() and x.suffix != ".blend")
        used.append(sum(x.stat().st_blocks * 512 for x in files))

    bpy.app.handlers.render_write.append(measure)
    bpy.app.handlers.render_complete.append(
        lambda *_: complete.append(next((tmp_path / "out").iterdir()).read_bytes())
    )
    paths.temporary_directory = str(tmp_path)
    try:
        assert temp_files.root().is_relative_to(tmp_path)
        bpy.ops.render.render(animation=True)
    finally:
        paths.temporary_directory = ""
    (video,) = (tmp_path / "out").iterdir()
    assert max(used) < 20_000 < 500_000 < video.stat().st_size
    assert complete == [video.read_bytes()]


@needs_linux
def test_a_dead_encoder_stops_the_render_at_once(shot):
    frames = []

    def kill(scene):
        frames.append(scene.frame_current)
        for encoder in encoders_of(os.getpid()) if scene.frame_current == 2 else ():
            os.kill(encoder, signal.SIGKILL)
            wait_until(lambda: not is_running(encoder))  # noqa: B023

    bpy.app.handlers.render_write.append(kill)
    with pytest.raises(RuntimeError, match=r"a\.mp4: its encoder was ended by signal 9"):
        bpy.ops.render.render(animation=True)
    assert frames == [1, 2]


@needs_linux
def test_a_full_disk_stops_the_render_and_is_named(shot, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a.mp4").symlink_to("/dev/full")
    shot.frame_end = 3
    with pytest.raises(RuntimeError, match=r"a\.mp4: No space left"):
        bpy.ops.render.render(animation=True)
    assert encoders_of(os.getpid()) == []


def test_a_folder_that_cannot_be_made_stops_it_before_the_first_frame(shot, tmp_path):
    (tmp_path / "out").touch()
    rendered = []
    bpy.app.handlers.render_stats.append(lambda text, _: rendered.append("Sample" in text))
    with pytest.raises(RuntimeError, match="Can't write into"):
        bpy.ops.render.render(animation=True)
    assert not any(rendered) and shot.frame_current == 1


def displays():
    """Blender 4 has no HDR display, and tags every video alike."""
    return ["Display P3", "Rec.2100-PQ"][: 2 if bpy.app.version >= (5, 0) else 1]


@pytest.mark.parametrize("display", displays())
def test_tags_and_pixels_are_plain_blenders_under_a_keyed_exposure(shot, tmp_path, display):
    scenes.card(shot, "Card", 0, 0, 5, 1, (0.9, 0.2, 0.05))
    shot.display_settings.display_device, shot.frame_end = display, 3
    shot.render.image_settings.color_depth = "10" if "PQ" in display else "8"
    shot.render.dither_intensity, shot.postfx.effects[0].params.stops = 1, 0
    for frame in (1, 3):
        shot.view_settings.exposure = frame - 2
        shot.keyframe_insert("view_settings.exposure", frame=frame)
    bpy.ops.render.render(animation=True)
    shot.postfx.enabled, shot.render.filepath = False, str(tmp_path / "plain.mp4")
    bpy.ops.render.render(animation=True)

    def pictures_and_tags(path):
        content = path.read_bytes()
        colr = content.find(b"colr")
        return content[content.index(b"mdat") : content.index(b"moov")], content[colr : colr + 15]

    assert pictures_and_tags(tmp_path / "out" / "a.mp4") == pictures_and_tags(
        tmp_path / "plain.mp4"
    )
    assert np.ptp(scenes.video_frames(tmp_path / "plain.mp4")[:, 0, 0, 0]) > 0.05


@pytest.mark.parametrize(("container", "codec"), [("QUICKTIME", "QTRLE"), ("MKV", "FFV1")])
def test_a_video_keeps_its_alpha(shot, tmp_path, container, codec):
    render, shot.frame_end = shot.render, 2
    render.ffmpeg.format, render.ffmpeg.codec, render.filepath = (
        container,
        codec,
        f"{tmp_path}/out/",
    )
    render.image_settings.color_mode, render.film_transparent = "RGBA", True
    bpy.ops.render.render(animation=True)
    (name,) = names(tmp_path / "out")
    assert bpy.data.images.load(str(tmp_path / "out" / name)).pixels[3] == 0
    assert (render.image_settings.color_mode, render.ffmpeg.codec) == ("RGBA", codec)


def test_autosplit_numbers_a_named_video_as_blender_does(shot, tmp_path):
    shot.frame_end, shot.render.ffmpeg.use_autosplit = 2, True
    bpy.ops.render.render(animation=True)
    assert names(tmp_path / "out") == ["a_000.mp4"]
