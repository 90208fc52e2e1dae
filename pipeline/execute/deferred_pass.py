"""A stack's last pass, left undrawn so that it can fuse with the pass that presents the picture.

A viewport thus never stores the finished picture.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from gpu.types import GPUTexture, GPUUniformBuf

from ..graph.nodes import Image, Supplied
from .plan import Step
from .target_pool import Result


@dataclass(frozen=True)
class DeferredPass:
    """A picture that `Blit.draw_fused` will compute. Valid until its pipeline runs again."""

    picture: Image
    textures: Mapping[Image, GPUTexture]
    display_referred: bool
    step: Step | None = None  # that computes the picture; else it is among the textures
    frame_uniforms: GPUUniformBuf | None = None

    @staticmethod
    def of(result: Result) -> DeferredPass:
        """Wrap a picture that is stored already."""
        picture = Supplied(DeferredPass, result.buffer.size)
        return DeferredPass(picture, {picture: result.buffer.texture}, result.display_referred)
