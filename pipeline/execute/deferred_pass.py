"""A stack's last pass, left undrawn, so that the pass which shows the picture can take it in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from gpu.types import GPUTexture, GPUUniformBuf

from ..graph.frame import Result
from ..graph.nodes import Image, Supplied
from .plan import Step


@dataclass(frozen=True)
class DeferredPass:
    """Valid until its pipeline runs again. `Blit.finish` draws it."""

    picture: Image
    textures: Mapping[Image, GPUTexture]
    display_referred: bool
    step: Step | None = None  # that computes the picture; else it is among the textures
    facts: GPUUniformBuf | None = None  # the frame's

    @staticmethod
    def of(result: Result) -> DeferredPass:
        picture = Supplied(DeferredPass, (result.buffer.width, result.buffer.height))
        return DeferredPass(
            picture, {picture: result.buffer.texture_color}, result.display_referred
        )
