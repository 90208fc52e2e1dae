"""Redraws a popover from a timer. Blender redraws one only for the user's own input.

Its region is freed when it closes, and Python is not told. But `temp_override` refuses a region
that is not in the screen, and finds that out by its address alone.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context


class OpenPopup:
    """The popover that `context` is drawing."""

    def __init__(self, context: Context) -> None:
        self._window, self._region = context.window.as_pointer(), context.region_popup

    def is_drawn_by(self, context: Context) -> bool:
        return bool(self._region == context.region_popup)

    def is_open(self) -> bool:
        context: Any = bpy.context
        windows = (x for x in context.window_manager.windows if x.as_pointer() == self._window)
        if not (window := next(windows, None)) or self._region is None:
            return False
        try:
            with context.temp_override(window=window, region=self._region):
                return True
        except (TypeError, ReferenceError):
            return False

    def refresh(self) -> None:
        if self.is_open():
            self._region.tag_redraw()
            self._region.tag_refresh_ui()
