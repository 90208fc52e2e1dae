"""Chooses the parser for a LUT file."""

from __future__ import annotations

from pathlib import Path

from ...host.errors import PostFXError
from ..images import png_chunks
from . import cube, lut_3dl, lut_images, ocio_formats
from .lut import Lut

_OWN_FORMATS = {".cube": cube.parse, ".3dl": lut_3dl.parse}
TEXT_SUFFIXES = (*_OWN_FORMATS, *ocio_formats.SUFFIXES)


def is_picture(name: str, content: bytes) -> bool:
    return content.startswith(png_chunks.SIGNATURE) or lut_images.is_picture(name)


def is_cdl(name: str) -> bool:
    return name.lower().endswith(ocio_formats.CDL_SUFFIXES)


def parse(name: str, content: bytes, layout: str, row: int, correction: int = 1) -> Lut:
    """Parses a LUT of any format. `layout` and `row` are for a picture, `correction` for a CDL."""
    suffix = ".png" if content.startswith(png_chunks.SIGNATURE) else Path(name).suffix.lower()
    if is_picture(name, content):
        return lut_images.parse(content, layout, row, suffix)
    if suffix in ocio_formats.SUFFIXES:
        return ocio_formats.parse(content, suffix, correction)
    if suffix in _OWN_FORMATS:
        return _OWN_FORMATS[suffix](content)
    try:
        return cube.parse(content)  # such as "look.cube.txt"
    except PostFXError:
        known = ", ".join(TEXT_SUFFIXES)
        raise PostFXError(f"not a kind of LUT that PostFX reads: {known}, or a picture") from None
