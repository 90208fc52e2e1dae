"""What a Blender command line asks for, done as a script with the `bpy` wheel would do it.

So `-a` and `-f` are calls of `bpy.ops.render.render` here. A test of Blender's own way with them
is marked `executable`.
"""

import runpy
import sys
import tempfile
import traceback
from pathlib import Path

import bpy
from quitting import leave

ADD_ON = "bl_ext.user_default.postfx"


def render_animation():
    try:
        bpy.ops.render.render(animation=True)
    except RuntimeError as error:
        sys.exit(str(error))


def render_frames(scene, text):
    kept = scene.frame_start, scene.frame_end
    for part in text.split(","):
        span = [int(word) for word in part.split("..")]
        for frame in range(span[0], span[-1] + 1):
            scene.frame_start = scene.frame_end = frame
            render_animation()
    scene.frame_start, scene.frame_end = kept


def run_text(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(text)
        runpy.run_path(f"{folder}/script.py", run_name="__main__")


def main(arguments):
    if "--factory-startup" not in arguments:
        bpy.ops.preferences.addon_enable(module=ADD_ON)
    words = iter(arguments)
    for word in words:
        scene = bpy.context.scene
        match word:
            case "-b" | "-noaudio" | "-y" | "--factory-startup":
                pass
            case "--python-exit-code":
                next(words)
            case "--python-expr":
                run_text(next(words))
            case "-S" | "--scene":
                bpy.context.window.scene = bpy.data.scenes[next(words)]
            case "-o":
                scene.render.filepath = next(words)
            case "-s":
                scene.frame_start = int(next(words))
            case "-e":
                scene.frame_end = int(next(words))
            case "-a":
                render_animation()
            case "-f":
                render_frames(scene, next(words))
            case "--command" if next(words) == "postfx":
                return sys.modules[f"{ADD_ON}.cli"].main(list(words))
            case _ if word.endswith(".blend"):
                bpy.ops.wm.open_mainfile(filepath=word, use_scripts="-y" in arguments)
            case _:
                return f"{word} needs Blender's executable"
    return 0


try:
    status = main(sys.argv[1:]) or 0
except Exception:
    traceback.print_exc()
    status = 1
except SystemExit as request:
    status = request.code or 0
if not isinstance(status, int):
    print(status, file=sys.stderr)
    status = 1
leave(status)
