"""PostFX: a game engine's post-processing stack for Blender's viewport and final frames."""

from . import api, operators, render, stack, ui, viewport, watch
from .pipeline.runner import free_everything

__all__ = ["api", "register", "unregister"]

_PARTS = (stack, viewport, render, operators, ui, watch)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
    free_everything()
