"""Runs pytest inside Blender: tests/window with a window, all the others without."""

import os
import sys
from pathlib import Path

import bpy

TESTS = Path(__file__).parent
sys.path += [os.environ["POSTFX_TEST_PACKAGES"], str(TESTS)]

import pytest  # noqa: E402

from support import watchdog  # noqa: E402

# Above this folder is the extension's `__init__.py`, which pytest must not import.
given = [*sys.argv[sys.argv.index("--") + 1 :], f"--confcutdir={TESTS}"]
names_tests = any(Path(argument.partition("::")[0]).exists() for argument in given)

if bpy.app.background:
    # With many shaders and small pictures, llvmpipe's optimiser costs far more than it saves.
    os.environ.setdefault("GALLIVM_PERF", "nopt")
    chosen = [] if names_tests else [str(TESTS)]
    elsewhere = [f"--ignore={TESTS / x}" for x in ("window", "wheels", "godot", "eevee", "drivers")]
    sys.exit(pytest.main([*chosen, *elsewhere, *given], plugins=[watchdog]))

from support.event_loop import run_pytest  # noqa: E402

# A failure can leave the window in a state in which every later test waits out its time.
run_pytest([*([] if names_tests else [str(TESTS / "window")]), "--maxfail=3", *given])
