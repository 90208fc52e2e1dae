"""Copies the part of a viewport's picture that gets effects into a texture of ours."""

from __future__ import annotations

from bpy.types import Context
from gpu.types import GPUTexture

from ..pipeline.execute.blit import Blit
from ..pipeline.execute.target_pool import PersistentTarget
from ..pipeline.graph.frame import ViewTransform
from .background import Backdrop, Pattern
from .capture_sources import CaptureSources
from .view import View


class ViewportCapture:
    """Makes the `Frame.color` of each redraw, and keeps its render target."""

    def __init__(self) -> None:
        self._target = PersistentTarget(precise=False)
        self._take = Blit("lib/viewport", "viewport_take")

    def color(
        self,
        context: Context,
        view: View,
        sources: CaptureSources,
        behind: Backdrop,
        colors: ViewTransform,
    ) -> GPUTexture:
        """The picture within `view.box`. Solid has no world, so there it includes the backdrop."""
        fill = behind if context.space_data.shading.type == "SOLID" else Backdrop(Pattern.NONE)
        raw = sources.color
        if sources.are_copies and (raw.width, raw.height) == view.size and not fill.pattern:
            return raw
        return self._take.into(
            self._target.sized(view.size),
            source=raw,
            origin=view.box[:2],
            source_shift=sources.in_color(view.box),
            is_wide=not colors.only_clips,
            from_screen=colors.from_screen,
            **fill.arguments(context.region, as_light=True),
        )

    def free(self) -> None:
        self._target.free()
