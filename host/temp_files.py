"""Temporary files. They follow Preferences > Temporary Files, and Blender deletes them at exit."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy


def root() -> Path:
    return Path(bpy.app.tempdir, "postfx")


def new_folder() -> Path:
    root().mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=root()))


def delete(path: Path) -> None:
    """Delete a folder. A file that a virus scanner holds open is left to Blender."""
    shutil.rmtree(path, ignore_errors=True)


@contextmanager
def folder() -> Iterator[Path]:
    path = new_folder()
    try:
        yield path
    finally:
        delete(path)
