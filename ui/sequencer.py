"""The sequencer's sidebar and its Add menu."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context, Menu, Panel

from ..host import editors
from ..host.ui_text import message
from ..library import linked_asset
from ..library.catalog import all_looks
from ..render.sequencer_preview import previews
from .effect_list import draw_stack
from .widgets import button


class _InSequencer:
    bl_space_type: Any = "SEQUENCE_EDITOR"
    bl_region_type: Any = "UI"
    bl_category = "PostFX"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return editors.scene_in(context) is not None


class POSTFX_PT_edit_stack(_InSequencer, Panel):
    """The list of effects in the sequencer's sidebar."""

    bl_label = "PostFX"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(editors.scene_in(context).postfx, "enabled", text="")

    def draw_header_preset(self, context: Context) -> None:
        settings = editors.scene_in(context).postfx
        icon = "RESTRICT_VIEW_OFF" if settings.show_in_preview else "RESTRICT_VIEW_ON"
        self.layout.prop(settings, "show_in_preview", text="", icon=icon)

    def draw(self, context: Any) -> None:
        edit, layout = editors.scene_in(context), self.layout
        layout.context_pointer_set("scene", edit)  # for its menus
        layout.menu("POSTFX_MT_add_look_strip", text="Add Look Strip", icon="SEQ_STRIP_DUPLICATE")
        if error := previews.error_of(edit):
            message(layout, error)
        with context.temp_override(scene=edit):
            draw_stack(layout, context)


class POSTFX_PT_edit_preview(_InSequencer, Panel):
    """The settings of the sequencer's preview."""

    bl_label = "Preview"

    def draw(self, context: Context) -> None:
        edit, layout = editors.scene_in(context), self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.active = edit.postfx.show_in_preview
        layout.prop(edit.render, "sequencer_gl_preview", text="Shading")
        layout.prop(edit.postfx, "preview_while_playing")


class POSTFX_MT_add_look_strip(Menu):
    """Lay a look on a stretch of the edit. It fades with the strip's opacity"""

    bl_label = "PostFX Look"

    def draw(self, context: Context) -> None:
        layout = self.layout
        button(layout, "postfx.add_look_strip", {"text": "Empty", "icon": "ADD"})
        assets = [x for x in bpy.data.objects if linked_asset.is_look(x)]
        layout.separator()
        for asset in assets:
            style = {"text": asset.name, "icon": "ASSET_MANAGER", "translate": False}
            button(layout, "postfx.add_look_strip", style, name=asset.name_full, is_asset=True)
        if assets:
            layout.separator()
        for each in all_looks():
            style = {"text": each.title, "icon": "PRESET", "text_ctxt": each.context}
            button(layout, "postfx.add_look_strip", style, name=each.path.stem)


def draw_in_add_menu(self: Any, context: Context) -> None:
    self.layout.separator()
    self.layout.menu("POSTFX_MT_add_look_strip", icon="SHADERFX")


CLASSES = (POSTFX_MT_add_look_strip, POSTFX_PT_edit_stack, POSTFX_PT_edit_preview)
