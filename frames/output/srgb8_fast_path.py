"""A fast path for 8-bit sRGB video: lookup tables in place of Blender's color management.

Blender takes as long to turn a frame of floats into bytes as to encode it. Its sequencer hands an
8-bit image to the encoder as it is, so such a frame goes there.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Scene

from ...color.pixel_math import linear_to_srgb
from ...host import compat
from ...host.arrays import PixelArray
from ...host.temp_data import assign
from ..finish import FinishedFrame

_BAND = 2**16  # values at a time; the steps between then stay in the processor's cache
_DROPPED_BITS = 13  # of a float, as an index: that leaves an error of 0.03 of a step
_FREE_CHANNEL = 9
_UNCACHED = ("use_cache_raw", "use_cache_final", "use_prefetch")


def suits(picture: FinishedFrame, output: Scene) -> bool:
    """Whether Blender would give the picture nothing but the sRGB curve and eight bits."""
    colors, render = picture.colors, output.render
    settings = render.image_settings
    is_plain = colors.is_srgb and colors.working_space == compat.REC_709
    is_shallow = settings.color_mode == "RGB" and settings.color_depth in ("8", "")
    return is_plain and is_shallow and not render.dither_intensity and len(picture.views) == 1


def look_up(pixels: PixelArray, levels: PixelArray) -> None:
    """Replace each value by the nearest of `levels`, which are for even steps from 0 to 1."""
    last = len(levels) - 1
    kind = np.min_scalar_type(last)
    for rows in _bands(pixels):
        levels.take((pixels[rows] * last + 0.5).astype(kind), out=pixels[rows], mode="clip")


def as_bytes(light: PixelArray) -> np.ndarray:
    """Encode linear light as sRGB bytes: over black, and with the top row first."""
    light, table = light[::-1], _srgb_bytes()
    encoded = np.empty(light.shape, np.uint8)
    for rows in _bands(light):  # a negative float is a negative integer, so both ends clip
        table.take(light[rows].view(np.int32) >> _DROPPED_BITS, out=encoded[rows], mode="clip")
    encoded[..., 3] = 255
    return encoded


class ByteStrip:
    """An image strip from the scene's first frame on, which grows by a frame at a time."""

    def __init__(self, scene: Scene, file: Path) -> None:
        self._scene, self._file = scene, file
        self._strip: Any = None

    def add(self, encoded: np.ndarray) -> None:
        with self._file.open("r+b" if self._strip else "wb") as file:
            file.write(_tiff_head(encoded.shape[1], encoded.shape[0]))
            file.write(encoded.data)
        if self._strip:
            self._strip.elements.append(self._file.name)
            return
        scene, strips = self._scene, compat.strips(self._scene)
        self._strip = strips.new_image("Frames", str(self._file), _FREE_CHANNEL, scene.frame_start)
        assign(scene.sequence_editor, dict.fromkeys(_UNCACHED, False))
        assign(scene.sequencer_colorspace_settings, {"name": self._strip.colorspace_settings.name})
        assign(scene.render, {"use_sequencer": True, "use_stamp": False})


def _bands(pixels: np.ndarray) -> Iterator[slice]:
    step = max(_BAND // pixels[0].size, 1)
    return (slice(row, row + step) for row in range(0, len(pixels), step))


@cache
def _srgb_bytes() -> np.ndarray:
    """The sRGB byte of each float from 0 to 1, indexed by the float's leading bits."""
    last = np.float32(1).view(np.int32) >> _DROPPED_BITS
    middles = (np.arange(last + 1, dtype=np.int32) * 2 + 1) << (_DROPPED_BITS - 1)
    return (linear_to_srgb(middles.view(np.float32)).clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _tiff_head(width: int, height: int) -> bytes:
    """The header of a TIFF of uncompressed RGBA bytes in one strip, which Blender loads fastest."""
    size = 256  # of this head
    tags = {256: width, 257: height, 258: 8, 259: 1, 262: 2, 273: size, 277: 4, 278: height}
    tags |= {279: 4 * width * height, 338: 2}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + entries).ljust(size, b"\0")
