"""Final frames: Blender's own renders, and playblasts."""

import bpy

from ..host import main_thread, watch
from ..host.errors import PostFXError
from . import edit_preview, editor_cover, hooks
from .under_way import renders


def register() -> None:
    if bpy.app.timers.is_registered(_unhook):
        bpy.app.timers.unregister(_unhook)
    main_thread.register()
    hooks.register()
    editor_cover.register()
    edit_preview.register()
    watch.add(hooks.keep_up)


def unregister() -> None:
    edit_preview.unregister()
    editor_cover.unregister()
    for render in renders:
        render.steps.note(PostFXError("PostFX was disabled"))
    if _unhook():
        bpy.app.timers.register(_unhook, persistent=True)


def _unhook() -> float | None:
    """A job can only be stopped between frames, and unhooked it would go on without the effects."""
    if renders and bpy.app.is_job_running("RENDER"):
        return watch.INTERVAL
    hooks.unregister()
    main_thread.unregister()
    return None
