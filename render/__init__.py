"""Final frames: Blender's own renders, and playblasts."""

import bpy

from ..host import main_thread, poll_timer
from ..host.errors import PostFXError
from . import sequencer_preview
from .result import image_editor_overlay
from .session import render_handlers
from .session.session import renders


def register() -> None:
    if bpy.app.timers.is_registered(_unhook):
        bpy.app.timers.unregister(_unhook)
    main_thread.register()
    render_handlers.register()
    image_editor_overlay.register()
    sequencer_preview.register()
    poll_timer.add(render_handlers.keep_up)


def unregister() -> None:
    sequencer_preview.unregister()
    image_editor_overlay.unregister()
    for render in renders:
        render.steps.note(PostFXError("PostFX was disabled"))
    if _unhook():
        bpy.app.timers.register(_unhook, persistent=True)


def _unhook() -> float | None:
    """A job can only be stopped between frames, and unhooked it would go on without the effects."""
    if renders and bpy.app.is_job_running("RENDER"):
        return poll_timer.INTERVAL
    render_handlers.unregister()
    main_thread.unregister()
    return None
