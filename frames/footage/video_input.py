"""Reads the frames and the sound of a video, through Blender's decoder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene, Sound

from ...color import pixel_math
from ...color.spaces import SPACES, ColorSpace
from ...files.images import mp4
from ...host import compat, editors
from ...host.arrays import PixelArray
from ...host.errors import PostFXError
from ...host.temp_data import preferring, remove, scratch_image
from ...scene.displays import from_rec_709
from ..output.srgb8_fast_path import look_up

SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mxf", ".mts", ".mpg", ".ogv")
_CHANNELS: Any = {
    "MONO": "MONO",  # Blender would spread it over two, each 3 dB quieter
    "CHANNELS_4": "SURROUND4",
    "SURROUND_51": "SURROUND51",
    "SURROUND_71": "SURROUND71",
}


class Clip:
    """An open video file."""

    def __init__(self, path: Path, image: Any, untagged: ColorSpace | None) -> None:
        self.path, self._image = path, image
        if image.source != "MOVIE" or not image.size[0]:
            raise PostFXError(f"Can't read {path}: Blender finds no video in it")
        self.length: int = image.frame_duration
        self._size: tuple[int, int] = image.size[:]
        self._is_light: bool = image.is_float  # Blender converts what has more than 8 bits
        self.bits = 10 if self._is_light else 8
        name = image.colorspace_settings.name
        self.space = (untagged if name == "sRGB" else None) or SPACES.get(name, SPACES["sRGB"])
        self.has_alpha: bool = image.depth in (32, 128)
        turns, aspect = mp4.quarter_turns(path), mp4.pixel_aspect(path)
        self._turns = turns if bpy.app.version < (4, 4) else 0
        self.pixel_aspect = 1 / aspect if turns % 2 else aspect
        self._levels = self.space.curve.decode(np.linspace(0, 1, 256)).astype(np.float32)
        movie: Any = bpy.data.movieclips.load(str(path))
        self.rate = Fraction(movie.fps).limit_denominator(1001)
        remove(movie)

    def frame(self, index: int) -> PixelArray:
        """One frame, counted from 0: upright, and as light in the working space."""
        image, (width, height) = self._image, self._size
        pixels = np.empty((height, width, 4), dtype=np.float32)
        try:
            image.scale(width, height, frame=index + 1)  # chooses the frame that `pixels` gives
            image.pixels.foreach_get(pixels.reshape(-1))
            image.scale(1, 1, frame=index + 1)  # Blender keeps every frame that was scaled
        except RuntimeError as error:
            raise PostFXError(f"Can't read frame {index + 1}") from error
        if not self._is_light:
            alpha = pixels[..., 3].copy() if self.has_alpha else 1
            look_up(pixels, self._levels)
            pixels[..., 3] = alpha
            pixels = pixel_math.premultiplied(pixels) if self.has_alpha else pixels
            pixels = pixel_math.transformed(pixels, from_rec_709() @ self.space.to_rec_709)
        return np.rot90(pixels, self._turns)

    def copy_rate_and_sound_to(self, scene: Scene, first: int) -> None:
        """Give a scratch scene the clip's frame rate, and its sound in place of any other."""
        render = scene.render
        render.fps = round(self.rate)
        render.fps_base = float(render.fps / self.rate)
        scene.sequence_editor_clear()
        sounds, video = self._add_sounds(scene, first), render.ffmpeg
        if not sounds:
            video.audio_codec = "NONE"
        elif video.audio_codec == "NONE":
            video.audio_codec = "OPUS" if video.format == "WEBM" else "AAC"
        channels = _CHANNELS.get(sounds[0].channels) if sounds else None
        if channels == "MONO" or (channels and video.audio_codec not in ("MP2", "MP3")):
            video.audio_channels = channels

    def _add_sounds(self, scene: Scene, first: int) -> list[Sound]:
        """Add the first sound track. Only the operator lines up a sound that starts late."""
        context: Any = bpy.context
        strips = compat.strips(scene)
        with (
            preferring(context.preferences.system, sequencer_proxy_setup="MANUAL"),
            editors.inside("SEQUENCE_EDITOR", scene),
            context.temp_override(sequencer_scene=scene),
        ):
            bpy.ops.sequencer.movie_strip_add(
                filepath=str(self.path),
                relative_path=False,
                frame_start=first,
                use_framerate=False,
                adjust_playback_rate=False,
                set_view_transform=False,
            )
        sounds = [strip for strip in strips if strip.type == "SOUND"]
        for strip in [strip for strip in strips if strip not in sounds[:1]]:
            strips.remove(strip)  # further tracks are other languages, not parts of a mix
        return [strip.sound for strip in sounds[:1]]


@contextmanager
def opened(path: Path, untagged: ColorSpace | None) -> Iterator[Clip]:
    """Open a video. `untagged` is its color space if it names none."""
    with scratch_image("clip", path.absolute()) as image:
        yield Clip(path.absolute(), image, untagged)
