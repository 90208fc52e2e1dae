"""Reads the frames of a video, through Blender's decoder, as a player shows them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...color import lookup, pixel_math
from ...color.spaces import SPACES, ColorSpace
from ...files.images.animation import is_animated
from ...files.video import mp4_track
from ...files.video.tags import Timecode
from ...host.arrays import PixelArray
from ...host.console import say
from ...host.errors import PostFXError
from ...host.temp_data import assign, remove, scratch_image
from ...host.workarounds import stream_info
from ...host.workarounds.stream_info import StreamInfo
from ...scene.displays import from_rec_709
from . import deinterlace, steady_rate

_SUFFIXES = (".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mxf", ".mts", ".m2ts",
             ".m2t", ".ts", ".mpg", ".mpeg", ".dv", ".ogv", ".flv", ".wmv")  # fmt: skip
# By FFmpeg's name for the transfer curve or, failing that, for the primaries.
_SPACES = {
    "smpte2084": "Rec.2100-PQ",
    "arib-std-b67": "Rec.2100-HLG",
    "bt2020": "Rec.2020",
    "smpte432": "Display P3",
}
_LARGEST_SD = (1279, 576)


def is_clip(path: Path) -> bool:
    """Whether a file is a video or an animated GIF. Other animated pictures raise."""
    suffix = path.suffix.lower()
    if suffix in _SUFFIXES:
        return True
    if not is_animated(path):
        return False
    if suffix != ".gif":
        raise PostFXError(
            f"{path.name} is animated, and Blender can read only its first frame. "
            "Convert it to a video, a GIF or numbered images"
        )
    return True


class Clip:
    """An open video file. `exits` closes what it opens."""

    def __init__(self, path: Path, untagged: ColorSpace | None, exits: ExitStack) -> None:
        image = exits.enter_context(scratch_image("clip", path))
        self.path, self._image = path, image
        info = stream_info.probe(path) if stream_info.can_probe() else _partial_info(path)
        self.is_interlaced = bool(info and info.is_interlaced)
        by_blender = bool(info and info.is_interlaced and deinterlace.suits_blender(info))
        self._has_combs = self.is_interlaced and not by_blender
        assign(image, {"source": "MOVIE", "use_deinterlace": by_blender})
        assign(image.colorspace_settings, {"is_data": True})  # gives the stored values
        if info and not (info.has_length or image.size[0]):
            raise PostFXError(
                f"Can't read {path}: Blender needs its length, which a live recording lacks. "
                "Remux it first"
            )
        if not (info and image.size[0]):
            raise PostFXError(f"Can't read {path}: Blender finds no video in it")
        self._size: tuple[int, int] = image.size[:]
        self.bits = 10 if image.is_float else 8
        self.has_alpha: bool = image.depth in (32, 128)

        name = _SPACES.get(info.transfer) or _SPACES.get(info.primaries)
        self.space = SPACES[name] if name else untagged or SPACES["sRGB"]
        self._matrix_change = _matrix_change(info)
        is_exact = not (image.is_float or self._has_combs) and self._matrix_change is None
        self._precision = 8 if is_exact else 16  # in bits

        turns = round(-info.rotation / 90) % 4  # clockwise
        self._turns = turns if bpy.app.version < (4, 4) else 0
        self.pixel_aspect = 1 / info.pixel_aspect if turns % 2 else info.pixel_aspect
        steady = exits.enter_context(steady_rate.reading(path))
        if steady.path != path:
            image.filepath = str(steady.path)
        self.rate, self.length, self._numbers = steady.rate, len(steady.numbers), steady.numbers
        self.timecode = Timecode(info.timecode, self.rate) if info.timecode else None

    def frame(self, index: int) -> PixelArray:
        """One frame, counted from 0: upright, and as light in the working space."""
        pixels = self._stored(index)
        if self._has_combs:
            pixels = deinterlace.top_field(pixels)
        alpha = pixels[..., 3].copy() if self.has_alpha else 1
        if self._matrix_change is not None:
            pixels = pixel_math.transformed(pixels, self._matrix_change).clip(0, 1)
        pixels = lookup.decoded(pixels, self.space.curve, self._precision)
        pixels[..., 3] = alpha
        pixels = pixel_math.premultiplied(pixels) if self.has_alpha else pixels
        pixels = pixel_math.transformed(pixels, from_rec_709() @ self.space.to_rec_709)
        return np.rot90(pixels, self._turns)

    def copy_rate_to(self, scene: Scene) -> None:
        scene.render.fps = round(self.rate)
        scene.render.fps_base = float(scene.render.fps / self.rate)

    def _stored(self, index: int) -> PixelArray:
        image, (width, height) = self._image, self._size
        pixels, number = np.empty((height, width, 4), dtype=np.float32), self._numbers[index]
        try:
            image.scale(width, height, frame=number)  # chooses the frame that `pixels` gives
            image.pixels.foreach_get(pixels.reshape(-1))
            if number not in self._numbers[index + 1 : index + 2]:
                image.scale(1, 1, frame=number)  # Blender keeps every frame that was scaled
        except RuntimeError as error:
            raise PostFXError(f"Can't read frame {index + 1}") from error
        return pixels


@contextmanager
def opened(path: Path, untagged: ColorSpace | None) -> Iterator[Clip]:
    """Open a video. `untagged` is its color space if it names none."""
    with ExitStack() as exits:
        yield Clip(path.absolute(), untagged, exits)


def _partial_info(path: Path) -> StreamInfo:
    """What can be known without FFmpeg's description. The rest is taken as Blender reads it."""
    say(
        f"PostFX: this bpy module can't tell whether {path.name} is interlaced, has a timecode or "
        "lacks a matrix tag. `blender --command postfx apply` can"
    )
    image: Any = bpy.data.images.load(str(path))  # a new image gets its color space from the tags
    size, space = image.size[:], image.colorspace_settings.name
    remove(image)
    tag = next((tag for tag, name in _SPACES.items() if name == space), "unknown")
    return StreamInfo(size, primaries=tag, transfer=tag, pixel_aspect=mp4_track.pixel_aspect(path))


def _matrix_change(info: StreamInfo) -> PixelArray | None:
    """The matrix from the R'G'B' that Blender decodes to that of players, if they differ.

    Where a video names no matrix, Blender takes BT.601's, and players take BT.709's for HD.
    """
    is_hd = info.size[0] > _LARGEST_SD[0] or info.size[1] > _LARGEST_SD[1]
    is_yuv = info.pixel_format.startswith(("yuv", "yuy", "uyvy", "nv"))
    if not (is_hd and is_yuv and info.matrix in ("unknown", "reserved")):
        return None
    return np.linalg.solve(_to_yuv(0.2126, 0.0722), _to_yuv(0.299, 0.114))


def _to_yuv(red: float, blue: float) -> PixelArray:
    """The matrix from R'G'B' to Y'CbCr, for these weights of red and blue in the luma."""
    luma, axes = np.array([red, 1 - red - blue, blue]), np.eye(3)
    return np.array([luma, (axes[2] - luma) / (2 - 2 * blue), (axes[0] - luma) / (2 - 2 * red)])
