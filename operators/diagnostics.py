"""The button that copies the doctor's report to the clipboard."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context

from ..cli import doctor
from ..host.errors import describe
from .base import BaseOperator


class POSTFX_OT_copy_diagnostics(BaseOperator):
    """Check every effect on this GPU, and copy a report. Blender is busy for a minute or more"""

    bl_idname = "postfx.copy_diagnostics"
    bl_label = "Copy Diagnostics"
    bl_options = {"REGISTER"}

    def act(self, context: Context) -> None:
        lines: list[str] = []
        level: Any = "INFO"
        verdict = doctor.ALL_RIGHT
        if context.window:
            context.window.cursor_set("WAIT")  # until the next event
        try:
            lines.extend(doctor.report() if bpy.app.background else doctor.report_beside_window())
        except Exception as error:  # whatever stops it belongs in the report
            level, verdict = "WARNING", describe(error)
            lines.append(verdict)
        context.window_manager.clipboard = "\n".join(lines)
        self.report({level}, f"Diagnostics copied. {verdict}")


CLASSES = (POSTFX_OT_copy_diagnostics,)
