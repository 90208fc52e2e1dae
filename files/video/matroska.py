"""Adds a timecode and color tags to a Matroska or WebM file that Blender has written.

FFmpeg leaves padding in the file's head. The tags take its place, so no frame moves.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from .tags import ColorTags, Timecode

_HEAD_BYTES = 2**20  # far more than Blender writes before the first frame
_SEGMENT, _CLUSTER, _CUES, _VOID, _CRC = 0x18538067, 0x1F43B675, 0x1C53BB6B, 0xEC, 0xBF
_SEEK_HEAD, _SEEK_ID = 0x114D9B74, 0x53AB
_TAGS, _TAG, _TARGETS, _SIMPLE_TAG, _NAME, _TEXT = (
    0x1254C367,
    0x7373,
    0x63C0,
    0x67C8,
    0x45A3,
    0x4487,
)
_TRACKS, _TRACK, _VIDEO = 0x1654AE6B, 0xAE, 0xE0
_COLOR, _MATRIX, _RANGE, _TRANSFER, _PRIMARIES = 0x55B0, 0x55B1, 0x55B9, 0x55BA, 0x55BB
_LIMITED_RANGE = 1


def add_tags(file: IO[bytes], timecode: Timecode | None, colors: ColorTags | None) -> None:
    content = file.read(_HEAD_BYTES)
    start = next(inside for key, _, inside, _ in _spans(content) if key == _SEGMENT)
    size = next(at for key, at, _, _ in _spans(content[start:]) if key == _CLUSTER)
    head = dict(_children(content[start : start + size]))

    # The other entries are for the head's own parts, which move. Players read all of the head.
    to_cues = (_SEEK_ID, _CUES.to_bytes(4, "big"))
    seeks = [seek for seek in _children(head[_SEEK_HEAD]) if to_cues in _children(seek[1])]
    head[_SEEK_HEAD] = b"".join(_element(*seek) for seek in seeks)
    if colors:
        head[_TRACKS] = _appended(head[_TRACKS], (_TRACK, _VIDEO), _color_element(colors))
    if timecode:
        text = _element(_NAME, b"TIMECODE") + _element(_TEXT, timecode.text.encode())
        tag = _element(_TAG, _element(_TARGETS, b"") + _element(_SIMPLE_TAG, text))
        head[_TAGS] = _appended(head.get(_TAGS, b""), (), tag)

    new = b"".join(_element(key, inner) for key, inner in head.items())
    padding = size - len(new) - len(_element(_VOID, b"", 8))
    if padding < 0:
        raise ValueError("its head has no room for them")
    file.seek(start)
    file.write(new + _element(_VOID, bytes(padding), 8))


def _color_element(colors: ColorTags) -> bytes:
    numbers = {
        _MATRIX: colors.matrix,
        _RANGE: _LIMITED_RANGE,
        _TRANSFER: colors.transfer,
        _PRIMARIES: colors.primaries,
    }
    return _element(_COLOR, b"".join(_element(key, bytes([x])) for key, x in numbers.items()))


def _appended(content: bytes, path: tuple[int, ...], element: bytes) -> bytes:
    """Put an element at the end of those at `path`."""
    children = (
        _element(key, _appended(inner, path[1:], element) if (key,) == path[:1] else inner)
        for key, inner in _children(content)
    )
    return b"".join(children) + (b"" if path else element)


def _element(key: int, content: bytes, size_bytes: int = 0) -> bytes:
    size_bytes = size_bytes or (len(content) + 1).bit_length() // 7 + 1
    size = (1 << 7 * size_bytes | len(content)).to_bytes(size_bytes, "big")
    return key.to_bytes((key.bit_length() + 7) // 8, "big") + size + content


def _children(content: bytes) -> list[tuple[int, bytes]]:
    """Each element's id and content, without padding, and without checksums, which edits break."""
    spans = _spans(content)
    return [(key, content[inside:end]) for key, _, inside, end in spans if key not in (_VOID, _CRC)]


def _spans(content: bytes) -> Iterator[tuple[int, int, int, int]]:
    """Yields each element's id, its start, and the start and end of its content."""

    def after_number(start: int) -> int:
        return start + 9 - content[start].bit_length()  # the leading zeros tell its length

    start = 0
    while start < len(content):
        middle = after_number(start)
        inside = after_number(middle)
        size = int.from_bytes(content[middle:inside], "big") - (1 << 7 * (inside - middle))
        yield int.from_bytes(content[start:middle], "big"), start, inside, inside + size
        start = inside + size
