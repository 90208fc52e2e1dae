"""Turns a viewport's depth buffer into depth for effects. lib/depth_repair.glsl has the method.

Wires, bones and, since Blender 5.1, the grid write depth; near the horizon the grid covers most
pixels. EEVEE adds `fwidth(depth)`, which scrambles silhouettes and erases thin hair against the
sky. The geometry pass fills in such pixels where the engine agrees with it all around them.
Elsewhere a neighboring plane of the same color does.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from gpu.types import GPUTexture

from ...pipeline.execute.blit import Blit
from ...pipeline.execute.target_pool import PersistentTarget
from ...pipeline.graph.formats import Format
from ...pipeline.graph.frame import Box
from .skipped_bounds import ScreenBounds


class DepthKind(Enum):
    """What a viewport's depth buffer holds."""

    EXACT = auto()  # Workbench's
    SLOPE_BIASED = auto()  # EEVEE's
    OVERLAY = auto()  # the overlays' own (overlay_depth.py); it may lack objects that we have drawn
    UNUSABLE = auto()

    @property
    def is_engines(self) -> bool:
        """Whether it has the surfaces that the picture has."""
        return self in (DepthKind.EXACT, DepthKind.SLOPE_BIASED)


@dataclass(frozen=True)
class DepthBuffer:
    """A viewport's depth, with the color and the overlays that help to repair it."""

    depth: GPUTexture  # of the whole region
    color: GPUTexture
    color_origin: tuple[int, int]  # the corner of `color` in the region
    overlays: GPUTexture | None = None  # if any were drawn
    has_grid: bool = False


class DepthRepair:
    """Runs the three passes of the repair, and keeps their render targets."""

    def __init__(self) -> None:
        self._targets = [PersistentTarget(Format.RGBA32F) for _ in range(3)]
        self._planes, self._verdicts, self._repaired = (
            Blit("lib/depth_repair", f"depth_{step}") for step in ("planes", "verdicts", "repaired")
        )
        self._quad = PersistentTarget(Format.RGBA16F)
        self._derivative_lines: GPUTexture | None = None

    def repair(
        self,
        buffer: DepthBuffer,
        kind: DepthKind,
        box: Box,
        frame_uniforms: bytes,
        drawn: GPUTexture,
        skipped: ScreenBounds,
    ) -> GPUTexture:
        """The depth of `box`, along the view axis.

        `drawn` is `GeometryPass.guide`. It has every object but those that lie within `skipped`.
        """
        x, y, width, height = box
        quads = ((x % 2 + width + 1) // 2, (y % 2 + height + 1) // 2)
        planes, verdicts = (target.sized(quads) for target in self._targets[1:])
        result = self._targets[0].sized((width, height))
        if self._derivative_lines is None:  # EEVEE's bias depends on how this GPU takes `fwidth`
            probe = Blit("lib/depth_repair", "depth_derivative_lines")
            self._derivative_lines = probe.into(self._quad.sized((2, 2)))
        given: dict[str, Any] = {
            "depth": buffer.depth,
            "overlays": buffer.overlays or buffer.color,
            "color": buffer.color,
            "drawn": drawn,
            "derivative_lines": self._derivative_lines,
            "origin": (x, y),
            "color_origin": buffer.color_origin,
            "has_overlays": buffer.overlays is not None,
            "is_biased": kind is DepthKind.SLOPE_BIASED,
            "is_overlay_depth": kind is DepthKind.OVERLAY,
            "has_grid": buffer.has_grid,
            "skipped_bounds": skipped,
        }
        self._planes.into(planes, frame_uniforms, **given)
        self._verdicts.into(verdicts, frame_uniforms, planes=planes.texture, **given)
        return self._repaired.into(result, frame_uniforms, planes=verdicts.texture, **given)

    def free(self) -> None:
        self._derivative_lines = None
        for target in (*self._targets, self._quad):
            target.free()
