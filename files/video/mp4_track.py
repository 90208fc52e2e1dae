"""Reads when the frames of an MP4 or QuickTime file show, and spaces them evenly in a copy."""

from __future__ import annotations

import io
import math
import struct
from fractions import Fraction
from pathlib import Path
from typing import IO

import numpy as np

from .mp4_boxes import box, boxes, edited, find, table
from .track import CutShortError

_SAMPLES = (b"mdia", b"minf", b"stbl")
_TIMING = (b"stts", b"ctts", b"cslg", b"edts", b"mdhd")
_EVEN_SCALE, _EVEN_STEP = 12800, 512  # 25 frames a second


class Mp4Track:
    """The first video track. Raises ValueError if its index does not tell its frames' times."""

    def __init__(self, file: IO[bytes]) -> None:
        self._place, movie = find(file, b"moov")
        if b"mvex" in dict(_children(movie)):
            raise ValueError("it is fragmented")
        last = max(end for kind, _, end in boxes(file) if kind in (b"moov", b"mdat"))
        if last > file.seek(0, io.SEEK_END):
            raise CutShortError
        self._header, self._track = _at(movie, b"mvhd"), _video_track(movie)
        self.ticks_per_second: float = _scale(_at(self._track, b"mdia", b"mdhd"))
        samples = dict(_children(_at(self._track, *_SAMPLES)))
        durations = _expanded(samples[b"stts"])
        stored = np.cumsum(durations) - durations
        if b"ctts" in samples:
            stored += _expanded(samples[b"ctts"])
        self._ranks = np.argsort(np.argsort(stored, kind="stable"))  # in the order of showing

        start, length = self._edit()
        start = max(start, stored[0])  # earlier frames refer to one that was cut off
        self._hidden = int(np.sum(stored < start))
        shown = np.sort(stored[(stored >= start) & (stored < start + length)])
        self.times = shown - shown[0]

    def retime(self, copy: IO[bytes], rate: Fraction, steps: np.ndarray) -> None:
        """One frame to a step, and a rate of its own: FFmpeg would guess the rate of any other."""
        count = len(self._ranks)
        offsets = self._ranks - np.arange(count)
        delay = -int(offsets.min())
        entries = np.stack([np.ones(count), (offsets + delay) * _EVEN_STEP], axis=1)
        timing = table(b"stts", struct.pack(">2I", count, _EVEN_STEP))
        timing += box(b"ctts", struct.pack(">4xI", count), entries.astype(">i4").tobytes())
        header = box(b"mdhd", struct.pack(">12x2I4x", _EVEN_SCALE, count * _EVEN_STEP))
        length = math.ceil(len(self.times) * _EVEN_STEP / _EVEN_SCALE * _scale(self._header))
        edit = struct.pack(">2IH2x", length, (self._hidden + delay) * _EVEN_STEP, 1)

        track = edited(self._track, _SAMPLES, lambda x: _untimed(x) + timing)
        track = edited(track, (b"mdia",), lambda x: header + _untimed(x))
        track = _untimed(track) + box(b"edts", table(b"elst", edit))
        _close_last_box(copy)
        copy.seek(0, io.SEEK_END)
        copy.write(box(b"moov", box(b"mvhd", self._header), box(b"trak", track)))
        copy.seek(self._place + 4)
        copy.write(b"free")

    def _edit(self) -> tuple[int, float]:
        """The start and the length, in ticks, of the part that a trim has left."""
        if b"edts" not in dict(_children(self._track)):
            return 0, math.inf
        edits = _at(self._track, b"edts", b"elst")
        entries = struct.iter_unpack(">Qq4x" if edits[0] else ">Ii4x", edits[8:])
        ((length, start),) = (x for x in entries if x[1] >= 0)  # an empty edit is only a delay
        return start, length * self.ticks_per_second / _scale(self._header) or math.inf


def pixel_aspect(path: Path) -> float:
    """The pixel aspect before any rotation, or 1 for any file that names none."""
    try:
        with path.open("rb") as file:
            descriptions = _at(_video_track(find(file, b"moov")[1]), *_SAMPLES, b"stsd")
        across, down = struct.unpack_from(">2I", descriptions.partition(b"\x10pasp")[2])
    except (ValueError, struct.error):
        return 1.0
    return across / down if across and down else 1.0


def _video_track(movie: bytes) -> bytes:
    for kind, track in _children(movie):
        if kind == b"trak" and _at(track, b"mdia", b"hdlr")[8:12] == b"vide":
            return track
    raise ValueError("it has no video track")


def _close_last_box(file: IO[bytes]) -> None:
    """A size of 0 means "to the file's end", which would take in whatever is appended."""
    *_, (_, start, end) = boxes(file)
    file.seek(start)
    if file.read(4) == bytes(4):
        file.seek(start)
        file.write(struct.pack(">I", end - start))


def _scale(header: bytes) -> int:
    """The ticks in a second, from a movie's or a track's header."""
    return struct.unpack_from(">20xI" if header[0] else ">12xI", header)[0]


def _expanded(runs: bytes) -> np.ndarray:
    """One value for each frame, from a table of counts and values."""
    counts, values = np.frombuffer(runs[8:], ">i4").astype(np.int64).reshape(-1, 2).T
    if counts.sum() > 2**26:
        raise ValueError("it has too many frames")
    return np.repeat(values, counts)


def _untimed(content: bytes) -> bytes:
    return b"".join(box(*child) for child in _children(content) if child[0] not in _TIMING)


def _at(content: bytes, *path: bytes) -> bytes:
    for kind in path:
        content = find(io.BytesIO(content), kind)[1]
    return content


def _children(content: bytes) -> list[tuple[bytes, bytes]]:
    file = io.BytesIO(content)
    return [(kind, content[file.tell() : end]) for kind, _, end in boxes(file)]
