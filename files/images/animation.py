"""Tells animated pictures from still ones, without reading their pixels."""

from __future__ import annotations

import os
from pathlib import Path
from typing import IO

from ...host.errors import PostFXError
from . import image_files, png_chunks

_WEBP_ANIMATION_FLAG = 2


def is_animated(path: Path) -> bool:
    """Whether the file is a GIF, PNG or WebP of several frames."""
    try:
        with path.open("rb") as file:
            head = file.read(21)
            if head.startswith(png_chunks.SIGNATURE):
                return _png_frame_count(file) > 1
    except OSError as error:
        raise PostFXError(f"Can't read {path}: {error.strerror}") from error
    if head[8:16] == b"WEBPVP8X":
        return bool(head[-1] & _WEBP_ANIMATION_FLAG)
    return head.startswith(b"GIF8") and not image_files.is_one_picture(path)


def _png_frame_count(file: IO[bytes]) -> int:
    """An APNG has the count in its acTL chunk, which comes before the pixels."""
    file.seek(len(png_chunks.SIGNATURE))
    while len(start := file.read(12)) == 12 and start[4:8] != b"IDAT":
        if start[4:8] == b"acTL":
            return int.from_bytes(start[8:], "big")
        file.seek(int.from_bytes(start[:4], "big"), os.SEEK_CUR)
    return 1
