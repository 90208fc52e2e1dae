"""A video track's frame times, in no container's own form."""

from __future__ import annotations

from fractions import Fraction
from typing import IO, Protocol

import numpy as np


class CutShortError(Exception):
    """The file ends before its last frame."""


class Track(Protocol):
    """What each container's reader tells of its first video track, and can do to a copy."""

    ticks_per_second: float
    times: np.ndarray  # of the frames that players show, in ticks after the first one, rising

    def retime(self, copy: IO[bytes], rate: Fraction, steps: np.ndarray) -> None:
        """Put the frames of a copy of the file on whole steps of a steady rate.

        `steps` are such steps of `rate`, near `times`. Only the video's times change.
        """
