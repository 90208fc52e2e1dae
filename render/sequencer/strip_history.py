"""The histories of an edit's shots. A cross-fade can play one scene at two places at once."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...frames.processor import FrameProcessor

Key = tuple[str, ...]  # the names of a scene, and of its strip's camera and layer; or a look's uid


@dataclass(eq=False)
class StripHistory:
    """The effects' history for one place at which a scene plays."""

    key: Key
    processor: FrameProcessor = field(default_factory=FrameProcessor)
    done: int | None = None  # the last whole frame in its history
    idle_frames: int = 0  # of the edit

    def is_past(self, number: int) -> bool:
        return self.processor.last_number is not None and self.processor.last_number > number


class StripHistories:
    """All shots' histories. They outlast a render, since `-f 1..9` is many renders of one edit."""

    def __init__(self) -> None:
        self._histories: list[StripHistory] = []

    def nearest(self, key: Key, number: int | None = None) -> StripHistory | None:
        """The history that has come furthest without passing the frame `number`."""
        own = (x for x in self._histories if x.key == key)
        behind = (x for x in own if number is None or not x.is_past(number))
        take = max(behind, key=lambda x: (x.done is not None, x.done or 0), default=None)
        if take:
            take.idle_frames = 0
        return take

    def start(self, key: Key) -> StripHistory:
        self._histories.append(StripHistory(key))
        return self._histories[-1]

    def next_frame(self) -> None:
        """Free the histories that the last frame did not use."""
        for take in [x for x in self._histories if x.idle_frames]:
            take.processor.close()
            self._histories.remove(take)
        for take in self._histories:
            take.idle_frames += 1

    def forget(self) -> None:
        while self._histories:
            self._histories.pop().processor.close()


strip_histories = StripHistories()
