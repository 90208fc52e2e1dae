"""Blender as a Python module: the `bpy` wheel."""

from __future__ import annotations

import atexit
import sys

import bpy


def allow_exit() -> None:
    """Has our references to `bpy` dropped at exit.

    The wheel shuts down when the last one goes, and crashes if one never does.
    """
    if not bpy.app.binary_path:
        atexit.register(_let_go_of_bpy)


def _let_go_of_bpy() -> None:
    bpy.app.driver_namespace.pop("bpy", None)  # asking for trust runs a driver
    # Blender leaks properties' callbacks, and with them our modules' globals. Python empties those
    # only if the module itself is still alive, so each gets a reference to itself.
    extension = (__package__ or "").rpartition(".")[0]
    for name, module in list(sys.modules.items()):
        if f"{name}.".startswith(f"{extension}."):
            vars(module)["_own_module"] = module
