"""Temporal history: render targets that last from one scene frame to the next."""

from __future__ import annotations

from collections.abc import Hashable

from ..graph.nodes import Size
from .target_pool import RenderTarget, TargetPool


class HistoryStore:
    """Keeps this frame's history and the last frame's, so that each redraw reads the same past."""

    def __init__(self, pool: TargetPool) -> None:
        self._pool = pool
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

    def begin_frame(self) -> None:
        self._drop(self._current)

    def keep(self, key: Hashable, buffer: RenderTarget) -> None:
        self._current[key] = buffer

    def _drop(self, buffers: dict[Hashable, RenderTarget]) -> None:
        for buffer in set(buffers.values()):
            self._pool.release(buffer)
        buffers.clear()
