"""Times what the stack adds to a final frame, and `postfx apply` beside Blender's sequencer."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.cli.diagnostics.timing import picture
from bl_ext.user_default.postfx.files.images import image_files
from bl_ext.user_default.postfx.host import compat
from bl_ext.user_default.postfx.pipeline.graph.nodes import Size
from support import scenes
from support.pictures import effect, preset

from .stacks import five_effects
from .tables import heading, row

EXPOSURE = [effect("exposure", stops=1)]
STACKS = {"Exposure": EXPOSURE, "Bloom": [effect("bloom")], "Five effects": five_effects(1920)}
SHORT, LONG = 8, 80  # frames; the difference between two runs leaves Blender's start out
CLOCK = """import bpy, time
bpy.app.handlers.render_pre.append(lambda *_: print("AT", time.time()))
bpy.app.handlers.render_stats.append(lambda text, _: print(text))"""


def saving(height: int, titles: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        _added_to_a_frame(Path(name), (height * 16 // 9, height), titles)


def apply(height: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        _apply(Path(name), (height * 16 // 9, height))


def _added_to_a_frame(folder: Path, size: Size, titles: list[str]) -> None:
    scene = scenes.stage(bpy.data.scenes.new("Frames"), size)
    scenes.with_moving_card(scene, strength=9)
    scene.cycles.samples, scene.render.dither_intensity = 1, 1
    scene.view_settings.view_transform = "AgX"
    heading(f"A PNG of {size[1]}p, measured", "Blender's saving, ms", "Added, ms", "Ratio")
    plain, output = _frame_ms(scene, folder)
    save = 1000 * statistics.median(map(float, re.findall(r"Saving: 00:([\d.]+)", output)))
    for title in titles:
        api.load_preset(scene, preset(*STACKS[title]))
        added = _frame_ms(scene, folder)[0] - plain
        row(title, save, added, added / save if save else "")  # Blender prints hundredths


def _frame_ms(scene: bpy.types.Scene, folder: Path) -> tuple[float, str]:
    """The time between frames in a background Blender, as on a farm, and what it printed."""
    options = ("-S", scene.name, "--python-expr", CLOCK, "-o", f"{folder}/out/", "-e", 7, "-a")
    output = scenes.blender(scenes.save(folder), *options).stdout
    times = list(map(float, re.findall(r"^AT (.*)", output, re.MULTILINE)))
    return 1000 * statistics.median(b - a for a, b in pairwise(times[1:])), output


def _apply(folder: Path, size: Size) -> None:
    source = picture(*size)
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

    heading(f"`apply` at {size[1]}p, measured", "ms a frame", "The sequencer, no effect", "Ratio",
            f"Peak MB, {SHORT} frames", f"{LONG} frames")  # fmt: skip
    for title, name, output in (
        ("EXR to PNG", "{}", "png/####.png"),
        ("EXR to H.264", "{}", "{}.mp4"),
        ("H.264 to H.264", "{}.mp4", "again.mp4"),
    ):
        time_taken, *memory = ours(name, output)
        blenders = _sequencer_ms(folder, size, folder / name.format(LONG), output.endswith(".mp4"))
        row(title, time_taken, blenders, time_taken / blenders, *memory)


def _sequencer_ms(folder: Path, size: Size, source: Path, is_video: bool) -> float:
    """The sequencer's time for a frame, with the settings that `apply` chooses."""
    scene = scenes.stage(bpy.data.scenes.new("Edit"), size)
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
