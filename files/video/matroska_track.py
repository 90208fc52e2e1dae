"""Reads when the frames of a Matroska or WebM file show, and moves them in a copy."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import IO

import numpy as np

from .track import CutShortError

# Ids from RFC 9559.
_SEGMENT, _INFO, _TRACKS, _CLUSTER = 0x18538067, 0x1549A966, 0x1654AE6B, 0x1F43B675
_TRACK, _NUMBER, _TYPE, _FRAME_DURATION = 0xAE, 0xD7, 0x83, 0x23E383
_TICK, _CLUSTER_TIME, _GROUP, _BLOCK, _SIMPLE_BLOCK = 0x2AD7B1, 0xE7, 0xA0, 0xA1, 0xA3
_PARENTS = (_SEGMENT, _INFO, _TRACKS, _TRACK, _CLUSTER, _GROUP)
_VIDEO = 1


class MatroskaTrack:
    """The first video track. Raises ValueError if there is none."""

    def __init__(self, file: IO[bytes]) -> None:
        self.ticks_per_second = 1000.0
        length, cluster_time = file.seek(0, io.SEEK_END), 0
        tracks: list[dict[int, int]] = []
        durations: dict[int, tuple[int, int]] = {}  # by track: the place and size of the number
        blocks = []  # each one's track, the place of its time, its cluster's time and its own
        for key, size in _elements(file):
            if key in (_BLOCK, _SIMPLE_BLOCK) and file.tell() + size > length:
                raise CutShortError
            if key == _TICK:
                self.ticks_per_second = 1e9 / int.from_bytes(file.read(size), "big")
            elif key == _TRACK:
                tracks.append({})
            elif key in (_NUMBER, _TYPE):
                tracks[-1][key] = int.from_bytes(file.read(size), "big")
            elif key == _FRAME_DURATION:
                durations[len(tracks) - 1] = file.tell(), size
            elif key == _CLUSTER_TIME:
                cluster_time = int.from_bytes(file.read(size), "big")
            elif key in (_BLOCK, _SIMPLE_BLOCK):
                track, place = _number(file)[1], file.tell()
                offset = int.from_bytes(file.read(2), "big", signed=True)
                blocks.append((track, place, cluster_time, cluster_time + offset))

        video = [x[_TYPE] for x in tracks].index(_VIDEO)
        self._duration = durations.get(video)
        frames = np.array([x[1:] for x in blocks if x[0] == tracks[video][_NUMBER]])
        self._start = frames[0, 2]  # earlier frames refer to one that was cut off
        self._frames = frames[frames[:, 2] >= self._start]
        self.times = np.unique(self._frames[:, 2]) - self._start

    def retime(self, copy: IO[bytes], rate: Fraction, steps: np.ndarray) -> None:
        """The frames go to those steps, as none can move far from its cluster's time."""
        places, cluster_times, times = self._frames.T
        moved = (steps * self.ticks_per_second / float(rate)).astype(int) + self._start
        offsets = moved[np.searchsorted(self.times, times - self._start)] - cluster_times
        for place, offset in zip(places, offsets, strict=True):
            copy.seek(place)
            copy.write(struct.pack(">h", offset))
        if self._duration:
            copy.seek(self._duration[0])
            copy.write(round(10**9 / rate).to_bytes(self._duration[1], "big"))


def _elements(file: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Yields each id and size, with the file at the content. Children follow their parent."""
    length, start = file.seek(0, io.SEEK_END), file.seek(0)
    while start + 2 < length:
        key, size = _number(file)[0], _number(file)[1]
        start = file.tell() + (0 if key in _PARENTS else size)
        yield key, size
        file.seek(min(start, length))


def _number(file: IO[bytes]) -> tuple[int, int]:
    """A number whose leading zeros tell its length: with the bit that ends them, and without."""
    first = file.read(1) or b"\x80"
    length = 9 - first[0].bit_length()
    if length > 8:
        raise ValueError("it is damaged")
    marked = int.from_bytes(first + file.read(length - 1).ljust(length - 1, b"\0"), "big")
    return marked, marked - (1 << 7 * length)
