"""Finds out whether Blender skips frames of a video, which only FFmpeg's log tells.

A second Blender goes through the video. For each of its frames it logs the stored frame that it
takes: as "Recent" with that frame's own length, or as "Backup" up to the next one's start.
"""

from __future__ import annotations

import os
import re
import statistics
from itertools import pairwise
from pathlib import Path

from . import stream_info

_TAKEN = re.compile(r"DECODE HAPPY: (Recent|Backup) frame PTS range (-?\d+) - (-?\d+)")
_MISSED, _AT_END = "DECODE UNHAPPY", "DECODE READ FAILED"


def has_any(path: Path) -> bool:
    log = stream_info.ffmpeg_log("host.workarounds.skipped_frames", path)
    taken = list(_TAKEN.finditer(log))
    if not taken:
        return False
    head, tail = log[: taken[0].start()], log[taken[-1].end() :]
    if _AT_END in head:  # it could not seek to the first frames
        return True
    if _MISSED in head and path.suffix.lower() == ".avi":  # B-frames push the last ones out
        return True
    starts = sorted({int(x[2]) for x in taken})
    successors = {int(x[2]): int(x[3]) for x in taken if x[1] == "Backup"}
    step = statistics.median([after - before for before, after in pairwise(starts)] or [0])
    if any(after > successors.get(x, x + 1.75 * step) for x, after in pairwise(starts)):
        return True
    return starts[-1] in successors and _MISSED not in tail  # a miss there takes the last frame


def main() -> None:
    image, parent = stream_info.open_movie(), os.getppid()
    image.colorspace_settings.is_data = True
    for number in range(1, image.frame_duration + 1):
        if os.getppid() != parent:  # Ctrl+C does not reach this process
            return
        image.scale(1, 1, frame=number)
