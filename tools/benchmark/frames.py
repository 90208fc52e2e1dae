"""Times what the stack adds to a final frame, and `postfx apply` beside Blender's sequencer."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.cli.diagnostics.timing import picture
from bl_ext.user_default.postfx.files.images import image_files
from bl_ext.user_default.postfx.host import compat
from support import scenes, window
from support.pictures import effect, preset

from .stacks import five_effects
from .tables import heading, row

EXPOSURE = [effect("exposure", stops=1)]
STACKS = {"Exposure": EXPOSURE, "Bloom": [effect("bloom")], "Five effects": five_effects(1920)}
SHORT, LONG = 8, 80  # frames; the difference between two runs leaves Blender's start out
CLOCK = """import bpy, time
bpy.app.handlers.render_pre.append(lambda *_: print("AT", time.time()))
bpy.app.handlers.render_stats.append(lambda text, _: print(text))"""


def measure() -> Iterator[float | None]:
    with tempfile.TemporaryDirectory() as name:
        _added_to_a_frame(Path(name))
        _apply(Path(name))
        yield from _added_in_a_window(Path(name))


def _added_to_a_frame(folder: Path) -> None:
    scene = scenes.stage(bpy.data.scenes.new("Frames"), (1920, 1080))
    scenes.with_moving_card(scene, strength=9)
    scene.cycles.samples, scene.render.dither_intensity = 1, 1
    scene.view_settings.view_transform = "AgX"
    heading("1080p, to a dithered PNG under AgX", "Added to a frame, ms", "In Blender's own saves")
    plain, output = _frame_ms(scene, folder)
    save = 1000 * statistics.median(map(float, re.findall(r"Saving: 00:([\d.]+)", output)))
    for title, entries in STACKS.items():
        api.load_preset(scene, preset(*entries))
        added = _frame_ms(scene, folder)[0] - plain
        row(title, added, added / save)


def _frame_ms(scene: bpy.types.Scene, folder: Path) -> tuple[float, str]:
    """The time between frames in a background Blender, as on a farm, and what it printed."""
    options = ("-S", scene.name, "--python-expr", CLOCK, "-o", f"{folder}/out/", "-e", 7, "-a")
    output = scenes.blender(scenes.save(folder), *options).stdout
    times = list(map(float, re.findall(r"^AT (.*)", output, re.MULTILINE)))
    return 1000 * statistics.median(b - a for a, b in pairwise(times[1:])), output


def _apply(folder: Path) -> None:
    source = picture(1920, 1080)
    for count in (SHORT, LONG):
        (folder / str(count)).mkdir()
    for number in range(LONG):
        path = folder / str(LONG) / f"{number:04}.exr"
        if number < SHORT:  # a slow pan, to and fro
            part = image_files.exr_part("RGBA", np.roll(source, 4 * number, 1), {}, "zip", "half")
            image_files.write_exr(path, [part])
            os.link(path, folder / str(SHORT) / path.name)
        else:
            os.link(path.with_stem(f"{SHORT - 1 - abs(number % 14 - 7):04}"), path)
    look = scenes.write_preset(folder, preset(*EXPOSURE))

    def ours(name: str, output: str) -> tuple[float, ...]:
        command = ("--command", "postfx", "apply", "--preset", look, "--output")
        runs = [
            _run(*command, folder / output.format(x), folder / name.format(x))
            for x in (SHORT, LONG)
        ]
        return 1000 * (runs[1][0] - runs[0][0]) / (LONG - SHORT), runs[0][1], runs[1][1]

    heading("`apply` at 1080p, one exposure", "ms a frame", "The sequencer, no effect", "Ratio",
            f"Peak MB, {SHORT} frames", f"{LONG} frames")  # fmt: skip
    for title, name, output in (
        ("EXR to PNG", "{}", "png/####.png"),
        ("EXR to H.264", "{}", "{}.mp4"),
        ("H.264 to H.264", "{}.mp4", "again.mp4"),
    ):
        time_taken, *memory = ours(name, output)
        blenders = _sequencer_ms(folder, folder / name.format(LONG), output.endswith(".mp4"))
        row(title, time_taken, blenders, time_taken / blenders, *memory)


def _sequencer_ms(folder: Path, source: Path, is_video: bool) -> float:
    """The sequencer's time for a frame, with the settings that `apply` chooses."""
    scene = scenes.stage(bpy.data.scenes.new("Edit"), (1920, 1080))
    if source.is_dir():
        first, *others = sorted(source.iterdir())
        strip = compat.strips(scene).new_image("In", str(first), 1, 1)
        for file in others:
            strip.elements.append(file.name)
        scene.view_settings.view_transform, scene.render.dither_intensity = "AgX", 1
    else:
        compat.strips(scene).new_movie("In", str(source), 1, 1)
    if is_video:
        scenes.set_format(scene, "FFMPEG")
        video = scene.render.ffmpeg
        video.format, video.codec, video.constant_rate_factor = "MPEG4", "H264", "HIGH"
    start = (scenes.save(folder), "-S", scene.name, "-o", f"{folder}/sequencer/", "-e")
    counts = (SHORT, LONG if is_video else 3 * SHORT)
    short, long = (_run(*start, count, "-a")[0] for count in counts)
    return 1000 * (long - short) / (counts[1] - counts[0])


def _run(*arguments: object) -> tuple[float, float]:
    """Run Blender. Gives the seconds, and the peak MB of it or its encoder, whichever is more."""
    start = time.perf_counter()
    process = subprocess.Popen(scenes.command_line(*arguments), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def _added_in_a_window(folder: Path) -> Iterator[float | None]:
    yield from window.load_factory_file()
    scene = scenes.stage(bpy.context.scene, (64, 36))
    scene.frame_end, scene.render.filepath = LONG, f"{folder}/window/"
    bpy.context.preferences.view.render_display_type = "AREA"
    starts: list[float] = []
    bpy.app.handlers.render_pre.append(lambda *_: starts.append(time.perf_counter()))
    each = []
    for stack in (preset(), preset(), preset(*EXPOSURE)):  # the first warms the interface up
        api.load_preset(scene, stack)
        starts.clear()
        yield from window.press("F12", ctrl=True)
        yield from window.until(
            lambda: len(starts) == LONG and not bpy.app.is_job_running("RENDER")
        )
        yield 0.5
        each.append(1000 * (starts[-1] - starts[1]) / (LONG - 2))
    heading("Ctrl+F12 at 64×36", "ms a frame, plain", "Added by one exposure")
    row("In a window", each[1], each[2] - each[1])
    yield from window.load_factory_file()
