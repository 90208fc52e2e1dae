"""The panel of a volume, or of a camera with values of its own."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Menu, UILayout

from ..effects import EFFECTS
from ..host.errors import PostFXError
from ..host.translation.sentences import translated
from ..host.ui_text import message, setting
from ..pipeline import Effect
from ..stack import volumes
from ..stack.shown_names import name_of
from .widgets import CATEGORY_ICONS, button


def draw_overrides(layout: UILayout, context: Context) -> None:
    owner = context.object
    settings = owner.postfx
    layout.use_property_split = True
    if owner.type != "CAMERA":
        setting(layout, settings, "shape", "Shape", taken=0)
        if settings.shape == "none":
            return
        setting(layout, settings, "blend_distance", "Blend Distance", taken=0)
        setting(layout, settings, "priority", "Priority", taken=0)
    setting(layout, settings, "weight", "Weight", taken=0)
    targets = {item.uid: item for item in context.scene.postfx.effects}
    for item in settings.effects:
        box = layout.box()
        if item.type not in EFFECTS:
            message(box, f'The effect "{item.type}" is missing')
            continue
        target = targets.get(item.uid)
        box.active = target is not None
        title = name_of(target) if target else translated(f"{name_of(item)} (not in this scene)")
        box.label(text=title, icon=CATEGORY_ICONS[EFFECTS[item.type].category], translate=False)
        for param in volumes.overridden(owner, item.uid, _effect(target or item)):
            row = box.row()
            volumes.draw_setting(row.column(), item, param)
            style = {"text": "", "icon": "X", "emboss": False}
            button(row, "postfx.remove_override", style, key=f"{item.uid}/{param.name}")
    layout.menu("POSTFX_MT_add_override", icon="ADD")


def _effect(item: Any) -> Effect:
    try:
        return volumes.effect_of(item)
    except PostFXError:  # the effect's own panel says why
        return EFFECTS[item.type]


class POSTFX_MT_add_override(Menu):
    """Give this object a value of its own for a setting of an effect"""

    bl_label = "Add Override"

    def draw(self, context: Context) -> None:
        layout = self.layout
        items = [item for item in context.scene.postfx.effects if item.type in EFFECTS]
        if not items:
            layout.label(text="Add an effect to the scene first")
        for item in items:
            layout.context_pointer_set("postfx_item", item)
            name, icon = name_of(item), CATEGORY_ICONS[EFFECTS[item.type].category]
            layout.menu("POSTFX_MT_override_setting", text=name, icon=icon, translate=False)


class POSTFX_MT_override_setting(Menu):
    """Choose the setting to override"""

    bl_label = "Setting"

    def draw(self, context: Context) -> None:
        item = context.postfx_item
        index = list(context.scene.postfx.effects).index(item)
        for name, param in volumes.overridable(_effect(item)).items():
            style = {"text": param.title, "text_ctxt": param.context}
            button(self.layout, "postfx.add_override", style, index=index, setting=name)


CLASSES = (POSTFX_MT_add_override, POSTFX_MT_override_setting)
