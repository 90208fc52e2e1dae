"""Blender restarts EEVEE's sampling for any slider of the scene's. While only ours change, the
picture from before is still right and has all its samples, so it is shown until EEVEE catches up.
"""

from __future__ import annotations

from ..pipeline.record.effect import Stack

_MOST_SAMPLES = 64  # also where EEVEE is set to sample for ever
_PATIENCE = 3  # polls without a redraw, after which EEVEE is taken to be done


class EeveeHold:
    def __init__(self) -> None:
        self._picture: object = None
        self._stack: Stack | None = None
        self._updates = 0
        self._is_dragged = False
        self._redraws_left = 0
        self._idle_polls = 0

    def keeps(self, picture: object, stack: Stack, updates: int, samples: int) -> bool:
        """Once a redraw. `picture` is all that decides it; `updates` counts the scene's."""
        # Letting go of the slider restarts it once more, with no new value.
        is_let_go = self._is_dragged and updates != self._updates
        if picture != self._picture:
            self._redraws_left, self._is_dragged = 0, False
        elif stack != self._stack or is_let_go:
            self._is_dragged = stack != self._stack
            self._redraws_left = min(samples or _MOST_SAMPLES, _MOST_SAMPLES)
        elif self._redraws_left:
            self._redraws_left -= 1
        self._picture, self._stack, self._updates = picture, stack, updates
        self._idle_polls = 0
        return self._redraws_left > 0

    def runs_out(self) -> bool:
        """Polled. True once, when the viewport should be drawn afresh."""
        self._idle_polls += 1
        is_over = self._redraws_left > 0 and self._idle_polls > _PATIENCE
        self._redraws_left *= not is_over
        return is_over
