"""The handle on the line between before and after."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, GizmoGroup

from ..viewport.draw_handlers import picture_box


class POSTFX_GGT_wipe(GizmoGroup):
    """The gizmo that drags the Before / After wipe."""

    bl_label = "Before / After"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        settings = context.space_data.shading.postfx
        return bool(settings.enabled and settings.use_wipe)

    def setup(self, context: Context) -> None:
        handle: Any = self.gizmos.new("GIZMO_GT_button_2d")
        handle.icon, handle.draw_options = "ARROW_LEFTRIGHT", {"BACKDROP", "OUTLINE"}
        handle.color, handle.alpha = (0.1, 0.1, 0.1), 0.8
        handle.color_highlight, handle.alpha_highlight = (0.3, 0.3, 0.3), 0.9
        handle.scale_basis, handle.use_draw_modal = 14, True
        handle.target_set_operator("postfx.drag_wipe")

    def draw_prepare(self, context: Context) -> None:
        handle: Any = self.gizmos[0]
        box = picture_box(context.region)
        handle.hide = box is None
        if box:
            x = box[0] + box[2] * context.space_data.shading.postfx.wipe
            handle.matrix_basis.col[3][:2] = (x, box[1] + box[3] / 2)


CLASSES = (POSTFX_GGT_wipe,)
