"""A plan with its render targets assigned, ready to be drawn for any number of frames."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from gpu.types import GPUTexture, GPUUniformBuf

from ..graph.nodes import Computed, Image, Table
from .plan import Plan, Step
from .target_pool import RenderTarget, TargetPool

# The texture of an image that no pass computes.
Supplier = Callable[[Image], GPUTexture]


class Draw(NamedTuple):
    """A step with all that it binds."""

    step: Step
    targets: tuple[RenderTarget, ...]
    uniforms: GPUUniformBuf
    textures: list[GPUTexture]
    colors: tuple[GPUTexture, ...]  # of the targets


class Schedule:
    """Gives each image of a plan a render target, which the next image takes once it has been read.

    What a frame brings, and what is kept for the next frame, is bound anew each time. All other
    draws are replayed as they are.
    """

    def __init__(
        self, plan: Plan, defers_last: bool, pool: TargetPool, uniforms: list[GPUUniformBuf]
    ) -> None:
        self.plan, self.defers_last = plan, defers_last
        self.targets: dict[Image, RenderTarget] = {}
        self._steps = list(zip(plan.steps[: len(plan.steps) - defers_last], uniforms, strict=False))
        kept = set(plan.kept.values())
        in_use: dict[Image, RenderTarget] = {}
        for step, _ in self._steps:
            for image, format in zip(step.draw.stored, step.formats, strict=True):
                if image not in kept:
                    in_use[image] = self.targets[image] = pool.acquire(image.size, format)
            for image in step.last_reads:
                pool.release(in_use.pop(image))
        for target in in_use.values():  # Nothing else takes from the pool until the next schedule.
            pool.release(target)
        self._changing = {
            step
            for step, _ in self._steps
            for image in (*step.draw.stored, *step.draw.reads)
            if image not in self.targets and not isinstance(image, Table)
        }
        self._steady: dict[Step, Draw] = {}

    def draws(self, kept: dict[Image, RenderTarget], supply: Supplier) -> list[Draw]:
        """One frame's draws. `kept` has the render targets of the images that go into history."""
        steady = self._steady
        return [steady.get(x) or self._draw(x, buffer, kept, supply) for x, buffer in self._steps]

    def textures(
        self, step: Step, kept: dict[Image, RenderTarget], supply: Supplier
    ) -> list[GPUTexture]:
        """The textures that a step reads."""
        return [
            (kept.get(image) or self.targets[image]).texture
            if isinstance(image, Computed)
            else supply(image)
            for image in step.draw.reads
        ]

    def _draw(
        self, step: Step, uniforms: GPUUniformBuf, kept: dict[Image, RenderTarget], supply: Supplier
    ) -> Draw:
        targets = tuple([kept.get(image) or self.targets[image] for image in step.draw.stored])
        colors = tuple([target.texture for target in targets])
        draw = Draw(step, targets, uniforms, self.textures(step, kept, supply), colors)
        if step not in self._changing:
            self._steady[step] = draw
        return draw
