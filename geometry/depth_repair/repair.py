"""Turns a viewport's depth buffer into depth for effects. lib/depth_repair.glsl has the method.

It runs only where the geometry pass can't stand in for the engine: with hair, cut-outs,
displacement or sculpting, or in a scene that is over its budget (extract/live_scene.py).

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


class DepthKind(Enum):
    """What a viewport's depth buffer holds."""

    EXACT = auto()  # Workbench's
    SLOPE_BIASED = auto()  # EEVEE's
    UNUSABLE = auto()  # Cycles', and EEVEE's at a Pixel Size above 1


@dataclass(frozen=True)
class DepthBuffer:
    """A viewport's depth, with the color and the overlays that help to repair it."""

    depth: GPUTexture  # of the whole region
    color: GPUTexture
    color_origin: tuple[int, int]  # the corner of `color` in the region
    overlays: GPUTexture | None = None  # if any were drawn
    has_grid: bool = False  # or its axes


class DepthRepair:
    """Runs the three passes of the repair, and keeps their render targets."""

    def __init__(self) -> None:
        self._targets = [PersistentTarget(x) for x in (Format.R32F, Format.RGBA32F, Format.RGBA32F)]
        self._planes, self._verdicts, self._repaired = (
            Blit("lib/depth_repair", f"depth_{step}") for step in ("planes", "verdicts", "repaired")
        )
        self._quad = PersistentTarget(Format.RG8)
        self._derivative_lines: GPUTexture | None = None

    def repair(
        self,
        buffer: DepthBuffer,
        kind: DepthKind,
        box: Box,
        frame_uniforms: bytes,
        drawn: GPUTexture,
        is_complete: bool,
        plain: GPUTexture | None = None,
    ) -> GPUTexture:
        """The depth of `box`, along the view axis.

        `drawn` is the geometry pass's depth, and `is_complete` says that it has every object.
        `plain` also has the shapes that only the engine has right, for where the grid hides them.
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
            "plain": plain or drawn,
            "has_plain": plain is not None,
            "derivative_lines": self._derivative_lines,
            "origin": (x, y),
            "color_origin": buffer.color_origin,
            "has_overlays": buffer.overlays is not None,
            "is_biased": kind is DepthKind.SLOPE_BIASED,
            "has_grid": buffer.has_grid,
            "is_complete": is_complete,
        }
        self._planes.into(planes, frame_uniforms, **given)
        self._verdicts.into(verdicts, frame_uniforms, planes=planes.texture, **given)
        return self._repaired.into(result, frame_uniforms, planes=verdicts.texture, **given)

    def free(self) -> None:
        self._derivative_lines = None
        for target in (*self._targets, self._quad):
            target.free()
