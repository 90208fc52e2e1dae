"""Shows the stack in 3D viewports."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from ..geometry.depth_repair import eevee_keep_depth
from ..host import poll_timer
from ..host.handlers import remove as remove_handler
from . import draw_handlers, settings, zero_copy

_DRAW_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (draw_handlers.before_view, "PRE_VIEW"),
    (draw_handlers.after_view, "POST_VIEW"),
    (draw_handlers.after_pixels, "POST_PIXEL"),
)
_handles: list[Any] = []


@persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    draw_handlers.scene_state.note(depsgraph, is_new_frame=False)


@persistent
def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    draw_handlers.scene_state.note(depsgraph, is_new_frame=True)


@persistent
def _on_other_data(*_: Any) -> None:
    draw_handlers.free_all()


_APP_HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("frame_change_post", _on_frame),
    ("load_pre", _on_other_data),
    ("undo_post", _on_other_data),
    ("redo_post", _on_other_data),
)


def register() -> None:
    settings.register()
    eevee_keep_depth.register()
    bpy.utils.register_class(zero_copy.Preferences)
    if bpy.app.background:
        return
    for draw, stage in _DRAW_HANDLERS:
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))
    for event, handler in _APP_HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    poll_timer.add(draw_handlers.keep_up)


def unregister() -> None:
    if _handles:
        for event, handler in _APP_HANDLERS:
            remove_handler(event, handler)
        while _handles:
            bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
        draw_handlers.redraw_all()
    _on_other_data()
    zero_copy.free()
    bpy.utils.unregister_class(zero_copy.Preferences)
    eevee_keep_depth.unregister()
    settings.unregister()
