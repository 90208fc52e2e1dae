"""Runs one of our modules in a second Blender, or in a second Python with the `bpy` wheel.

This file is also the script that the second one starts with, so it imports nothing of ours.
"""

from __future__ import annotations

import importlib
import subprocess
import sys
from pathlib import Path
from typing import IO

import bpy


def start(module: str, log: IO[bytes], options: tuple[str, ...] = ()) -> subprocess.Popen[bytes]:
    """Start a Blender that calls that module's `main`. The `bpy` wheel ignores `options`.

    Ctrl+C does not reach it, so it must end when its input does.
    """
    blender = [
        bpy.app.binary_path,
        "-b",
        "--factory-startup",
        "-noaudio",
        "--python-exit-code",
        "1",
    ]
    command = [*blender, *options, "--python"] if bpy.app.binary_path else [sys.executable, "-P"]
    return subprocess.Popen(
        [*command, __file__, "--", module],
        stdin=subprocess.PIPE,
        pipesize=2**20,
        stdout=log,
        stderr=log,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    # The script stands in for the add-on's package, whose own module would import all of PostFX.
    __path__ = [str(Path(__file__).parent.parent)]
    importlib.import_module(".host.bpy_module_exit", __name__).allow_exit()
    importlib.import_module(f".{sys.argv[-1]}", __name__).main()
