"""Cuts a .blend down to its scenes.

The library that reads structs would unpack the whole file and index each block, which takes seconds
for a large one. Scenes come early in a file and the catalog of structs comes last, so all that lies
between is skipped.
"""

from __future__ import annotations

import gzip
import io
import re
import struct
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from ...host.errors import PostFXError
from . import zstd

_GZIP = b"\x1f\x8b"
_HEADER = re.compile(rb"BLENDER([-_])([vV])\d\d\d")  # Blender 5 has a longer one
_HEADER_BYTES = 12
_CHUNK = 2**19  # several times as large as the catalog, and as a scene
_SCENE, _GLOBALS, _DATA, _END = b"SC\0\0", b"GLOB", b"DATA", b"ENDB"


def scenes_only(path: Path) -> bytes | None:
    """An uncompressed .blend with the file's scenes and globals. None for Blender 5's format."""
    with path.open("rb") as file:
        with _unpacked(file, 0) as stream:
            header = stream.read(_HEADER_BYTES)
            if not header.startswith(b"BLENDER"):
                raise PostFXError("not a .blend file")
            if not (match := _HEADER.fullmatch(header)):
                return None
            order, pointer = "<" if match[2] == b"v" else ">", "8x" if match[1] == b"-" else "4x"
            block_header = struct.Struct(f"{order}4sI{pointer}8x")
            blocks = b"".join(_wanted_blocks(stream, block_header))
        tail = _tail(file)
    return header + blocks + tail[tail.rindex(b"SDNANAME") - block_header.size :]


def _wanted_blocks(stream: IO[bytes], block_header: struct.Struct) -> Iterator[bytes]:
    has_scene = False
    while True:
        header = stream.read(block_header.size)
        code, size = block_header.unpack(header)
        if code == _END or (has_scene and code not in (_SCENE, _DATA)):
            return
        has_scene |= code == _SCENE
        if code in (_SCENE, _GLOBALS) and size <= _CHUNK:
            yield header + stream.read(size)
        else:
            while size and (skipped := stream.read(min(size, _CHUNK))):
                size -= len(skipped)


def _tail(file: IO[bytes]) -> bytes:
    """The end of the unpacked file. With gzip there is no way to it but through the rest."""
    magic = _magic(file)
    if magic == zstd.MAGIC:
        start = zstd.start_of_last(file, _CHUNK)
    else:
        start = 0 if magic.startswith(_GZIP) else max(file.seek(0, io.SEEK_END) - _CHUNK, 0)
    before = last = b""
    with _unpacked(file, start) as stream:
        while chunk := stream.read(_CHUNK):
            before, last = last, chunk
    return before + last


def _unpacked(file: IO[bytes], start: int) -> AbstractContextManager[IO[bytes]]:
    magic = _magic(file)
    file.seek(start)
    if magic.startswith(_GZIP):
        return gzip.GzipFile(fileobj=file)  # type: ignore[return-value]
    return zstd.reader(file) if magic == zstd.MAGIC else nullcontext(file)


def _magic(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(len(zstd.MAGIC))
