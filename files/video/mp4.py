"""Adds a timecode track and color tags to an MP4 or QuickTime file that Blender has written.

The new index goes to the file's end, and only then is the old one marked as free. So no frame
moves, and the file plays wherever this is interrupted.
"""

from __future__ import annotations

import io
import struct
from typing import IO

from .mp4_boxes import box, edited, find, table
from .tags import ColorTags, Timecode

_IDENTITY = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_UNDETERMINED_LANGUAGE = 0x55C4
_DROP_FRAME, _WRAPS_AT_24_HOURS = 1, 2


def add_tags(file: IO[bytes], timecode: Timecode | None, colors: ColorTags | None) -> None:
    """Tag the first track, which in Blender's files is the video."""
    is_quicktime = file.read(12)[8:] == b"qt  "
    place, movie = find(file, b"moov")
    end = file.seek(0, io.SEEK_END)
    sample = b""
    if colors:
        movie = _with_colors(movie, colors, is_quicktime)
    if timecode:
        sample = box(b"mdat", struct.pack(">I", timecode.frame))
        movie = _with_timecode(movie, timecode, end + 8, is_quicktime)
    file.write(sample + box(b"moov", movie))
    file.flush()
    file.seek(place + 4)
    file.write(b"free")


def _with_colors(movie: bytes, colors: ColorTags, is_quicktime: bool) -> bytes:
    numbers = struct.pack(">3H", colors.primaries, colors.transfer, colors.matrix)
    tag = box(b"colr", b"nclc" + numbers if is_quicktime else b"nclx" + numbers + b"\0")

    def tagged(descriptions: bytes) -> bytes:
        """There is one, after the box's version and count, and the description's size and codec."""
        return descriptions[:8] + box(descriptions[12:16], descriptions[16:], tag)

    return edited(movie, (b"trak", b"mdia", b"minf", b"stbl", b"stsd"), tagged)


def _with_timecode(movie: bytes, timecode: Timecode, offset: int, is_quicktime: bool) -> bytes:
    """Add a track of one sample, which lies at `offset`, and make the video refer to it."""
    header = find(io.BytesIO(movie), b"mvhd")[1]
    scale, length = struct.unpack_from(">20xIQ" if header[0] else ">12xII", header)
    track_id = int.from_bytes(header[-4:], "big")
    reference = box(b"tref", box(b"tmcd", header[-4:]))
    movie = edited(movie, (b"mvhd",), lambda x: x[:-4] + struct.pack(">I", track_id + 1))
    movie = edited(movie, (b"trak",), lambda x: x + reference)

    ticks, frame_ticks = timecode.rate.numerator, timecode.rate.denominator
    duration = min(length * ticks // scale, 2**31 - 1)
    flags = _WRAPS_AT_24_HOURS | (_DROP_FRAME if timecode.is_drop_frame else 0)
    counting = struct.pack(">6xH4x3IBx", 1, flags, ticks, frame_ticks, timecode.frames_per_second)
    samples = box(
        b"stbl",
        table(b"stsd", box(b"tmcd", counting)),
        table(b"stts", struct.pack(">2I", 1, duration)),
        table(b"stsc", struct.pack(">3I", 1, 1, 1)),
        box(b"stsz", struct.pack(">4x2I", 4, 1)),
        table(b"co64", struct.pack(">Q", offset)),
    )
    in_this_file = box(b"dinf", table(b"dref", box(b"url ", struct.pack(">I", 1))))
    media = box(
        b"mdia",
        box(b"mdhd", struct.pack(">12x2IH2x", ticks, duration, _UNDETERMINED_LANGUAGE)),
        box(b"hdlr", bytes(4), b"mhlr" if is_quicktime else bytes(4), b"tmcd", bytes(13)),
        box(b"minf", _media_header(is_quicktime), in_this_file, samples),
    )
    # Version 1, for a length of 64 bits. Flags 3: enabled, and a part of the movie.
    track = struct.pack(">B2xB16xI4xQ16x36s8x", 1, 3, track_id, length, _IDENTITY)
    return movie + box(b"trak", box(b"tkhd", track), media)


def _media_header(is_quicktime: bool) -> bytes:
    """QuickTime wants to know how the timecode would be drawn: in 12 points, black on white."""
    if not is_quicktime:
        return box(b"nmhd", bytes(4))
    drawing = box(b"gmin", struct.pack(">4x4H4x", 0x40, 0x8000, 0x8000, 0x8000))
    text = box(b"tcmi", struct.pack(">8xH8x3Hx", 12, 0xFFFF, 0xFFFF, 0xFFFF))
    return box(b"gmhd", drawing, box(b"tmcd", text))
