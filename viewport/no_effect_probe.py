"""Finds the effects that change nothing in a viewport, so that their panels can say why.

Only those that a panel asks about are measured: once, after the view has come to rest.
"""

from __future__ import annotations

import time
from dataclasses import replace

from ..host.errors import PostFXError
from ..pipeline.execute.runner import Pipeline
from ..pipeline.execute.transfer import download
from ..pipeline.graph.frame import Frame
from ..pipeline.record.debug_views import Inspection
from ..pipeline.record.effect import Stack

_REST_SECONDS = 0.5
_FAINTEST = 1 / 255


class NoEffectProbe:
    """Remembers one region's last frame, and which effects left it unchanged."""

    def __init__(self) -> None:
        self._verdicts: dict[str, bool] = {}  # by uid
        self._current: set[str] = set()  # those whose verdict is for the last picture
        self._asked: set[str] = set()
        self._last: tuple[Stack, Frame] | None = None
        self._painted_at = 0.0

    def note(self, stack: Stack, frame: Frame) -> None:
        """Remember what a redraw ran, which outdates all verdicts."""
        self._last, self._painted_at = (stack, frame), time.monotonic()
        self._current.clear()

    def clear_requests(self) -> None:
        self._asked.clear()

    def has_no_effect(self, uid: str) -> bool:
        """The last verdict on an effect, which also asks for a new one.

        An outdated verdict stands until then, so that the panel does not flicker.
        """
        self._asked.add(uid)
        return self._verdicts.get(uid, False)

    def measure_next(self) -> bool:
        """Measure one effect that was asked about. Polled; True if its verdict has changed."""
        uid = min(self._asked - self._current, default=None)
        if uid is None or not self._last or time.monotonic() - self._painted_at < _REST_SECONDS:
            return False
        self._current.add(uid)
        was, self._verdicts[uid] = self._verdicts.get(uid, False), changes_nothing(*self._last, uid)
        return was != self._verdicts[uid]

    def free(self) -> None:
        self._last = None


def changes_nothing(stack: Stack, frame: Frame, uid: str) -> bool:
    """Run the stack up to an effect, and tell whether its largest change is too faint to see."""
    index = next((i for i, layer in enumerate(stack.layers) if layer.uid == uid), None)
    if index is None or stack.only(lambda layer: layer.uid == uid).is_idle:
        return False
    up_to_it = replace(stack, layers=stack.layers[: index + 1])
    try:
        with Pipeline() as pipeline:
            result = pipeline.run(up_to_it, frame, Inspection("change", uid))
            return bool(download(result.buffer)[0, 0, 0] < _FAINTEST)
    except PostFXError:  # the panel shows it already
        return False
