"""Gives the frame of a movie or an image sequence that belongs to a scene's frame.

The scene's frame plus the image's Frame Offset is the number in a file's name, or a movie's frame
from 1 on. The first frame also shows before that range, and the last one after it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import gpu
import imbuf
from bpy.props import IntProperty
from gpu.types import GPUTexture

from ..host.compat import MAX_FRAME
from ..host.errors import PostFXError
from ..pipeline.execute.transfer import image_frames
from ..pipeline.graph.nodes import Size

_IMAGE_TYPE: Any = bpy.types.Image
_NUMBERED = re.compile(r"(.*?)([0-9]+|#+)([^0-9#]*)", re.DOTALL)


@dataclass(frozen=True)
class FileSequence:
    """Files in one folder whose names differ only in their last number."""

    folder: Path
    head: str
    digits: int
    tail: str

    @staticmethod
    def of(path: Path) -> FileSequence | None:
        """The sequence of a file, or of a pattern such as matte_####.png. None with no number."""
        match = _NUMBERED.fullmatch(path.stem)
        return match and FileSequence(path.parent, match[1], len(match[2]), match[3] + path.suffix)

    @property
    def pattern(self) -> Path:
        return self.folder / f"{self.head}{'#' * self.digits}{self.tail}"

    def file(self, number: int) -> Path:
        return self.folder / f"{self.head}{number:0{self.digits}}{self.tail}"

    def numbers(self) -> list[int]:
        """The numbers of the files that are there, in order."""
        name = re.compile(f"{re.escape(self.head)}([0-9]+){re.escape(self.tail)}", re.IGNORECASE)
        files = self.folder.iterdir() if self.folder.is_dir() else ()
        return sorted(int(match[1]) for file in files if (match := name.fullmatch(file.name)))

    def held(self, number: int) -> int:
        """`number`, or the first or last one if it lies outside the sequence."""
        if number >= 0 and self.file(number).is_file():
            return number
        numbers = self.numbers() or [number]
        return min(max(number, numbers[0]), numbers[-1])


def is_moving(image: Any) -> bool:
    return image.source in ("MOVIE", "SEQUENCE")


def has_tiles(image: Any) -> bool:
    """Whether it is a set of UDIM tiles, which Open also makes of files numbered from 1001 on."""
    return image.source == "TILED" and len(image.tiles) > 1


def path_of(image: Any) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


def sequence_of(image: Any) -> FileSequence | None:
    return FileSequence.of(path_of(image)) if image.source == "SEQUENCE" else None


def size(image: Any) -> Size:
    """The size of the image's frames, or (0, 0) if it can't be read. It needs no GPU.

    Blender gives the size of the frame that was last asked for, at first a sequence's number 0.
    """
    path, sequence = path_of(image), sequence_of(image)
    if sequence and not path.is_file():
        path = sequence.file(sequence.held(-1))
    if not path.is_file():
        return (0, 0)
    return _size(path, path.stat().st_mtime_ns, None if sequence else image.session_uid)


@lru_cache(maxsize=32)
def _size(path: Path, modified: int, movie_uid: int | None) -> Size:
    if movie_uid is not None:
        movie: Any = next(x for x in bpy.data.images if x.session_uid == movie_uid)
        return (movie.size[0], movie.size[1])
    try:
        width, height = imbuf.load(str(path)).size
    except (OSError, ValueError):
        return (0, 0)
    return (width, height)


def texture(image: Any, scene_frame: int) -> GPUTexture:
    """The image at that frame of the scene. It is uploaded once, however often that is redrawn."""
    number, path = scene_frame + image.postfx_frame_offset, path_of(image)
    if sequence := sequence_of(image):
        number = sequence.held(number)
        path = sequence.file(number)
    elif image.source == "SEQUENCE":
        raise PostFXError(f'The image "{image.name}" is a sequence, but {path} has no number')
    if not path.is_file():
        raise PostFXError(f'The image "{image.name}" lacks its file {path}')
    if not sequence:
        number = max(min(number, image.frame_duration), 1)
    key = (path, path.stat().st_mtime_ns, number, image.colorspace_settings.name, image.alpha_mode)
    kept = image_frames.get(image.session_uid)
    if not (kept and kept[0] == key and image.has_data):  # Reload drops its data
        kept = image_frames[image.session_uid] = (key, _uploaded(image, number, path))
    return kept[1]


def _uploaded(image: Any, number: int, path: Path) -> GPUTexture:
    """Upload one frame of the image.

    Blender has one texture for an image, and `from_image` returns whichever frame that holds. It
    is freed again afterwards, so that materials and editors get their own frames.
    """
    expected = size(image)
    try:
        image.gl_free()
        image.gl_load(frame=number)
        found = gpu.texture.from_image(image) if all(image.size) else None
    except RuntimeError:
        found = None
    finally:
        image.gl_free()
    if found is None:
        raise PostFXError(f'Frame {number} of the image "{image.name}" can\'t be read from {path}')
    if image.size[:] != expected:
        raise PostFXError(f'{path} has another size than the rest of the image "{image.name}"')
    return found


def register() -> None:
    _IMAGE_TYPE.postfx_frame_offset = IntProperty(
        name="Frame Offset",
        description="Added to the scene's frame, it gives the number of the sequence's file or the "
        "movie's frame. It counts in every effect that uses this image",
        min=-MAX_FRAME,
        max=MAX_FRAME,
        options=set(),
    )


def unregister() -> None:
    del _IMAGE_TYPE.postfx_frame_offset
