"""Lets Python exit cleanly where Blender is a module: the `bpy` wheel."""

from __future__ import annotations

import atexit
import sys
from functools import cache
from types import ModuleType

import bpy


@cache  # once for each time that the add-on is imported
def allow_exit() -> None:
    """Has our references to `bpy` dropped at exit.

    The wheel shuts down when the last one goes, and crashes if one never does.
    """
    if not bpy.app.binary_path:
        atexit.register(_let_go_of_bpy, _our_modules())


def _our_modules() -> set[ModuleType]:
    prefix = (__package__ or "").rpartition(".")[0] + "."
    return {module for name, module in sys.modules.copy().items() if f"{name}.".startswith(prefix)}


def _let_go_of_bpy(enabled_with: set[ModuleType]) -> None:
    bpy.app.driver_namespace.pop("bpy", None)  # asking for trust runs a driver
    # Blender leaks properties' callbacks, and with them our modules' globals. Python empties those
    # only if the module is listed and still alive, so each gets a reference to itself.
    listed = _our_modules()
    for module in listed:
        vars(module)["_own_module"] = module
    for module in enabled_with - listed:  # the add-on has been installed again, or removed
        vars(module).clear()
