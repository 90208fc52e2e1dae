"""Depth for effects from a 3D view's own depth buffer. lib/depth_repair.glsl explains how."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from gpu.types import GPUTexture

from ...pipeline.execute.blit import Blit
from ...pipeline.execute.target_pool import PersistentTarget
from ...pipeline.graph.frame import Box
from .skipped_bounds import Extent


class DepthKind(Enum):
    EXACT = auto()
    SLOPE_BIASED = auto()  # EEVEE's
    PLAIN = auto()  # the overlays' own, which may lack what we have drawn


@dataclass(frozen=True)
class DepthBuffer:
    depth: GPUTexture  # of the whole region
    color: GPUTexture
    color_origin: tuple[int, int]  # the corner of `color` in the region
    overlays: GPUTexture | None = None  # if any were drawn
    has_grid: bool = False


class EngineDepth:
    def __init__(self) -> None:
        self._targets = [PersistentTarget(precise=True) for _ in range(3)]
        self._planes, self._verdicts, self._repaired = (
            Blit("lib/depth_repair", f"depth_{step}") for step in ("planes", "verdicts", "repaired")
        )

    def of(
        self,
        buffer: DepthBuffer,
        kind: DepthKind,
        box: Box,
        facts: bytes,
        drawn: GPUTexture,
        undrawn: Extent,
    ) -> GPUTexture:
        """Of `box`, with the facts of its frame. `drawn` is the geometry pass's guide.

        It has all that the engine has, but for what lies within `undrawn`.
        """
        x, y, width, height = box
        quads = ((x % 2 + width + 1) // 2, (y % 2 + height + 1) // 2)
        planes, verdicts = (target.sized(quads) for target in self._targets[1:])
        result = self._targets[0].sized((width, height))
        given: dict[str, Any] = {
            "depth": buffer.depth,
            "overlays": buffer.overlays or buffer.color,
            "color": buffer.color,
            "drawn": drawn,
            "origin": (x, y),
            "color_origin": buffer.color_origin,
            "has_overlays": buffer.overlays is not None,
            "is_pushed": kind is DepthKind.SLOPE_BIASED,
            "is_plain": kind is DepthKind.PLAIN,
            "has_grid": buffer.has_grid,
            "undrawn": undrawn,
        }
        self._planes.into(planes, facts, **given)
        self._verdicts.into(verdicts, facts, planes=planes.texture, **given)
        return self._repaired.into(result, facts, planes=verdicts.texture, **given)

    def free(self) -> None:
        for target in self._targets:
            target.free()
