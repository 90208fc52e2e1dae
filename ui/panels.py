"""The panels, in the 3D viewport's sidebar and in the Properties editor."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Panel, UILayout

from ..host.translation.sentences import translated
from ..host.ui_text import paragraph, setting
from ..pipeline.execute import pass_stats
from ..viewport import stats_text
from .effect_list import draw_stack
from .overrides import draw_overrides
from .widgets import button, viewport_settings


class _InSidebar:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "PostFX"


class _InProperties:
    bl_space_type: Any = "PROPERTIES"
    bl_region_type: Any = "WINDOW"
    bl_context = "render"


class _InImageEditor(_InSidebar):
    bl_space_type: Any = "IMAGE_EDITOR"

    @classmethod
    def poll(cls, context: Context) -> bool:
        image = getattr(context.space_data, "image", None)
        return bool(image and image.type == "RENDER_RESULT")


class _Stack:
    bl_label = "PostFX"
    layout: UILayout

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.postfx, "enabled", text="")

    def draw(self, context: Context) -> None:
        draw_stack(self.layout, context)


class _Output:
    bl_label = "Final Frames"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout = self.layout
        for operator, title in (("postfx.render", "Render"), ("postfx.playblast", "Viewport")):
            split = layout.split(factor=0.27, align=True)
            split.label(text=title)
            row = split.row(align=True)
            row.operator(operator, text="Image", icon="RENDER_STILL")
            button(row, operator, {"text": "Animation", "icon": "RENDER_ANIMATION"}, animation=True)
        layout.use_property_split, layout.use_property_decorate = True, False
        setting(layout, context.scene.postfx, "reference_height", "Reference Height")
        layout.prop(context.scene.postfx, "keep_raw")
        layout.operator("postfx.set_up_farm_passes", icon="RENDERLAYERS")


class POSTFX_PT_stack(_Stack, _InSidebar, Panel):
    """The list of effects in the 3D viewport's sidebar."""

    def draw_header_preset(self, context: Context) -> None:
        settings = viewport_settings(context)
        icon = "RESTRICT_VIEW_OFF" if settings.enabled else "RESTRICT_VIEW_ON"
        self.layout.prop(settings, "enabled", text="", icon=icon)


class POSTFX_PT_output(_Output, _InSidebar, Panel):
    """The render buttons in the 3D viewport's sidebar."""


class POSTFX_PT_inspect(_InSidebar, Panel):
    """A viewport's debug views, wipe, histogram, timings and plan."""

    bl_label = "Inspect"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = viewport_settings(context)
        row = layout.row(align=True)
        for view, text in (("result", "Result"), ("depth", "Depth"), ("false_color", "Exposure")):
            button(row, "postfx.view", {"text": text, "depress": settings.view == view}, view=view)
        row = layout.row()
        row.prop(settings, "use_wipe")
        slider = row.row()
        slider.active = settings.use_wipe
        slider.prop(settings, "wipe", text="")
        layout.prop(settings, "show_histogram")
        layout.prop(settings, "show_timings")
        route, obstacle = stats_text.capture_mode_text(context.area)
        column = layout.column(align=True)
        column.active = False
        column.label(text=translated(f"Route: {route}"))
        if obstacle:
            paragraph(column, f"Direct: {obstacle}")
        row = layout.row()
        row.prop(settings, "show_plan")
        if settings.show_plan:
            row.operator("postfx.print_plan", text="Print", icon="CONSOLE")
            _draw_plan(layout.box().column(align=True), context)


def _draw_plan(layout: UILayout, context: Context) -> None:
    steps = stats_text.plan_in(context.area)
    for step in steps:
        row = layout.split(factor=0.66)
        row.label(text=stats_text.owners_of(step, context.scene) or step.name, translate=False)
        row.label(text=f"{step.size[0]}×{step.size[1]}")
    layout.label(text=translated(pass_stats.totals(steps)))


class POSTFX_PT_volumes(_InSidebar, Panel):
    """Adds volumes, and shows the active object's overrides."""

    bl_label = "Volumes and Cameras"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        button(row, "postfx.add_volume", {"text": "Add Box", "icon": "CUBE"}, shape="box")
        button(row, "postfx.add_volume", {"text": "Add Sphere", "icon": "SPHERE"}, shape="sphere")
        if context.object:
            layout.label(text=context.object.name, icon="OBJECT_DATA", translate=False)
            draw_overrides(layout, context)


class POSTFX_PT_render_stack(_Stack, _InProperties, Panel):
    """The list of effects in the Render properties."""


class POSTFX_PT_render_output(_Output, _InProperties, Panel):
    """The render buttons in the Render properties."""

    bl_parent_id = "POSTFX_PT_render_stack"


class POSTFX_PT_image_stack(_Stack, _InImageEditor, Panel):
    """The list of effects beside the Render Result."""


class POSTFX_PT_object(_InProperties, Panel):
    """A volume's or camera's overrides in the Object properties."""

    bl_label = "PostFX Overrides"
    bl_context = "object"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        draw_overrides(self.layout, context)


CLASSES = (
    POSTFX_PT_stack,
    POSTFX_PT_output,
    POSTFX_PT_inspect,
    POSTFX_PT_volumes,
    POSTFX_PT_render_stack,
    POSTFX_PT_render_output,
    POSTFX_PT_image_stack,
    POSTFX_PT_object,
)
