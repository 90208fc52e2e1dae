"""Reads an MP4's rotation and pixel aspect. Blender reads only the first, and only since 4.4."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

_MATRIX_AND_SIZE = struct.Struct(">9i2I")  # the end of a track's header
_TO_DESCRIPTIONS = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd")
_LONGEST_DESCRIPTION = 2**20


def quarter_turns(path: Path) -> int:
    """Returns the clockwise rotation, or 0 for a file that is no MP4 or QuickTime."""
    with path.open("rb") as file:
        for _, end in _boxes(file, 0, path.stat().st_size, (b"moov", b"trak", b"tkhd")):
            file.seek(max(end - _MATRIX_AND_SIZE.size, 0))
            content = file.read(_MATRIX_AND_SIZE.size).ljust(_MATRIX_AND_SIZE.size, b"\0")
            cosine, sine, *_, width, _ = _MATRIX_AND_SIZE.unpack(content)
            if width:  # a sound's track has none
                return round(math.atan2(sine, cosine) / (math.pi / 2)) % 4
    return 0


def pixel_aspect(path: Path) -> float:
    """Returns the pixel aspect before any rotation, or 1 for a file that has none."""
    with path.open("rb") as file:
        for start, end in _boxes(file, 0, path.stat().st_size, _TO_DESCRIPTIONS):
            file.seek(start)
            found = file.read(min(end - start, _LONGEST_DESCRIPTION)).partition(b"\x10pasp")[2]
            width, height = int.from_bytes(found[:4], "big"), int.from_bytes(found[4:8], "big")
            if width and height:
                return width / height
    return 1.0


def _boxes(
    file: IO[bytes], start: int, end: int, box_path: tuple[bytes, ...]
) -> Iterator[tuple[int, int]]:
    """Yields the start and end of the content of each box at `box_path`."""
    while start + 16 <= end:
        file.seek(start)
        size, kind, large = struct.unpack(">I4sQ", file.read(16))
        inside, size = (start + 16, large) if size == 1 else (start + 8, size or end - start)
        stop = min(start + max(size, 8), end)
        if kind == box_path[0]:
            yield from (
                _boxes(file, inside, stop, box_path[1:]) if box_path[1:] else [(inside, stop)]
            )
        start = stop
