"""Gives a video of `postfx apply` the tags that Blender's encoder leaves out."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.types import Scene

from ...files.video import matroska, mp4
from ...files.video.tags import ColorTags, Timecode
from ...host.console import say
from ...host.errors import PostFXError, describe

_WRITERS = {
    "MPEG4": mp4.add_tags,
    "QUICKTIME": mp4.add_tags,
    "MKV": matroska.add_tags,
    "WEBM": matroska.add_tags,
}
_RGB_CODECS = ("PNG", "FFV1", "QTRLE", "HUFFYUV")
# Before 4.4, Blender encodes with BT.601's matrix and names none. Players take HD for BT.709.
_OLD_ENCODER = ColorTags(primaries=1, transfer=1, matrix=6)


class VideoTags:
    """The tags for a video with the settings that the scene has now."""

    def __init__(self, scene: Scene, timecode: Timecode | None) -> None:
        video = scene.render.ffmpeg
        self._write = None if video.use_autosplit else _WRITERS.get(video.format)
        self._timecode = timecode
        is_untagged = bpy.app.version < (4, 4) and video.codec not in _RGB_CODECS
        self._colors = _OLD_ENCODER if is_untagged else None
        if timecode and not self._write:
            say(
                f"PostFX: the timecode {timecode.text} is left out; "
                "it needs one .mp4, .mov, .mkv or .webm file"
            )

    def add_to(self, path: Path) -> None:
        if not (self._write and (self._timecode or self._colors)):
            return
        try:
            with path.open("r+b") as file:
                self._write(file, self._timecode, self._colors)
        except (OSError, ValueError) as error:
            raise PostFXError(f"Can't add the tags to {path}: {describe(error)}") from error
