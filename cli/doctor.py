"""`postfx doctor`: checks the effects on this GPU, and reports on the machine for a bug report."""

from __future__ import annotations

import platform
import tomllib
from collections.abc import Iterator
from pathlib import Path

import bpy
import gpu
import numpy as np

from ..host import bundled, editors
from ..host.errors import PostFXError
from ..host.workarounds import gpu_context
from ..library import catalog, preset_files
from ..viewport import zero_copy
from ..viewport.stats_text import capture_mode_text
from . import self_check

_MANIFEST = Path(__file__).parent.parent / "blender_manifest.toml"
_TIMED_LOOK, _TIMED_SIZE = catalog.Look(catalog.BUNDLED / "cinematic.json"), (1920, 1080)


def report() -> Iterator[str]:
    """Yield the report line by line, so that a crash leaves some. A wrong effect raises last."""
    yield f"PostFX: {tomllib.loads(_MANIFEST.read_text(encoding='utf-8'))['version']}"
    build = bpy.app.build_hash.decode() + ("" if bpy.app.binary_path else ", as a Python module")
    yield f"Blender: {bpy.app.version_string} ({build})"
    yield f"System: {platform.platform()}"
    yield f"Python: {platform.python_version()}, NumPy {np.__version__}, {_open_image_io()}"
    gpu_context.ensure()
    yield f"GPU: {gpu.platform.renderer_get()} ({gpu.platform.vendor_get()})"
    yield f"Backend: {gpu.platform.backend_type_get()} {gpu.platform.version_get()}"
    yield f"Viewport route: {_route()}"

    faults = dict(self_check.faults())
    failed = [kind for kind, fault in faults.items() if fault]
    yield from (f"  {kind}: {faults[kind]}" for kind in failed)
    yield f"Effects: {len(faults) - len(failed)} of {len(faults)} give the stored values"
    seconds = self_check.seconds_per_frame(preset_files.read(_TIMED_LOOK.path).stack, _TIMED_SIZE)
    yield f"{_TIMED_LOOK.title} at {_TIMED_SIZE[0]}x{_TIMED_SIZE[1]}: {1000 * seconds:.1f} ms"
    if failed:
        raise PostFXError(f"These effects are wrong on this machine: {', '.join(failed)}")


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
