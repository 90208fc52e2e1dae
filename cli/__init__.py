"""The command line: `blender --command postfx`."""

from .commands import main, register, unregister

__all__ = ["main", "register", "unregister"]
