"""Windows' kinds of failure, as far as Linux can make them."""

import errno
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import bpy
import pytest

from bl_ext.user_default.postfx import api, cli
from bl_ext.user_default.postfx.files import atomic_write
from bl_ext.user_default.postfx.host.console import _redirected
from bl_ext.user_default.postfx.library import catalog
from support import scenes
from support.pictures import effect, flat, preset
from support.platforms import needs_linux

# A mount point can't be replaced, as an open file can't on Windows. One is let go a moment late.
VIEWER = """
import ctypes, threading, time
from pathlib import Path
libc, bind = ctypes.CDLL(None), 4096
for name in (b"out/0001.png", b"out/0002.png"):
    assert libc.mount(name, name, None, bind, None) == 0
def close_the_first():
    while not Path("out/0001.png.part").exists():
        time.sleep(0.005)
    time.sleep(0.1)
    libc.umount(b"out/0001.png")
threading.Thread(target=close_the_first, daemon=True).start()
"""


@pytest.fixture
def shot(scene):
    scenes.with_moving_card(scenes.stage(scene, (16, 12)))
    api.add_effect(scene, "exposure").params.stops = 1
    return scene


@needs_linux
def test_a_locked_frame_is_retried_then_reported_and_the_new_one_kept(shot, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    for name in ("0001.png", "0002.png"):
        (out / name).write_bytes(b"old")
    shot.render.filepath = f"{out}/"
    blender = scenes.command_line(scenes.save(tmp_path), "--python-expr", VIEWER, "-a")
    done = subprocess.run(
        ["unshare", "--map-root-user", "--mount", *blender],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    (line,) = (line for line in done.stderr.splitlines() if line.startswith("PostFX: "))
    assert f"{out / '0002.png'}," in line and "0002.new.png" in line
    assert scenes.names(out) == ["0001.png", "0002.new.png", "0002.png"]
    assert scenes.read(out / "0001.png").shape == scenes.read(out / "0002.new.png").shape
    assert (out / "0002.png").read_bytes() == b"old"


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", None])
def test_any_letters_in_a_path_work_on_any_console_or_none(shot, tmp_path, monkeypatch, encoding):
    folder = tmp_path / "Мои кадры 日本 é"
    console = encoding and io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(sys, "stderr", console)
    shot.render.filepath = str(folder / "кадр 1.png")
    bpy.ops.render.render(write_still=True)
    look = scenes.write_preset(folder, preset(effect("exposure")))
    source = scenes.write(folder / "入 1.png", flat(4, 4))
    command = ["apply", "--preset", str(look), "--output", str(folder / "出 1.png")]
    assert cli.main([*command, str(source)]) == 0
    assert cli.main([*command, str(folder / "無.png")]) == 1
    assert scenes.names(folder) == ["preset.json", "кадр 1.png", "入 1.png", "出 1.png"]
    if console:
        printed = console.buffer.getvalue().decode(encoding)
        assert printed.count("Saved: ") == 2 and "PostFX: No such file" in printed
        assert r"\u65e5\u672c é" in printed


class _WindowsConsoleIO(io.FileIO):
    """Like Python's own, it can write only to a console."""

    def write(self, data):
        if not os.isatty(self.fileno()):
            raise OSError(errno.EBADF, "The handle is invalid")
        return super().write(data)


@needs_linux
def test_another_add_on_can_print_in_mid_frame_in_windows_console(shot, tmp_path, monkeypatch):
    (screen, console), before, heard = os.openpty(), os.dup(1), []

    def talk(*_):
        print("in mid-frame", flush=True)
        heard.append(True)

    shot.render.filepath = str(tmp_path / "still.png")
    bpy.app.handlers.frame_change_post.append(talk)
    os.dup2(console, 1)
    try:
        with monkeypatch.context() as patch:
            raw = _WindowsConsoleIO(1, "w", closefd=False)
            patch.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedWriter(raw), "utf-8"))
            with ThreadPoolExecutor(1) as reader:
                printed = reader.submit(read_until, screen, b"the end")
                try:
                    bpy.ops.render.render(write_still=True)
                finally:
                    os.write(console, b"the end")
    finally:
        os.dup2(before, 1)
        for descriptor in (screen, console, before):
            os.close(descriptor)
    assert heard and printed.result().count(b"in mid-frame") == len(heard)
    assert printed.result().count(b"Saved: ") == 1


def read_until(descriptor, end):
    text = b""
    while end not in text:
        text += os.read(descriptor, 4096)
    return text


def test_a_process_without_standard_output_has_none_to_hold_back(tmp_path):
    before = os.dup(1)
    try:
        with (tmp_path / "other").open("wb") as other:
            os.close(1)
            with _redirected(1, other) as console:
                assert console is None
    finally:
        os.dup2(before, 1)
        os.close(before)


def test_no_file_on_its_way_starts_with_a_dot_which_samba_would_keep_hidden(tmp_path):
    seen = []

    class Watched(io.BytesIO):
        def read(self, *size):
            seen.extend(scenes.names(tmp_path))
            return super().read(*size)

    atomic_write.publish(Watched(b"frame"), tmp_path / "0001.png")
    assert set(seen) == {"0001.png.part"} and scenes.names(tmp_path) == ["0001.png"]


def test_apply_expands_the_wildcards_that_the_shell_has_left(tmp_path):
    folder = tmp_path / "take [1]"
    folder.mkdir()
    for name in ("a1.png", "a2.png", "b1.png"):
        scenes.write(folder / name, flat(4, 4))
    look = scenes.write_preset(tmp_path, preset(effect("exposure")))
    command = ["apply", "--preset", str(look), "--output", str(tmp_path / "out")]
    assert cli.main([*command, str(folder / "a*.png")]) == 0
    assert scenes.names(tmp_path / "out") == ["a1.png", "a2.png"]
    assert cli.main([*command, str(folder / "c?.png")]) == 1


def test_a_scene_whose_name_makes_no_file_name_is_named_and_keeps_its_frame(shot, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{'a' * 200}.blend"))
    shot.name, shot.render.filepath = "What? " * 10, str(tmp_path / "out" / "still.png")
    with pytest.raises(RuntimeError, match=r'named after "What\? .* refuses that name'):
        bpy.ops.render.render(write_still=True)
    assert scenes.names(tmp_path / "out") == ["still.png"]


def test_a_look_is_not_named_as_a_device():
    names = [catalog.own_look(x).path.name for x in ("aux", "Con.2", "COM1", "Console")]
    assert names == ["_aux.json", "_Con.2.json", "_COM1.json", "Console.json"]
