"""Learns what FFmpeg knows of a video and Blender's API leaves out.

Blender has FFmpeg describe each file that it opens, and shows that text with `--debug-ffmpeg`. From
Blender 5 on, only the command line can ask for it, so a second Blender opens the file.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from .. import subprocess_blender

_LOG_PREFIX = re.compile(r"^.*?video\.ffmpeg *\| ", re.MULTILINE)
# The stream's line, and those indented below it.
_VIDEO = re.compile(r"^ +Stream #0:\d+\S*: Video: (.*)((?:\n {4}(?!Stream #).*)*)", re.MULTILINE)
_PIXEL_FORMAT = re.compile(r", (\w+)(?:\((.*?)\))?, (\d+)x(\d+)")
_PIXEL_ASPECT = re.compile(r"SAR ([1-9]\d*):([1-9]\d*)")
_ROTATION = re.compile(r"^ +display ?matrix: rotation of (-?[\d.]+)", re.MULTILINE | re.IGNORECASE)
_TIMECODE = re.compile(r"^ +timecode *: (\d\d:\d\d:\d\d[:;]\d+)$", re.MULTILINE | re.IGNORECASE)
_NO_COLORS = re.compile(r"tv|pc|progressive|\d+ bpc|.* first.*")


@dataclass(frozen=True)
class StreamInfo:
    """A file's first video stream as it is stored, in FFmpeg's words."""

    size: tuple[int, int]
    pixel_format: str = "unknown"
    matrix: str = "unknown"
    primaries: str = "unknown"
    transfer: str = "unknown"
    has_length: bool = True
    is_interlaced: bool = False
    pixel_aspect: float = 1.0
    rotation: float = 0.0  # in degrees, counterclockwise
    timecode: str = ""  # of the first frame. A semicolon marks drop-frame


def can_probe() -> bool:
    """False in the `bpy` wheels of Blender 5: they take no options, and hide FFmpeg's symbols."""
    return hasattr(bpy.app, "debug_ffmpeg") or bool(bpy.app.binary_path)


def probe(path: Path) -> StreamInfo | None:
    """Describe a file's video, or return None if it has none."""
    return parse(ffmpeg_log("host.workarounds.stream_info", path))


def ffmpeg_log(module: str, path: Path) -> str:
    """What a second Blender prints in that module's `main`, which starts with `open_movie`."""
    with tempfile.TemporaryFile() as log:
        options = () if hasattr(bpy.app, "debug_ffmpeg") else ("--debug-ffmpeg",)
        subprocess_blender.start(module, log, options).communicate(os.fsencode(path))
        log.seek(0)
        return log.read().decode(errors="replace")


def parse(log: str) -> StreamInfo | None:
    """Read FFmpeg's description of a file, which is also what `ffprobe` prints."""
    text = _LOG_PREFIX.sub("", log.replace("\r\n", "\n"))
    video = _VIDEO.search(text)
    pixels = video and _PIXEL_FORMAT.search(video[1])
    if not (video and pixels):
        return None
    details = (pixels[2] or "").split(", ")
    colors = next((x for x in details if x and not _NO_COLORS.fullmatch(x)), "unknown").split("/")
    matrix, primaries, transfer = (colors * 3)[:3]  # one name stands for all three
    aspects = _PIXEL_ASPECT.findall(video[1])  # the codec's, and then the container's, which wins
    across, down = aspects[-1] if aspects else (1, 1)
    rotation, timecode = _ROTATION.search(video[2]), _TIMECODE.search(text)
    return StreamInfo(
        pixel_format=pixels[1],
        size=(int(pixels[3]), int(pixels[4])),
        matrix=matrix,
        primaries=primaries,
        transfer=transfer,
        has_length="Duration: N/A" not in text,
        is_interlaced=any(" first" in x for x in details),
        pixel_aspect=int(across) / int(down),
        rotation=float(rotation[1]) if rotation else 0.0,
        timecode=timecode[1] if timecode else "",
    )


def open_movie() -> Any:
    """In the second Blender: open the file that standard input names."""
    if hasattr(bpy.app, "debug_ffmpeg"):
        bpy.app.debug_ffmpeg = True
    image = bpy.data.images.load(os.fsdecode(sys.stdin.buffer.read()))
    image.source = "MOVIE"
    return image


def main() -> None:
    print(open_movie().frame_duration)  # asking for it opens the file
