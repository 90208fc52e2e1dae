"""Adds a timecode track and color tags to an MP4 or QuickTime file that Blender has written.

The new index goes to the file's end, and only then is the old one marked as free. So no frame
moves, and the file plays wherever this is interrupted.
"""

from __future__ import annotations

import io
import struct
from collections.abc import Callable, Iterator
from typing import IO

from .tags import ColorTags, Timecode

_IDENTITY = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_UNDETERMINED_LANGUAGE = 0x55C4
_DROP_FRAME, _WRAPS_AT_24_HOURS = 1, 2


def add_tags(file: IO[bytes], timecode: Timecode | None, colors: ColorTags | None) -> None:
    is_quicktime = file.read(12)[8:] == b"qt  "
    place, movie = _find(file, b"moov")
    end = file.seek(0, io.SEEK_END)
    sample = b""
    if colors:
        movie = _with_colors(movie, colors, is_quicktime)
    if timecode:
        sample = _box(b"mdat", struct.pack(">I", timecode.frame))
        movie = _with_timecode(movie, timecode, end + 8, is_quicktime)
    file.write(sample + _box(b"moov", movie))
    file.flush()
    file.seek(place + 4)
    file.write(b"free")


def _with_colors(movie: bytes, colors: ColorTags, is_quicktime: bool) -> bytes:
    numbers = struct.pack(">3H", colors.primaries, colors.transfer, colors.matrix)
    tag = _box(b"colr", b"nclc" + numbers if is_quicktime else b"nclx" + numbers + b"\0")

    def tagged(descriptions: bytes) -> bytes:
        """There is one, after the box's version and count, and the description's size and codec."""
        return descriptions[:8] + _box(descriptions[12:16], descriptions[16:], tag)

    return _edited(movie, (b"trak", b"mdia", b"minf", b"stbl", b"stsd"), tagged)


def _with_timecode(movie: bytes, timecode: Timecode, offset: int, is_quicktime: bool) -> bytes:
    """Add a track of one sample, which lies at `offset`, and make the video refer to it."""
    header = _find(io.BytesIO(movie), b"mvhd")[1]
    scale, length = struct.unpack_from(">20xIQ" if header[0] else ">12xII", header)
    track_id = int.from_bytes(header[-4:], "big")
    reference = _box(b"tref", _box(b"tmcd", header[-4:]))
    movie = _edited(movie, (b"mvhd",), lambda x: x[:-4] + struct.pack(">I", track_id + 1))
    movie = _edited(movie, (b"trak",), lambda x: x + reference)

    ticks, frame_ticks = timecode.rate.numerator, timecode.rate.denominator
    duration = min(length * ticks // scale, 2**31 - 1)
    flags = _WRAPS_AT_24_HOURS | (_DROP_FRAME if timecode.is_drop_frame else 0)
    counting = struct.pack(">6xH4x3IBx", 1, flags, ticks, frame_ticks, timecode.frames_per_second)
    samples = _box(
        b"stbl",
        _table(b"stsd", _box(b"tmcd", counting)),
        _table(b"stts", struct.pack(">2I", 1, duration)),
        _table(b"stsc", struct.pack(">3I", 1, 1, 1)),
        _box(b"stsz", struct.pack(">4x2I", 4, 1)),
        _table(b"co64", struct.pack(">Q", offset)),
    )
    in_this_file = _box(b"dinf", _table(b"dref", _box(b"url ", struct.pack(">I", 1))))
    media = _box(
        b"mdia",
        _box(b"mdhd", struct.pack(">12x2IH2x", ticks, duration, _UNDETERMINED_LANGUAGE)),
        _box(b"hdlr", bytes(4), b"mhlr" if is_quicktime else bytes(4), b"tmcd", bytes(13)),
        _box(b"minf", _media_header(is_quicktime), in_this_file, samples),
    )
    # Version 1, for a length of 64 bits. Flags 3: enabled, and a part of the movie.
    track = struct.pack(">B2xB16xI4xQ16x36s8x", 1, 3, track_id, length, _IDENTITY)
    return movie + _box(b"trak", _box(b"tkhd", track), media)


def _media_header(is_quicktime: bool) -> bytes:
    """QuickTime wants to know how the timecode would be drawn: in 12 points, black on white."""
    if not is_quicktime:
        return _box(b"nmhd", bytes(4))
    drawing = _box(b"gmin", struct.pack(">4x4H4x", 0x40, 0x8000, 0x8000, 0x8000))
    text = _box(b"tcmi", struct.pack(">8xH8x3Hx", 12, 0xFFFF, 0xFFFF, 0xFFFF))
    return _box(b"gmhd", drawing, _box(b"tmcd", text))


def _box(kind: bytes, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return struct.pack(">I4s", 8 + len(content), kind) + content


def _table(kind: bytes, entry: bytes) -> bytes:
    """A box with a list of one entry."""
    return _box(kind, struct.pack(">4xI", 1), entry)


def _edited(content: bytes, path: tuple[bytes, ...], edit: Callable[[bytes], bytes]) -> bytes:
    """Change the content of the first box at `path`. Blender's first track is the video."""
    if not path:
        return edit(content)
    start, inner = _find(io.BytesIO(content), path[0])
    box = _box(path[0], _edited(inner, path[1:], edit))
    return content[:start] + box + content[start + 8 + len(inner) :]


def _find(file: IO[bytes], wanted: bytes) -> tuple[int, bytes]:
    """The start and the content of the first box of a kind."""
    for kind, start, end in _boxes(file):
        if kind == wanted:
            return start, file.read(end - file.tell())
    raise ValueError(f"it has no {wanted.decode()} box")


def _boxes(file: IO[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Yields each box's kind, start and end, with the file at its content."""
    start = file.seek(0)
    while len(header := file.read(8)) == 8:
        size, kind = struct.unpack(">I4s", header)
        size = int.from_bytes(file.read(8), "big") if size == 1 else size
        yield kind, start, start + size
        start = file.seek(start + max(size, 8))
