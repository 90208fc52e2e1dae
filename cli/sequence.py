"""Parses frame ranges and input names on the command line, and numbers the outputs."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from ..files.images.image_formats import format_for
from ..host.compat import MAX_FRAME
from ..host.errors import PostFXError

_LAST_NUMBER = re.compile(r"(\d+)(?=\D*$)")
_HASHES = re.compile(r"#+(?=[^#]*$)")
_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:(?:-|\.\.)\s*(\d{1,9})\s*)?", re.ASCII)


def parse_frames(text: str) -> list[tuple[int, int]]:
    """Parse text such as "1-10,25" into first and last frames."""
    ranges = []
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if not match:
            raise PostFXError(f'--frames takes numbers and ranges such as 1-250,300, not "{text}"')
        first, last = int(match[1]), int(match[2] or match[1])
        if not first <= last <= MAX_FRAME:
            raise PostFXError(f"--frames {part.strip()} must rise, and end by frame {MAX_FRAME}")
        ranges.append((first, last))
    return ranges


def find_inputs(names: Sequence[str], default_frame: int) -> list[tuple[int, Path]]:
    """Expand files, folders, wildcards and `####` patterns into (frame, file), in frame order.

    Files that are not one numbered sequence are counted up in natural order.
    """
    files = sorted({file for name in names for file in _expand(Path(name))}, key=_natural_order)
    numbers = _frame_numbers(files)
    if len(set(numbers)) == len(files) and max(map(abs, numbers)) <= MAX_FRAME:
        return sorted(zip(numbers, files, strict=True))
    return list(enumerate(files, start=default_frame))


def numbered(pattern: Path, number: int) -> Path:
    """Put a frame number in place of the last run of #, or as four digits before the extension."""
    name = pattern.name if "#" in pattern.name else f"{pattern.stem}####{pattern.suffix}"
    sign = "-" if number < 0 else ""
    return pattern.with_name(
        _HASHES.sub(lambda run: sign + str(abs(number)).zfill(len(run[0])), name)
    )


def _frame_numbers(files: list[Path]) -> list[int]:
    """The last number in each file's name.

    The dash in "shot-0002" is no minus, unless other frames lack it or it follows _ or a dot.
    """
    found = [match for file in files if (match := _LAST_NUMBER.search(file.stem))]
    starts = [match.string[: match.start()] for match in found]

    def is_negative(start: str) -> bool:
        return start.endswith("-") and (start[:-1] in known or start[-2:-1] in ("", "_", "."))

    known = set(starts)
    pairs = zip(starts, found, strict=True)
    return [-int(match[1]) if is_negative(start) else int(match[1]) for start, match in pairs]


def _expand(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [x for x in path.iterdir() if format_for(x.suffix) and not x.name.startswith(".")]
        if not found:
            raise PostFXError(f"The folder {path} holds no images")
        return found
    if {"*", "?"} & set(str(path)):  # Windows' shells leave them to the program
        matches = glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207
        if found := [x for match in map(Path, matches) if match.exists() for x in _expand(match)]:
            return found
    pattern = re.compile(r"-?\d+".join(map(re.escape, _HASHES.split(path.name))))
    siblings = path.parent.iterdir() if path.parent.is_dir() else ()
    found = [file for file in siblings if pattern.fullmatch(file.name)]
    if not found:
        raise PostFXError(f"No such file: {path}")
    return found


def _natural_order(path: Path) -> list[tuple[int, int, str]]:
    words = re.split(r"([0-9]+)", str(path))
    return [(0, int(w), w) if i % 2 else (1, 0, w.lower()) for i, w in enumerate(words)]
