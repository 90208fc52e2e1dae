"""Draws the list of effects, laid out as the modifier stack is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..effects import EFFECTS
from ..host.errors import PostFXError, describe
from ..host.ui_text import message
from ..operators.gestures import POSTFX_OT_drag
from ..operators.handles import guides_of
from ..operators.hover import BACKDROP
from ..pipeline import Effect, Param, Vector
from ..pipeline.record import masks
from ..pipeline.record.blend_modes import BLEND
from ..render.result.regrade import regrader
from ..stack import item_values
from ..stack.edit import operations
from ..stack.fields.base import field_of
from ..stack.properties import MASK
from ..stack.snapshot import read_layer
from ..stack.volumes import MIX
from ..viewport import draw_handlers
from . import depth_of_field, look_picker, no_effect_hints, shared_look
from .effect_header import EffectHeader, spare_width
from .widgets import button, underlay, viewport_settings

# By effect type: what its panel has beside the rows that follow from its declaration.
_EXTRA_ROWS = {"depth_of_field": depth_of_field.draw, "look": shared_look.draw}


def draw_stack(layout: UILayout, context: Context) -> None:
    settings = context.scene.postfx
    row = layout.row()
    button(row, "wm.call_menu", {"text": "Add Effect", "icon": "ADD"}, name="POSTFX_MT_add")
    more = row.row(align=True)
    more.ui_units_x = 5
    look_picker.draw_button(more)
    more.menu("POSTFX_MT_stack", text="", icon="DOWNARROW_HLT")

    states = draw_handlers.states_in(context.area if viewport_settings(context) else context.screen)
    for error in dict.fromkeys(filter(None, (*(state.error for state in states), regrader.error))):
        message(layout, error)
    if note := regrader.note_for(context):
        message(layout, note, icon="INFO")
    if reason := no_effect_hints.for_the_list(context):
        message(layout, reason, icon="INFO")
    timings = _milliseconds(states)
    for state in states if viewport_settings(context) else ():
        if state.renderer:
            state.renderer.no_effect_probe.clear_requests()
    spare = spare_width(settings.effects, has_times=bool(timings))
    line = operations.first_display_referred(settings.effects)
    for index, item in enumerate(settings.effects):
        if index == line:
            _draw_view_transform_marker(layout, item)
        _draw_item(layout, context, item, index, EffectHeader(spare, timings.get(item.uid)))


def _draw_view_transform_marker(layout: UILayout, item: Any) -> None:
    row = layout.row()
    row.active, row.alignment = False, "CENTER"
    is_replaced = EFFECTS[item.type].tone_maps
    text = "Replaces the View Transform" if is_replaced else "After the View Transform"
    text = "View Transform Within" if EFFECTS[item.type].is_look else text
    row.label(text=text, icon="SORT_ASC")


def _draw_item(
    layout: UILayout, context: Context, item: Any, index: int, header: EffectHeader
) -> None:
    effect = EFFECTS.get(item.type)
    top, body = layout.panel_prop(item, "show_expanded")
    header.draw(top, context, item, index)
    if body is None:
        return
    body.active = item.enabled and context.scene.postfx.enabled
    body.use_property_split = True
    body.context_pointer_set("postfx_item", item)
    try:
        layer = read_layer(item, is_final=False)
    except PostFXError:
        layer = None
    with _section(body, index, _rows(layer.effect.params, item.params) if layer else 2) as own:
        try:
            item_values.draw(own, item)
        except PostFXError as error:
            message(own, f"{describe(error)}. Its settings are kept")
        if draw_extra_rows := _EXTRA_ROWS.get(item.type):
            draw_extra_rows(own, context, item, index, layer)
    if effect is None:
        return
    body.separator(type="LINE")
    rows = _rows((BLEND, MIX, *masks.PARAMS), item.mask) + (1 if effect.presets else 0)
    with _section(body, index, rows) as shared:
        shared.prop(item, "blend")
        shared.prop(item, "mix")
        field_of(MASK).draw(shared, item, MASK)
        _draw_tools(shared, context, item, effect, bool(layer and any(guides_of(item))))
    if reason := layer and no_effect_hints.for_effect(context, layer):
        with _section(body, index, 1) as last:  # so that no slider moves as it comes and goes
            message(last, reason, icon="INFO")


def _rows(params: Sequence[Param], group: Any) -> float:
    """Returns a lower bound of the rows that these settings take."""
    shown = (param for param in params if param.shown is None or param.shown(group))
    return sum(len(param.default) if isinstance(param, Vector) else 1.1 for param in shown)


@contextmanager
def _section(body: UILayout, index: int, rows: float) -> Iterator[UILayout]:
    """Yields a column over a blank button, so that the effect is hovered between its buttons too.

    The button that is made last has the mouse. During a drag, that must be the blank one.
    """
    section = body.column()
    backdrop = underlay(section, rows)
    backdrop.enabled = False
    style: Any = {"index": index, "text": "", "icon": "BLANK1", "emboss": False}
    cover = partial(backdrop.prop, bpy.context.scene.postfx, BACKDROP, **style)
    if not POSTFX_OT_drag.dragged:
        cover()
    yield section
    if POSTFX_OT_drag.dragged:
        cover()


def _draw_tools(
    layout: UILayout, context: Context, item: Any, effect: Effect, has_handles: bool
) -> None:
    settings = viewport_settings(context)
    views = dict(effect.previews) | ({"mask": "Mask"} if item.mask.type != "none" else {})
    layout.separator(factor=0.5)
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True)
    if effect.presets:
        grid.menu("POSTFX_MT_presets", icon="PRESET")
    if settings and has_handles:
        style = {"icon": "GIZMO", "depress": settings.handles_uid == item.uid}
        button(grid, "postfx.show_handles", style, uid=item.uid)
    for view, label in views.items() if settings else ():
        is_shown = (settings.view, settings.view_uid) == (view, item.uid)
        style = {"text": label, "icon": "HIDE_OFF", "depress": is_shown}
        button(grid, "postfx.view", style, view=view, uid=item.uid)


def _milliseconds(states: list[draw_handlers.RegionState]) -> dict[str, float]:
    """Returns the time of each effect. Those that are fused into one pass share its time evenly."""
    costs: dict[str, float] = {}
    renderer = next((state.renderer for state in states if state.renderer), None)
    for owners, seconds in renderer.timings if renderer else ():
        for uid in owners:
            entry = uid.partition("/")[0]  # a look's effects count as the look
            costs[entry] = costs.get(entry, 0.0) + 1000 * seconds / len(owners)
    return costs
