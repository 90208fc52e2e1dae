"""Removes fields from the metadata that Blender writes into a PNG or a JPEG."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from . import png_chunks

_JPEG_START, _COMMENT, _PICTURE = b"\xff\xd8", b"\xff\xfe", b"\xff\xda"


def drop_texts(path: Path, keys: Collection[str]) -> None:
    with path.open("rb") as file:
        start = file.read(len(png_chunks.SIGNATURE))
    if start == png_chunks.SIGNATURE:
        path.write_bytes(png_chunks.without_texts(path.read_bytes(), keys))
    elif start.startswith(_JPEG_START):
        path.write_bytes(_without_comments(path.read_bytes(), keys))


def _without_comments(content: bytes, keys: Collection[str]) -> bytes:
    fields = tuple(f"Blender:{key}:".encode() for key in keys)
    kept, start = [_JPEG_START], len(_JPEG_START)
    while start < len(content) and not content.startswith(_PICTURE, start):
        segment = content[start : start + 2 + int.from_bytes(content[start + 2 : start + 4], "big")]
        if not (segment.startswith(_COMMENT) and segment.startswith(fields, 4)):
            kept.append(segment)
        start += len(segment)
    return b"".join((*kept, content[start:]))
