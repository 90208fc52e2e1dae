"""Finds, builds and edits the boxes that MP4 and QuickTime files are made of."""

from __future__ import annotations

import io
import struct
from collections.abc import Callable, Iterator
from typing import IO


def box(kind: bytes, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return struct.pack(">I4s", 8 + len(content), kind) + content


def table(kind: bytes, entry: bytes) -> bytes:
    """A box with a list of one entry."""
    return box(kind, struct.pack(">4xI", 1), entry)


def edited(content: bytes, path: tuple[bytes, ...], edit: Callable[[bytes], bytes]) -> bytes:
    """Change the content of the first box at `path`."""
    if not path:
        return edit(content)
    start, inner = find(io.BytesIO(content), path[0])
    new = box(path[0], edited(inner, path[1:], edit))
    return content[:start] + new + content[start + 8 + len(inner) :]


def find(file: IO[bytes], wanted: bytes) -> tuple[int, bytes]:
    """The start and the content of the first box of a kind."""
    for kind, start, end in boxes(file):
        if kind == wanted:
            return start, file.read(end - file.tell())
    raise ValueError(f"it has no {wanted.decode()} box")


def boxes(file: IO[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Yields each box's kind, start and end, with the file at its content."""
    length, start = file.seek(0, io.SEEK_END), file.seek(0)
    while len(header := file.read(8)) == 8:
        size, kind = struct.unpack(">I4s", header)
        size = int.from_bytes(file.read(8), "big") if size == 1 else size or length - start
        yield kind, start, start + size
        start = file.seek(min(start + max(size, 8), length))
