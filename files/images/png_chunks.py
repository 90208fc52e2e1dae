"""Edits a PNG's chunks, since OpenImageIO drops some that describe color and rewrites text."""

from __future__ import annotations

from collections.abc import Collection, Iterator

SIGNATURE = b"\x89PNG\r\n\x1a\n"

_DESCRIBING = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"mDCV", b"cLLI", b"pHYs", b"eXIf",
               b"tEXt", b"zTXt", b"iTXt")  # fmt: skip


def data_of(content: bytes, kind: bytes) -> bytes:
    return next((chunk[8:-4] for chunk in _chunks(content) if chunk[4:8] == kind), b"")


def described_like(content: bytes, original: bytes, has_its_channels: bool) -> bytes:
    """Copies the color and text chunks of `original`, but no gray ICC profile to a color image."""
    header, *rest = (chunk for chunk in _chunks(content) if chunk[4:8] not in _DESCRIBING)
    kinds = [kind for kind in _DESCRIBING if has_its_channels or kind != b"iCCP"]
    copied = (chunk for chunk in _chunks(original) if chunk[4:8] in kinds)
    return b"".join((SIGNATURE, header, *copied, *rest))


def without_texts(content: bytes, keys: Collection[str]) -> bytes:
    starts = tuple(f"tEXt{key}\0".encode() for key in keys)
    return b"".join((SIGNATURE, *(x for x in _chunks(content) if not x.startswith(starts, 4))))


def _chunks(content: bytes) -> Iterator[bytes]:
    """Yields each chunk with its length, type, data and checksum."""
    start = len(SIGNATURE)
    while start < len(content):
        end = start + 12 + int.from_bytes(content[start : start + 4], "big")
        yield content[start:end]
        start = end
