"""Chooses the parser for a LUT file."""

from __future__ import annotations

from pathlib import Path

from ...host.errors import PostFXError
from ..images import png_chunks
from . import cube, lut_3dl, lut_images
from .lut import Lut

_TEXT_FORMATS = {".3dl": lut_3dl.parse}  # a file with any other extension is read as a .cube
_UNSUPPORTED = (".csp", ".look", ".clf", ".spi3d")


def is_picture(name: str, content: bytes) -> bool:
    return content.startswith(png_chunks.SIGNATURE) or lut_images.is_picture(name)


def parse(name: str, content: bytes, layout: str, row: int) -> Lut:
    """Parses a LUT of any format. `layout` and `row` say how to read a picture."""
    suffix = ".png" if content.startswith(png_chunks.SIGNATURE) else Path(name).suffix.lower()
    if is_picture(name, content):
        return lut_images.parse(content, layout, row, suffix)
    if suffix in _UNSUPPORTED:
        raise PostFXError("a LUT must be a .cube file, a .3dl file or a picture")
    return _TEXT_FORMATS.get(suffix, cube.parse)(content)
