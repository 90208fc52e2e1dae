"""Imports the modules that Blender's own builds ship, and that other builds may lack."""

from __future__ import annotations

import importlib
from functools import cache
from types import ModuleType

import bpy

from .errors import PostFXError


def has_open_image_io() -> bool:
    return _open_image_io() is not None


def open_image_io(purpose: str = "This") -> ModuleType:
    if module := _open_image_io():
        return module
    is_wheel = not bpy.app.binary_path
    remedy = "bpy 4.5 has it" if is_wheel else "Debian and Ubuntu: apt install python3-openimageio"
    raise PostFXError(
        f"{purpose} needs Python's OpenImageIO module, which this Blender lacks ({remedy})"
    )


def open_color_io(purpose: str = "This") -> ModuleType:
    if module := _imported("PyOpenColorIO"):
        return module
    is_wheel = not bpy.app.binary_path
    remedy = "bpy 4.5 has it" if is_wheel else "Debian, Ubuntu: apt install python3-pyopencolorio"
    raise PostFXError(
        f"{purpose} needs Python's OpenColorIO module, which this Blender lacks ({remedy})"
    )


def _open_image_io() -> ModuleType | None:
    return _imported("OpenImageIO")


@cache
def _imported(name: str) -> ModuleType | None:
    if hasattr(bpy.utils, "expose_bundled_modules"):  # the `bpy` wheel hides them until then
        bpy.utils.expose_bundled_modules()
    try:
        return importlib.import_module(name)
    except ImportError:
        return None
