"""The extra rows in a Shared Look's panel: Strength, its controls, its overrides, and Unpack."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from bpy.types import Context, Menu, UILayout

from ..effects import look
from ..host import ui_text
from ..host.errors import PostFXError
from ..host.translation.sentences import translated
from ..host.ui_text import message, popup_text
from ..library import linked_file, sharing
from ..pipeline import Choice, Values
from ..pipeline.record import nested_stack
from ..pipeline.record.effect import Layer
from ..stack import look_overrides, look_strips
from ..stack.fields import id_properties
from ..stack.shown_names import shown_name
from ..stack.snapshot import read_layer
from .widgets import CATEGORY_ICONS, button

_MENU_ROWS = 18
_TAKEN = 36  # the width of a box and of the button beside a value


def draw(layout: UILayout, context: Context, item: Any, index: int, layer: Layer | None) -> None:
    """Draws the rows, or the look's error if `layer` is None."""
    if item.on_strips:
        layout.prop(item, "on_strips", text="Only on Strips")
        if not look_strips.strips_of(context.scene, item.uid):
            message(layout, "Its strips have been deleted", icon="INFO")
    if layer is None:
        try:
            read_layer(item, is_final=False)
        except PostFXError as error:
            message(layout, str(error).removeprefix(f"{item.name}: "))
        return
    if layer.has_neutral_values:
        return
    _draw_controls(layout, item, layer)
    if source := _why_a_copy(item.params, layer):
        message(layout, source, icon="INFO")
    if linked_file.notes(item.params):
        layout.menu("POSTFX_MT_look_report", icon="INFO")
    _draw_overrides(layout, item, index, layer)
    layout.separator(factor=0.5)
    row = layout.row()
    row.menu("POSTFX_MT_override_in_look", icon="ADD")
    button(row, "postfx.unpack_look", {"icon": "UNLINKED"}, index=index)
    known = look_overrides.settings(layer.values)
    has_overrides = any(not known[key].is_control for key in layer.values.overrides)
    if has_overrides and not sharing.why_not_writable(item):
        button(layout, "postfx.apply_to_look", {"icon": "EXPORT"}, index=index)


def _draw_controls(layout: UILayout, item: Any, layer: Layer) -> None:
    ui_text.setting(layout, item, "mix", "Strength")
    known = look_overrides.settings(layer.values).values()
    controls = [setting for setting in known if setting.is_control and setting.layer.enabled]
    has_several_looks = len({setting.path for setting in controls}) > 1
    for path, group in groupby(controls, lambda setting: setting.path):
        within = list(group)
        if path and has_several_looks:
            layout.label(text=_title(within[0]), translate=False)
        id_properties.draw(layout, item.params, list(map(look_overrides.as_param, within)))


def _why_a_copy(group: Any, layer: Layer) -> str:
    if layer.values.asset or linked_file.file_exists(group) or linked_file.is_local(group):
        return ""
    if group.asset:
        return "Its library is not there. This is the last copy"
    return "Its file is not there. This is the last copy"


def _draw_overrides(layout: UILayout, item: Any, index: int, layer: Layer) -> None:
    held = look_overrides.keys(item.params)
    known = look_overrides.settings(layer.values) if held else {}
    overridden = (
        setting for key, setting in known.items() if key in held and not setting.is_control
    )
    for _, group in groupby(overridden, lambda setting: setting.path):
        box, settings = layout.box().column(), list(group)
        box.label(text=_title(settings[0]), icon="LIBRARY_DATA_OVERRIDE", translate=False)
        for setting in settings:
            row = box.row()
            id_properties.draw(
                row.column(), item.params, [look_overrides.as_param(setting)], _TAKEN
            )
            _revert_button(row, index, setting.key)
    for key in (key for key in held if key not in known and "." in key):
        row = layout.box().row()
        row.label(text=translated(f"Gone: {key}"), icon="ERROR", translate=False)
        _revert_button(row, index, key)


def _title(setting: nested_stack.Setting) -> str:
    """Returns the names of the looks around a setting's effect, and that effect's."""
    *looks, name = setting.path
    around = (shown_name(each, look.EFFECT) for each in looks)
    return " / ".join((*around, shown_name(name, setting.layer.effect)))


def _revert_button(layout: UILayout, index: int, key: str) -> None:
    style = {"text": "", "icon": "X", "emboss": False}
    button(layout, "postfx.revert_in_look", style, index=index, key=key)


class POSTFX_MT_override_in_look(Menu):
    """Give this scene a value of its own. The rest goes on following the look"""

    bl_label = "Override"

    def draw(self, context: Context) -> None:
        item = context.postfx_item
        if item.type != "look":
            return
        index = list(context.scene.postfx.effects).index(item)
        own = read_layer(item, is_final=False).values
        columns, rows = self.layout.row(), _MENU_ROWS
        settings = filter(is_offered, nested_stack.settings(nested_stack.with_overrides(own)))
        for _, group in groupby(settings, lambda setting: setting.path):
            within = list(group)
            if rows + len(within) >= _MENU_ROWS:
                column, rows = columns.column(), 0
            else:
                column.separator()
            rows += len(within) + 1
            icon = CATEGORY_ICONS[within[0].layer.effect.category]
            column.label(text=_title(within[0]), icon=icon, translate=False)
            for setting in within:
                row = column.row()
                row.enabled = setting.key not in own.overrides
                style = {"text": setting.param.title, "text_ctxt": setting.param.context}
                style["icon"] = "BLANK1"
                button(row, "postfx.override_in_look", style, index=index, key=setting.key)


class POSTFX_MT_look_report(Menu):
    """The settings of the game's file that are left out, or approximate"""

    bl_label = "What Was Not Carried"

    def draw(self, context: Context) -> None:
        item = context.postfx_item
        popup_text(self.layout, linked_file.notes(item.params) if item.type == "look" else ())


def is_offered(setting: nested_stack.Setting) -> bool:
    """Whether the effect's panel has the setting, on any of its tabs."""
    shown, values = setting.param.shown, setting.layer.values
    tabs = [x for x in setting.layer.effect.params if isinstance(x, Choice) and x.is_tab]
    if setting.is_control or setting.param in tabs:
        return False
    pages = (Values(values | {tab.name: option}) for tab in tabs for option in tab.options)
    return shown is None or shown(values) or any(map(shown, pages))


CLASSES = (POSTFX_MT_override_in_look, POSTFX_MT_look_report)
