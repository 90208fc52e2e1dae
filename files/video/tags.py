"""The tags that PostFX adds to a video, in no container's own form."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Timecode:
    """The SMPTE timecode of a video's first frame."""

    text: str  # 01:00:00:00, or 01:00:00;00 for drop-frame
    rate: Fraction

    @property
    def frames_per_second(self) -> int:
        """The rate that it counts at: 30 for 29.97."""
        return max(round(self.rate), 1)

    @property
    def is_drop_frame(self) -> bool:
        return ";" in self.text

    @property
    def frame(self) -> int:
        """The frames since 00:00:00:00."""
        hours, minutes, seconds, frames = map(int, re.split("[:;]", self.text))
        minutes += 60 * hours
        # Drop-frame skips two numbers in 30 at the start of each minute but every tenth.
        skipped = self.frames_per_second // 15 * (minutes - minutes // 10)
        count = (60 * minutes + seconds) * self.frames_per_second + frames
        return count - skipped if self.is_drop_frame else count


@dataclass(frozen=True)
class ColorTags:
    """The primaries, transfer curve and matrix of limited-range video, by ITU-T H.273's numbers."""

    primaries: int
    transfer: int
    matrix: int
