"""A fast path for 8-bit sRGB video: lookup tables in place of Blender's color management.

Blender takes as long to turn a frame of floats into bytes as to encode it. Its sequencer hands an
8-bit image to the encoder as it is, so such a frame goes there.
"""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Scene

from ...color.lookup import srgb_bytes
from ...host import compat
from ...host.arrays import PixelArray
from ...host.temp_data import assign
from ..finish import FinishedFrame

_FREE_CHANNEL = 9
_UNCACHED = ("use_cache_raw", "use_cache_final", "use_prefetch")


def suits(picture: FinishedFrame, output: Scene) -> bool:
    """Whether Blender would give the picture nothing but the sRGB curve and eight bits."""
    colors, render = picture.colors, output.render
    settings = render.image_settings
    is_plain = colors.is_srgb and colors.working_space == compat.REC_709
    is_shallow = settings.color_mode == "RGB" and settings.color_depth in ("8", "")
    return is_plain and is_shallow and not render.dither_intensity and len(picture.views) == 1


def as_bytes(light: PixelArray) -> np.ndarray:
    """Encode linear light as sRGB bytes: over black, and with the top row first."""
    encoded = srgb_bytes(light[::-1])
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


def _tiff_head(width: int, height: int) -> bytes:
    """The header of a TIFF of uncompressed RGBA bytes in one strip, which Blender loads fastest."""
    size = 256  # of this head
    tags = {256: width, 257: height, 258: 8, 259: 1, 262: 2, 273: size, 277: 4, 278: height}
    tags |= {279: 4 * width * height, 338: 2}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + entries).ljust(size, b"\0")
