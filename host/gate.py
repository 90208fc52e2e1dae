"""The one gate that says when PostFX may change Blender's data, or run its stub engine.

Blender's jobs read the scene and its Render Result from threads of their own. Jobs start and end
only on the main thread, so an answer holds until the caller goes back to the interface.
"""

from __future__ import annotations

import bpy

from . import main_thread


def may_edit_scene() -> bool:
    """Whether no job could be reading a scene or its Render Result.

    A render that waits for the step that is now running reads nothing.
    """
    if bpy.app.background:
        return True
    if not main_thread.is_current():
        return False
    if main_thread.is_running_step():
        return not _is_running("OBJECT_BAKE", "COMPOSITE")
    # Python can't see the other bakes and the exporters, but they lock the interface.
    is_locked = any(x.is_interface_locked for x in getattr(bpy.data, "window_managers", ()))
    return not (is_locked or _is_running("RENDER", "OBJECT_BAKE", "COMPOSITE"))


def may_switch_engine() -> bool:
    """Whether a scene's render engine may be set, or an engine be unregistered.

    Either makes Blender wait for all material previews while it holds the GIL, which Cycles needs
    to end one. Unregistering also frees the engine of every render and bake.
    """
    return may_edit_scene() and (bpy.app.background or not _is_running("RENDER_PREVIEW"))


def _is_running(*jobs: str) -> bool:
    return any(map(bpy.app.is_job_running, jobs))  # type: ignore[arg-type]
