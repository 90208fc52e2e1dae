"""`postfx doctor`: checks the effects on this GPU, and reports on the machine for a bug report."""

from __future__ import annotations

import platform
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import bpy
import gpu
import numpy as np

from ..host import bundled, editors
from ..host.errors import PostFXError, describe
from ..host.workarounds import gpu_context
from ..viewport import zero_copy
from ..viewport.stats_text import capture_mode_text
from . import self_check
from .diagnostics import known_answers, times

ALL_RIGHT = "All checks passed on this machine"

_WRONG = "These are wrong on this machine: "
_MANIFEST = Path(__file__).parent.parent / "blender_manifest.toml"
_ADD_ON = __name__.rsplit(".", 2)[0]
_ROUTE = "Viewport route: "  # the last line about the machine
_PATIENCE = 900  # seconds


def report() -> Iterator[str]:
    """Yield the report line by line, so that a crash leaves some. The last line is the verdict.

    If a check has failed, the verdict is raised instead.
    """
    yield from _machine()
    failed = []
    for name, check in known_answers.CHECKS.items():
        try:
            check()
            yield f"{name}: right"
        except Exception as error:  # a driver's refusal can be of any kind
            failed.append(name.lower())
            yield f"{name}: {describe(error)}"

    wrong, count = [], 0
    for group, case, fault in self_check.faults():
        count += 1
        if fault:
            wrong.append(group)
            yield f"  {group}, {case}: {fault}"
    yield f"Effects: {count - len(wrong)} of {count} cases give the stored values"
    failed += dict.fromkeys(wrong)

    yield ""
    try:
        yield from times.table()
    except Exception as error:  # which may well be the compositor's, and so is no fault of ours
        yield f"The times could not be taken: {describe(error)}"
    yield ""  # or Markdown would take the verdict for a row
    if failed:
        raise PostFXError(f"{_WRONG}{', '.join(failed)}")
    yield ALL_RIGHT


class SecondBlender:
    """The same report from a second Blender, but with this one's GPU and viewport.

    Its renders would replace the Render Result here, and a driver's crash would cost unsaved work.
    """

    def __init__(self) -> None:
        self._machine = list(_machine())
        self._deadline = time.monotonic() + _PATIENCE
        self._printed = tempfile.TemporaryFile()  # noqa: SIM115, since `close` closes it
        backend = gpu.platform.backend_type_get().lower()
        command = [bpy.app.binary_path, "-b", "--gpu-backend", backend, "--addons", _ADD_ON]
        self._process = subprocess.Popen(
            [*command, "--command", "postfx", "doctor"],
            stdout=self._printed,
            stderr=subprocess.STDOUT,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def is_due(self) -> bool:
        """Whether `report` would give its lines without waiting."""
        return self._process.poll() is not None or time.monotonic() >= self._deadline

    def report(self) -> Iterator[str]:
        """Wait for the second Blender, and yield the lines as `report` does."""
        yield from self._machine
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self._deadline - time.monotonic())
        self._printed.seek(0)
        lines = self._printed.read().decode(errors="replace").strip().splitlines()
        self.close()
        start = next((i + 1 for i, line in enumerate(lines) if line.startswith(_ROUTE)), 0)
        for line in lines[start:]:
            if _WRONG in line:
                raise PostFXError(line[line.index(_WRONG) :])
            yield line
            if line == ALL_RIGHT:
                return
        yield ""
        raise PostFXError(f"The check was cut short, with status {self._process.returncode}")

    def close(self) -> None:
        """End the second Blender, if it still runs."""
        self._process.kill()
        self._process.wait()
        self._printed.close()


def _machine() -> Iterator[str]:
    yield f"PostFX: {tomllib.loads(_MANIFEST.read_text(encoding='utf-8'))['version']}"
    build = bpy.app.build_hash.decode() + ("" if bpy.app.binary_path else ", as a Python module")
    yield f"Blender: {bpy.app.version_string} ({build})"
    yield f"System: {platform.platform()}"
    yield f"Python: {platform.python_version()}, NumPy {np.__version__}, {_open_image_io()}"
    gpu_context.ensure()
    yield f"GPU: {gpu.platform.renderer_get()} ({gpu.platform.vendor_get()})"
    yield f"Backend: {gpu.platform.backend_type_get()} {gpu.platform.version_get()}"
    yield _ROUTE + _route()


def _route() -> str:
    zero_copy.self_test()
    viewports = [area for _, area in editors.of_kind("VIEW_3D")]
    is_in_one = bpy.context.area in viewports
    name, obstacle = capture_mode_text(
        bpy.context.area if is_in_one else next(iter(viewports), None)
    )
    return f"{name} (direct: {obstacle})" if obstacle else name


def _open_image_io() -> str:
    is_there = bundled.has_open_image_io()
    return f"OpenImageIO {bundled.open_image_io().VERSION_STRING}" if is_there else "no OpenImageIO"
