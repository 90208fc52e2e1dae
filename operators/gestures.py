"""Drag and drop in the list of effects, and the keyboard shortcuts over an effect.

A button acts on release, but a disabled one leaves presses and keys to the keymap. So the grip is a
disabled button. A text field takes Ctrl+C and Ctrl+V before any keymap, so a modal operator runs
while Ctrl is down over a header.
"""

from __future__ import annotations

import sys
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ..host.editors import scene_in
from ..host.workarounds import messages
from ..stack.edit import operations
from .base import report
from .hover import BACKDROP, GRIP, hovered, is_over

_REVERSAL = 12  # pixels that a drag must go back before it counts as going the other way
_HEADER = ("name", "shown_name", "enabled", "show_viewport", "show_render")
_keys: list[tuple[Any, Any]] = []


class POSTFX_OT_drag(Operator):
    """Drag the effect to another place. Effects run from the top down"""

    bl_idname = "postfx.drag"
    bl_label = "Move Effect"
    bl_options = {"UNDO", "INTERNAL"}

    dragged = ""  # its uid, for the list to mark it

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_over(context, GRIP) and not scene_in(context).library

    def invoke(self, context: Context, event: Event) -> Any:
        self._start = self._index = hovered(context) or 0
        self._moved_at: int | None = event.mouse_y
        # Blender finds the button under the mouse only after this has seen the move.
        self._timer = context.window_manager.event_timer_add(0.03, window=context.window)
        POSTFX_OT_drag.dragged = scene_in(context).postfx.effects[self._index].uid
        context.window.cursor_modal_set("MOVE_Y")
        context.window_manager.modal_handler_add(self)
        context.region.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"):
            self._move(context, self._start)
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "TIMER" or event.type == "LEFTMOUSE":
            self._follow(context, event.mouse_y)
        if event.type == "LEFTMOUSE":
            self.cancel(context)
            return {"CANCELLED" if self._index == self._start else "FINISHED"}
        is_scroll = event.type.startswith(("WHEEL", "TRACKPADPAN")) and not event.ctrl
        if is_scroll:
            self._moved_at = None
        is_for_blender = is_scroll or event.type == "MOUSEMOVE" or event.type.startswith("TIMER")
        return {"PASS_THROUGH" if is_for_blender else "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        POSTFX_OT_drag.dragged = ""
        context.window_manager.event_timer_remove(self._timer)
        context.window.cursor_modal_restore()
        if context.region:
            context.region.tag_redraw()

    def _follow(self, context: Context, y: int) -> None:
        """Moves the effect to the hovered place, if the mouse has moved in that direction.

        A tall neighbor is still under the mouse after the swap, and would otherwise swap back.
        """
        to = hovered(context) if is_over(context, GRIP, BACKDROP) else None
        if to is None or to == self._index:
            return
        direction = 1 if to > self._index else -1
        if self._moved_at is None or (self._moved_at - y) * direction > _REVERSAL:
            self._move(context, to)
            self._moved_at = y

    def _move(self, context: Context, to: int) -> None:
        operations.move(scene_in(context), self._index, to)
        self._index = to
        for area in context.screen.areas:
            area.tag_redraw()


class POSTFX_OT_header_keys(Operator):
    """While Ctrl is down over a header, take C and V before its name field does"""

    bl_idname = "postfx.header_keys"
    bl_label = "Copy or Paste Effect"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_over(context, *_HEADER)

    def invoke(self, context: Context, event: Event) -> Any:
        if all(x.bl_idname != self.bl_idname for x in context.window.modal_operators if x):
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL", "PASS_THROUGH"}
        return {"PASS_THROUGH"}

    def modal(self, context: Context, event: Event) -> Any:
        if not (is_over(context, *_HEADER) and (event.ctrl or event.oskey)):
            return {"CANCELLED", "PASS_THROUGH"}
        if event.value != "PRESS" or event.type not in ("C", "V") or event.shift or event.alt:
            return {"PASS_THROUGH"}
        ops: Any = bpy.ops
        if (index := hovered(context)) is None:
            return {"CANCELLED", "PASS_THROUGH"}
        try:
            if event.type == "C":
                ops.postfx.copy(index=index)
            else:
                ops.postfx.paste("EXEC_DEFAULT", True, index=index)  # with an undo step
        except RuntimeError as error:
            report(self, "ERROR", messages.cause_of(error))
        return {"CANCELLED"} if event.type == "V" else {"RUNNING_MODAL"}


def _bindings() -> list[tuple[str, str, dict[str, bool]]]:
    """Returns the keymap's items. Of two keys for one operator, menus show the later."""
    bindings = [
        ("postfx.drag", "LEFTMOUSE", {}),
        ("postfx.remove", "DEL", {}),
        ("postfx.remove", "X", {}),
        ("postfx.duplicate", "D", {"shift": True}),
        *(("postfx.header_keys", x, {"any": True}) for x in ("LEFT_CTRL", "RIGHT_CTRL", "OSKEY")),
    ]
    for held in ("ctrl", "oskey") if sys.platform == "darwin" else ("ctrl",):
        for operator, key in (("copy", "C"), ("paste", "V"), ("header_keys", "MOUSEMOVE")):
            bindings.append((f"postfx.{operator}", key, {held: True}))
    return bindings


def add_keys() -> None:
    keyconfigs: Any = bpy.context.window_manager.keyconfigs
    if keyconfigs.addon:
        keymap = keyconfigs.addon.keymaps.new(name="User Interface")
        for operator, key, held in _bindings():
            value = "ANY" if key == "MOUSEMOVE" else "PRESS"
            _keys.append((keymap, keymap.keymap_items.new(operator, key, value, **held)))


def remove_keys() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


CLASSES = (POSTFX_OT_drag, POSTFX_OT_header_keys)
