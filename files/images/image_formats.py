"""Blender's image formats, by the suffix of their files."""

from __future__ import annotations

from pathlib import Path

_FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
    ".exr": "OPEN_EXR",
    ".hdr": "HDR",
    ".tga": "TARGA",
    ".bmp": "BMP",
    ".dpx": "DPX",
    ".cin": "CINEON",
    ".jp2": "JPEG2000",
    ".rgb": "IRIS",
}


def format_for(suffix: str) -> str | None:
    return _FORMATS.get(suffix.lower())


def with_view_suffix(path: Path, suffix: str) -> Path:
    return path.with_name(path.stem + suffix + path.suffix)
