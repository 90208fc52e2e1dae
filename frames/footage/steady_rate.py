"""Gives every frame of a clip a place at a steady rate, also if its frames come at uneven times.

Blender's frame n is the last one that starts by n steps of the rate that FFmpeg has guessed. So a
frame that is a millisecond late, as a phone's are, is lost if the next one is not. Blender then
gets a copy of the file in which only the times differ. That is done for MP4 and Matroska; a clip in
another container is refused if it would lose a frame.
"""

from __future__ import annotations

import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...files.video.matroska_track import MatroskaTrack
from ...files.video.mp4_track import Mp4Track
from ...files.video.track import CutShortError, Track
from ...host import temp_files
from ...host.console import say
from ...host.errors import PostFXError, describe
from ...host.temp_data import remove
from ...host.workarounds import skipped_frames, stream_info

_USUAL_RATES = (
    *(Fraction(x) for x in (10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 144, 240)),
    *(Fraction(1000 * x, 1001) for x in (24, 30, 60, 120)),
)
_NEAR = 0.1  # a rate within this share of the frames' typical one counts as theirs
_EVEN = 0.04  # in steps; frames that are off by less have only had their times rounded
_ADVICE = "Encode it anew, as an MP4 with a constant frame rate"


@dataclass(frozen=True)
class Reading:
    """The file for Blender to decode, and its frame number for each step of the rate."""

    path: Path
    rate: Fraction
    numbers: list[int]


@contextmanager
def reading(path: Path) -> Iterator[Reading]:
    stated, length = _rate_and_length(path)
    track = _track(path)
    if track is None and stream_info.can_probe():
        say(f"PostFX: checking that Blender reads every frame of {path.name}")
        if skipped_frames.has_any(path):
            raise PostFXError(f"Can't read {path}: Blender would skip frames of it. {_ADVICE}")
    if track is None or len(track.times) < 2:
        yield Reading(path, stated, list(range(1, length + 1)))
        return
    placed = place(track.times / track.ticks_per_second, stated)
    if placed is None:
        raise PostFXError(f"Can't read {path}: no steady rate has room for its frames. {_ADVICE}")
    rate, steps = placed
    count = max(int(steps[-1]) + 1, int(length * rate / stated))  # the last frame may hold
    shown = np.searchsorted(steps, np.arange(count), side="right") - 1
    if (numbers := _blenders_numbers(track, stated, length)) is not None:
        yield Reading(path, rate, numbers[shown].tolist())
        return
    with temp_files.folder() as folder:
        copy = folder / path.name
        try:
            with shutil.copyfile(path, copy).open("r+b") as file:
                track.retime(file, rate, steps)
        except OSError as error:
            raise PostFXError(f"Can't copy {path} to even it out: {describe(error)}") from error
        except (OverflowError, struct.error):
            retimed = None
        else:
            retimed = _track(copy)
        numbers = _blenders_numbers(retimed, *_rate_and_length(copy)) if retimed else None
        if numbers is None or len(numbers) != len(steps):
            raise PostFXError(f"Can't read {path}: Blender would skip frames of it. {_ADVICE}")
        yield Reading(copy, rate, numbers[shown].tolist())


def place(seconds: np.ndarray, stated: Fraction) -> tuple[Fraction, np.ndarray] | None:
    """A rate, and for each frame a step of its own that is at most one step from its time.

    The stated rate is kept if it suits. Otherwise it is the usual one that repeats the fewest.
    """
    typical, order = 1 / max(np.median(np.diff(seconds)), 1e-6), np.arange(len(seconds))
    fits = {}
    for rate in (stated, *_USUAL_RATES):
        exact = seconds * float(rate)
        steps = np.maximum.accumulate(exact.round().astype(int) - order) + order
        error = np.abs(steps - exact).max()
        is_meant = rate == stated and (rate in _USUAL_RATES or error < _EVEN)  # and no mere mean
        if error <= 1 and is_meant and abs(rate / typical - 1) <= _NEAR:
            return rate, steps
        if error <= 1 and rate >= (1 - _NEAR) * typical:
            fits[rate not in _USUAL_RATES, steps[-1], error] = rate, steps
    return fits[min(fits)] if fits else None


def _blenders_numbers(track: Track, rate: Fraction, length: int) -> np.ndarray | None:
    """The number at which Blender first shows each frame, or None if it skips one."""
    # It rounds a step's time to whole ticks, and half a tick may go either way.
    numbers = np.ceil((track.times - 0.499) * float(rate) / track.ticks_per_second).clip(0) + 1
    return numbers.astype(int) if np.diff(numbers).all() and numbers[-1] <= length else None


def _rate_and_length(path: Path) -> tuple[Fraction, int]:
    movie: Any = bpy.data.movieclips.load(str(path))
    rate, length = Fraction(movie.fps).limit_denominator(1001), movie.frame_duration
    remove(movie)
    return rate, length


def _track(path: Path) -> Track | None:
    """None for other containers, and for an index that is not understood."""
    with path.open("rb") as file:
        try:
            return MatroskaTrack(file) if file.read(4) == b"\x1aE\xdf\xa3" else Mp4Track(file)
        except CutShortError:
            raise PostFXError(
                f"Can't read {path}: it ends before its last frame. Copy it again, or remux it"
            ) from None
        except (ValueError, LookupError, ZeroDivisionError, struct.error):
            return None
