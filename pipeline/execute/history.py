"""Temporal history: render targets that last from one scene frame to the next."""

from __future__ import annotations

from collections.abc import Hashable

from ..graph.nodes import Image, Size
from .plan import Plan
from .target_pool import RenderTarget, TargetPool


class HistoryStore:
    """Keeps this frame's history and the last frame's, so that each redraw reads the same past."""

    def __init__(self) -> None:
        self._pool = TargetPool()
        self.previous: dict[Hashable, RenderTarget] = {}
        self._current: dict[Hashable, RenderTarget] = {}
        self._number: int | None = None
        self._elapsed = 0

    def move_to(self, number: int, cut: bool) -> None:
        """Go to a frame. A step forward ages the history; a cut or a step back drops it."""
        if cut or self._number is None or number < self._number:
            self._drop(self.previous)
            self._drop(self._current)
        elif number > self._number:
            self._drop(self.previous)
            self.previous, self._current = self._current, {}
            self._elapsed = number - self._number
        self._number = number

    def past(self) -> dict[Hashable, tuple[Size, int]]:
        """The size of each buffer of the last frame, and the number of frames since."""
        return {key: (buffer.size, self._elapsed) for key, buffer in self.previous.items()}

    def targets_for(self, plan: Plan) -> dict[Image, RenderTarget]:
        """A render target for each image that this frame keeps. They replace the last redraw's."""
        if not (plan.kept or self._current):
            return {}
        self._drop(self._current)
        targets = {x: self._pool.acquire(x.size, kind) for x, kind in plan.kept_formats.items()}
        self._current = {key: targets[image] for key, image in plan.kept.items()}
        # On the next frame as many are needed again.
        self._pool.trim(set(), spare_bytes=sum(target.bytes for target in targets.values()))
        return targets

    def free(self) -> None:
        self._pool.free()

    def _drop(self, buffers: dict[Hashable, RenderTarget]) -> None:
        for buffer in set(buffers.values()):
            self._pool.release(buffer)
        buffers.clear()
