"""Converts between real paths and those of a .blend, in which "//" stands for its folder.

Blender gives its own paths the system's slashes as a file loads, but not an add-on's.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy


def is_relative(path: str) -> bool:
    return path.startswith("//")


def located(path: str, folder: Path | None = None, library: Any = None) -> Path:
    """Resolve a stored path. A linked block's starts at `library`, a plain one at `folder`."""
    if is_relative(path) or not path.startswith(("/", "\\")):
        path = path.replace("\\", "/")  # as Windows has written it
    return ((folder or Path()) / bpy.path.abspath(path, library=library)).absolute()


def relative(path: Path, folder: Path | None = None) -> str:
    """Make a path relative to `folder`, or else to the .blend once that is saved."""
    with suppress(ValueError):  # on another drive
        if folder or bpy.data.filepath:
            return bpy.path.relpath(str(path), start=str(folder) if folder else None)
    return str(path)


def from_library(path: str, library: Any) -> str:
    """Convert a path in that library's data into one that leads from the open .blend."""
    return relative(located(path, library=library)) if library and is_relative(path) else path
