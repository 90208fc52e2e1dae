"""A viewport's colour, depth and overlays as textures, by each route. Valid for one redraw."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from bpy.types import Context
from gpu.types import GPUFrameBuffer, GPUTexture

from ..pipeline.execute.target_pool import PersistentTarget
from ..pipeline.execute.transfer import Grabber, bound, grab_depth
from ..pipeline.graph.frame import Box
from . import zero_copy
from .capture_mode import CaptureMode


class Buffers(NamedTuple):
    """A viewport's own."""

    scene: GPUFrameBuffer
    overlay: GPUFrameBuffer


class Sources:
    """For one `with` block. Each is fetched when it is first asked for.

    Depth and overlays cover the whole region.
    """

    color: GPUTexture
    depth: GPUTexture
    overlays: GPUTexture
    color_origin = (0, 0)  # in the region
    are_copies = True  # else Blender's own, which can't be read while we draw into them

    def __enter__(self) -> Sources:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def in_color(self, box: Box) -> tuple[int, int]:
        """Where the corner of a part of the region is."""
        return (box[0] - self.color_origin[0], box[1] - self.color_origin[1])


class _Lent(Sources):
    are_copies = False

    def __init__(self, buffers: Buffers, size: tuple[int, int]) -> None:
        self._lender: Any = zero_copy.lender()
        self._buffers, self._size = buffers, size

    def __enter__(self) -> Sources:
        self._lender.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._lender.__exit__()

    @cached_property
    def color(self) -> GPUTexture:  # type: ignore[override]
        return zero_copy.borrow(self._lender, self._buffers.scene, "scene", "color", self._size)

    @cached_property
    def depth(self) -> GPUTexture:  # type: ignore[override]
        return zero_copy.borrow(self._lender, self._buffers.scene, "scene", "depth", self._size)

    @cached_property
    def overlays(self) -> GPUTexture:  # type: ignore[override]
        return zero_copy.borrow(self._lender, self._buffers.overlay, "overlay", "color", self._size)


class _Grabbed(Sources):
    def __init__(
        self, buffers: Buffers, size: tuple[int, int], box: Box, tap: CaptureBuffers
    ) -> None:
        self._buffers, self._region, self._box, self._tap = buffers, (0, 0, *size), box, tap
        self.color_origin = box[:2]

    @cached_property
    def color(self) -> GPUTexture:  # type: ignore[override]
        with bound(self._buffers.scene):
            return self._tap.color_grabber.grab(self._box)

    @cached_property
    def depth(self) -> GPUTexture:  # type: ignore[override]
        with bound(self._buffers.scene):
            return grab_depth(self._region)

    @cached_property
    def overlays(self) -> GPUTexture:  # type: ignore[override]
        """Encoded as the buffer stores them, in sRGB."""
        with bound(self._buffers.overlay):
            return self._tap.overlay_grabber.grab(self._region)


class _DrawnAgain(_Grabbed):
    def __init__(
        self, context: Context, is_opaque: bool, buffers: Buffers, tap: CaptureBuffers
    ) -> None:
        size = (context.region.width, context.region.height)
        super().__init__(buffers, size, (0, 0, *size), tap)
        self._context, self._is_opaque = context, is_opaque

    @cached_property
    def color(self) -> GPUTexture:  # type: ignore[override]
        context = self._context
        drawn = self._tap.canvas.sized(self._region[2:])
        drawn.offscreen.draw_view3d(
            context.scene,
            context.view_layer,
            context.space_data,
            context.region,
            context.region_data.view_matrix,
            context.region_data.window_matrix,
            do_color_management=False,
            draw_background=self._is_opaque,
        )
        return drawn.texture


class CaptureBuffers:
    """Keeps the memory that the slower routes use from one redraw to the next."""

    def __init__(self) -> None:
        self.color_grabber, self.overlay_grabber = Grabber(), Grabber()
        self.canvas = PersistentTarget(precise=False)

    def open(
        self, route: CaptureMode, context: Context, buffers: Buffers, box: Box, is_opaque: bool
    ) -> Sources:
        size = (context.region.width, context.region.height)
        if route is CaptureMode.DIRECT:
            return _Lent(buffers, size)
        if route is CaptureMode.GRAB:
            return _Grabbed(buffers, size, box, self)
        return _DrawnAgain(context, is_opaque, buffers, self)

    def free(self) -> None:
        self.canvas.free()
