"""PostFX: a game engine's post-processing stack for Blender's viewport and final frames."""

from . import api, cli, operators, render, stack, ui, viewport
from .geometry import draw
from .host import watch, wheel
from .pipeline import runner

__all__ = ["api", "register", "unregister"]

_PARTS = (stack, viewport, render, cli, operators, ui, watch)


def register() -> None:
    wheel.allow_exit()
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
    runner.free_everything()
    draw.free_everything()
