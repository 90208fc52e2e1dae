"""Shows the stack in 3D viewports."""

from __future__ import annotations

from typing import Any

import bpy

from ..geometry.depth_repair import eevee_keep_depth, eevee_pixel_size
from . import draw_handlers, settings, zero_copy

_DRAW_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (draw_handlers.before_view, "PRE_VIEW"),
    (draw_handlers.after_view, "POST_VIEW"),
    (draw_handlers.after_pixels, "POST_PIXEL"),
)
_handles: list[Any] = []


def register() -> None:
    settings.register()
    eevee_keep_depth.register()
    bpy.utils.register_class(zero_copy.Preferences)
    if bpy.app.background:
        return
    for draw, stage in _DRAW_HANDLERS:
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    if _handles:
        while _handles:
            bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
        draw_handlers.redraw_all()
    draw_handlers.free_all()
    eevee_pixel_size.hold(set())
    zero_copy.free()
    bpy.utils.unregister_class(zero_copy.Preferences)
    eevee_keep_depth.unregister()
    settings.unregister()
