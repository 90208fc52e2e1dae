"""Installs the zip as a script that has only the `bpy` wheel would, and runs pytest there."""

import os
import sys
from pathlib import Path

import bpy
import pytest
from quitting import fail_at_once, leave

HERE = Path(__file__).parent
TESTS = HERE.parent
sys.path.append(str(TESTS))

from support import watchdog  # noqa: E402

os.environ.setdefault("GALLIVM_PERF", "nopt")  # as in tests/main.py
sys.excepthook = fail_at_once
given = sys.argv[1:]
paths = (Path(argument.partition("::")[0]).resolve() for argument in given)
named = [path for path in paths if path.is_relative_to(TESTS.resolve()) and path.exists()]
if any(not path.is_relative_to(HERE.resolve()) for path in named):
    # The other tests read files with modules that blender.org's 4.2 has and its wheel lacks.
    os.environ["PYTHONPATH"] = str(Path(sys.prefix).parent / "missing")
    sys.path.append(os.environ["PYTHONPATH"])
    given += [f"--ignore={TESTS / x}" for x in ("window", "wheels", "godot", "eevee", "drivers")]

bpy.ops.extensions.package_install_files(
    filepath=os.environ["POSTFX_ZIP"], repo="user_default", enable_on_install=True
)
bpy.ops.wm.save_userpref()

from bl_ext.user_default.postfx.host import bundled  # noqa: E402

bundled.has_open_image_io()  # so that tests from other folders can import it
given += [f"--confcutdir={TESTS}", *([] if named else [str(HERE)])]
if status := pytest.main(given, plugins=[watchdog]):
    raise RuntimeError(f"pytest ended with {status!r}")
leave(0)
