"""The button that copies the doctor's report to the clipboard."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Context, Event

from ..cli import doctor
from ..host.errors import describe
from .base import BaseOperator, report


class POSTFX_OT_copy_diagnostics(BaseOperator):
    """Check every effect on this GPU while you work, and then copy a report to the clipboard"""

    bl_idname = "postfx.copy_diagnostics"
    bl_label = "Copy Diagnostics"
    bl_options = {"REGISTER"}

    def act(self, context: Context) -> None:
        """A script waits for the report."""
        lines = doctor.report() if bpy.app.background else doctor.SecondBlender().report()
        self._copy(context, lines)

    def invoke(self, context: Context, event: Event) -> Any:
        self._blender = doctor.SecondBlender()
        self._timer = context.window_manager.event_timer_add(0.5, window=context.window)
        context.window_manager.modal_handler_add(self)
        report(self, "INFO", "Checking this machine. The report is copied when that is done")
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if event.type != "TIMER" or not self._blender.is_due():
            return {"PASS_THROUGH"}
        self._copy(context, self._blender.report())
        self.cancel(context)
        return {"FINISHED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._blender.close()

    def _copy(self, context: Context, given: Iterable[str]) -> None:
        lines: list[str] = []
        level = "INFO"
        try:
            lines.extend(given)
        except Exception as error:  # whatever stops it belongs in the report
            level = "WARNING"
            lines.append(describe(error))
        context.window_manager.clipboard = "\n".join(lines)
        report(self, level, ". ".join(("Diagnostics copied", lines[-1])))


CLASSES = (POSTFX_OT_copy_diagnostics,)
