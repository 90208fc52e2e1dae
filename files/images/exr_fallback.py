"""Reads and writes uncompressed EXR files, for Blender builds that lack OpenImageIO."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from ...host.arrays import PixelArray
from ...host.errors import PostFXError

_MAGIC = b"\x76\x2f\x31\x01"
_VERSION, _TILED, _LONG_NAMES, _MULTI_PART = 2, 0x200, 0x400, 0x1000
_FLOAT_CHANNEL = struct.pack("<4i", 2, 0, 1, 1)


@dataclass
class Spec:
    """The part of OpenImageIO's `ImageSpec` that multilayer files need."""

    channelnames: tuple[str, ...]
    attributes: dict[str, Any]  # texts, tuples of texts, and floats

    def getattribute(self, name: str) -> Any:
        return self.attributes.get(name)

    def get_string_attribute(self, name: str) -> str:
        return str(self.attributes.get(name, ""))


def read(path: Path) -> tuple[Spec, PixelArray]:
    """Reads a single-part file, as Blender 4 writes it."""
    with path.open("rb") as file:
        magic, flags = struct.unpack("<4si", file.read(8))
        header = {} if magic != _MAGIC else dict(_attributes(file))
        if flags & (_TILED | _MULTI_PART) or header.get("compression") != b"\0":
            raise PostFXError(f"Reading {path.name} needs Python's OpenImageIO module")
        left, top, right, bottom = struct.unpack("<4i", header["dataWindow"])
        width, height = right - left + 1, bottom - top + 1
        channels = BytesIO(header["channels"])
        kinds = {name: channels.read(16)[0] for name in iter(lambda: _name(channels), "")}
        planes = [(name, ("<u4", "<f2", "<f4")[kind], (width,)) for name, kind in kinds.items()]
        file.seek(8 * height, 1)
        rows = np.fromfile(file, [("", "<i4", (2,)), *planes], height)
    pixels = np.stack([rows[name][::-1] for name in kinds], axis=-1).astype(np.float32, copy=False)
    known = {name: value for name, value in header.items() if not isinstance(value, bytes)}
    return Spec(tuple(kinds), known), pixels


def write(path: Path, parts: Sequence[tuple[Spec, PixelArray]]) -> None:
    is_multi_part = len(parts) > 1
    flags = _VERSION | _LONG_NAMES
    headers = b"".join(_header(spec, pixels, is_multi_part) for spec, pixels in parts)
    if is_multi_part:
        flags, headers = flags | _MULTI_PART, headers + b"\0"
    blocks = [_rows(*part, [index] if is_multi_part else []) for index, part in enumerate(parts)]
    with path.open("wb") as file:
        file.write(_MAGIC + struct.pack("<i", flags) + headers)
        start = file.tell() + 8 * sum(map(len, blocks))
        for rows in blocks:
            file.write((start + rows[0].nbytes * np.arange(len(rows), dtype="<u8")).tobytes())
            start += rows.nbytes
        file.writelines(rows.data for rows in blocks)


def _name(file: Any) -> str:
    letters = takewhile(lambda letter: letter != b"\0", iter(lambda: file.read(1), b""))
    return b"".join(letters).decode(errors="replace")


def _attributes(file: Any) -> Iterator[tuple[str, Any]]:
    while name := _name(file):
        kind, value = _name(file), _sized(file)
        if kind == "stringvector":
            texts, items = BytesIO(value), []
            while texts.tell() < len(value):
                items.append(_sized(texts).decode(errors="replace"))
            yield name, tuple(items)
        else:
            yield name, value.decode(errors="replace") if kind == "string" else value


def _sized(file: Any) -> bytes:
    return bytes(file.read(int.from_bytes(file.read(4), "little")))


def _with_size(content: bytes) -> bytes:
    return struct.pack("<i", len(content)) + content


def _header(spec: Spec, pixels: PixelArray, is_multi_part: bool) -> bytes:
    height, width = pixels.shape[:2]
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(x.encode() + b"\0" + _FLOAT_CHANNEL for x in sorted(spec.channelnames))
    fields = {name: _encoded(value) for name, value in spec.attributes.items()} | {
        "channels": ("chlist", channels + b"\0"),
        "compression": ("compression", b"\0"),
        "dataWindow": ("box2i", window),
        "displayWindow": ("box2i", window),
        "lineOrder": ("lineOrder", b"\0"),
        "pixelAspectRatio": _encoded(spec.attributes.get("PixelAspectRatio", 1.0)),
        "screenWindowCenter": ("v2f", bytes(8)),
        "screenWindowWidth": _encoded(1.0),
    }
    if is_multi_part:
        fields |= {
            "type": _encoded("scanlineimage"),
            "chunkCount": ("int", struct.pack("<i", height)),
        }
    entries = (f"{x}\0{kind}\0".encode() + _with_size(data) for x, (kind, data) in fields.items())
    return b"".join(entries) + b"\0"


def _encoded(value: Any) -> tuple[str, bytes]:
    if isinstance(value, tuple):
        return "stringvector", b"".join(_with_size(text.encode()) for text in value)
    if isinstance(value, str):
        return "string", value.encode(errors="replace")
    return "float", struct.pack("<f", value)


def _rows(spec: Spec, pixels: PixelArray, part: list[int]) -> Any:
    """Returns the scanline blocks from the top: any part number, y, the size, and each channel."""
    order = sorted(range(len(spec.channelnames)), key=spec.channelnames.__getitem__)
    values = pixels[::-1, :, order].transpose(0, 2, 1).astype("<f4").reshape(len(pixels), -1)
    starts = np.array([[*part, y, values[0].nbytes] for y in range(len(values))], dtype="<i4")
    return np.ascontiguousarray(np.hstack([starts, np.ascontiguousarray(values).view("<i4")]))
