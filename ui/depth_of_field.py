"""The extra rows in Depth of Field's panel: the camera's focus, and the engine's own blur."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, UILayout

from ..host.translation import contexts
from ..host.ui_text import message
from ..pipeline.record.effect import Layer
from .widgets import button


def draw(layout: UILayout, context: Context, item: Any, index: int, layer: Layer | None) -> None:
    dof = _camera_settings(context)
    if dof and _follows_camera(item):
        row = layout.row()
        row.active = dof.focus_object is None
        row.prop(dof, "focus_distance", text="Focus", text_ctxt=contexts.GENERAL)
        layout.prop(dof, "focus_object", text="Focus Object")
        layout.prop(dof, "aperture_fstop")
    button(layout, "postfx.pick_focus", {"icon": "EYEDROPPER"}, index=index)
    if dof and (dof.use_dof or not item.show_render):
        text = "The viewport and final frames show the engine's own depth of field"
        if item.show_render:
            text = "The viewport shows the engine's own depth of field"
        column = message(layout, text if dof.use_dof else "Final frames have none", icon="INFO")
        column.use_property_split = False
        column.prop(dof, "use_dof", text="Engine's Depth of Field")


def draw_advanced(layout: UILayout, context: Context, item: Any, index: int) -> None:
    dof = _camera_settings(context)
    if dof and _follows_camera(item):
        layout.prop(dof, "aperture_blades")
    if dof and item.show_render:
        text = "Replaces the engine's on final frames. It can't blur what is seen through glass"
        column = message(layout, text, icon="INFO")
        button(column, "postfx.use_engine_focus", {}, index=index)


def _camera_settings(context: Context) -> Any:
    camera = context.scene.camera
    return camera.data.dof if camera and camera.type == "CAMERA" else None


def _follows_camera(item: Any) -> bool:
    return bool(item.params.use_camera and not item.params.use_ranges)
