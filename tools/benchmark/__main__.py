"""PostFX beside Blender 5's compositor and Godot, in one run on one device. Prints Markdown.

./run benchmark bytes [--sizes 1080] [--only WORD ...] [--passes]
./run benchmark [PART ...] [--sizes 1080] [--only WORD ...]

`./run` starts this twice: in the background to write Godot's project, and then in a window.
"""

import argparse
import os
import platform
import sys
from functools import partial
from pathlib import Path

import bpy
import gpu

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "tools"), str(ROOT / "tests")]
from benchmark import effects, frames, godot, python_share, stacks, traffic, viewport  # noqa: E402
from stepping import Steps, step  # noqa: E402

from support import window  # noqa: E402

PARTS = ("effects", "passes", "scaling", "frames", "viewport", "python")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run benchmark")
    parser.add_argument("parts", nargs="*", default=PARTS, help=" ".join(PARTS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1080], help="frame heights")
    parser.add_argument("--only", nargs="+", default=[], help="a part of a row's name")
    parser.add_argument("--passes", action="store_true", help="list each pass too")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    if options.parts == ["bytes"]:
        return options
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'")
    if bpy.app.version < (5, 0):
        parser.error("the compositor's nodes are set up as in Blender 5")
    return options


def report(options: argparse.Namespace) -> Steps:
    parts, cases = options.parts, effects.chosen(options.only)
    device = f"{gpu.platform.renderer_get()}, {gpu.platform.backend_type_get()}"
    machine = f"{platform.machine()}, {os.cpu_count()} cores"
    print(f"Blender {bpy.app.version_string}, {device}, {machine}")
    print(godot.about())
    window.start_counting()
    if "effects" in parts:
        effects.compare(options.sizes, cases)
    if "passes" in parts:
        effects.profile(options.sizes, cases)
    if "scaling" in parts:
        effects.scaling()
    if "frames" in parts:
        yield from frames.measure()
    if "viewport" in parts:
        yield from viewport.measure()
    if "python" in parts:
        yield from python_share.measure()


def step_in_window(steps: Steps) -> float:
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        return step(steps)


def main(options: argparse.Namespace) -> None:
    if options.parts == ["bytes"]:
        for height in options.sizes:
            traffic.report(stacks.chosen(options.only), height, options.passes)
    elif not bpy.app.background:
        bpy.context.preferences.view.show_splash = False
        bpy.app.timers.register(partial(step_in_window, report(options)), persistent=True)
    elif "effects" in options.parts and any(
        case.name in effects.GODOT for case in effects.chosen(options.only)
    ):
        godot.write_project(options.sizes)


main(parse_options())
