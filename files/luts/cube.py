"""Reads and writes `.cube` files, in Adobe's (Iridas) dialect and in DaVinci Resolve's."""

from __future__ import annotations

import io
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ...host.errors import PostFXError
from .lut import MAX_1D_SIZE, MAX_3D_SIZE, Entries, Lut, LutStage, Triple

_LARGEST = 1e30
_NARROWEST_DOMAIN = 1e-20
_SIZE_LIMITS = {"LUT_1D_SIZE": MAX_1D_SIZE, "LUT_3D_SIZE": MAX_3D_SIZE}
_NUMBER_COUNTS = {
    "DOMAIN_MIN": 3,
    "DOMAIN_MAX": 3,
    "LUT_1D_INPUT_RANGE": 2,
    "LUT_3D_INPUT_RANGE": 2,
    "LUT_IN_VIDEO_RANGE": 0,
    "LUT_OUT_VIDEO_RANGE": 0,
    "LUT_1D_SIZE": 1,
    "LUT_3D_SIZE": 1,
}
_VIDEO_BLACK, _VIDEO_SPAN = 64 / 1023, 876 / 1023


def parse(content: bytes) -> Lut:
    """Reads a 1D table, a 3D one, or the first as a shaper before the second."""
    # Titles and comments come in any encoding, and nothing reads them.
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    reader = _CubeReader()
    try:
        for line in lines:
            reader.read(line)
        return reader.finish()
    except PostFXError as error:
        raise PostFXError(f"line {max(reader.line, 1)}: {error}") from None


def encode(cube: Entries, title: str, comments: Iterable[str] = ()) -> bytes:
    """Writes a 1D or 3D table over 0 to 1, in the form that both dialects share."""
    header = [
        *(f"# {_one_line(comment)}" for comment in comments),
        'TITLE "{}"'.format(_one_line(title).replace('"', "'")),
        f"LUT_{3 if cube.ndim == 4 else 1}D_SIZE {len(cube)}",
    ]
    rows = (f"{r:.6f} {g:.6f} {b:.6f}" for r, g, b in cube.reshape(-1, 3).tolist())
    return "\n".join([*header, *rows, ""]).encode(errors="replace")


@dataclass
class _CubeReader:
    line: int = 0
    keywords: dict[str, Triple] = field(default_factory=dict)
    keyword_lines: dict[str, int] = field(default_factory=dict)
    values: array[float] = field(default_factory=lambda: array("f"))
    expected_rows: int = 0

    def read(self, line: str) -> None:
        self.line += 1
        words = line.partition("#")[0].split(maxsplit=4)
        if not words:
            return
        if words[0][0].isalpha() and words[0].lower() not in ("nan", "inf"):
            self._read_keyword(words[0].upper(), words[1:])
            return
        row = _numbers(words, 3, "a row")
        if not self.expected_rows:
            raise PostFXError("LUT_3D_SIZE or LUT_1D_SIZE must come before the first row")
        if len(self.values) == 3 * self.expected_rows:
            raise PostFXError(f"more rows than the {self.expected_rows} that the size calls for")
        self.values.extend(row)

    def finish(self) -> Lut:
        rows = np.array(self.values, dtype=np.float32).reshape(-1, 3)
        if not self.expected_rows:
            raise PostFXError("the file ends with no LUT_3D_SIZE or LUT_1D_SIZE")
        if len(rows) < self.expected_rows:
            raise PostFXError(f"the file ends after {len(rows)} of {self.expected_rows} rows")
        length, side = self._size("LUT_1D_SIZE"), self._size("LUT_3D_SIZE")
        shaper, cube = rows[:length], rows[length:].reshape(side, side, side, 3)
        # The range of a lone table may stand under either keyword.
        ranges = ("LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE")
        if length and side:
            stages = [self._stage(shaper, ranges[:1]), self._stage(cube, ranges[1:], False)]
        else:
            stages = [self._stage(shaper, ranges) if length else self._stage(cube, ranges[::-1])]
        if "LUT_IN_VIDEO_RANGE" in self.keywords:
            first = stages[0]
            low, high = (tuple(_full_range(np.array(end))) for end in (first.low, first.high))
            stages[0] = replace(first, low=low, high=high)
        if "LUT_OUT_VIDEO_RANGE" in self.keywords:
            stages[-1] = replace(stages[-1], entries=_full_range(stages[-1].entries))
        return tuple(stages)

    def _read_keyword(self, keyword: str, words: list[str]) -> None:
        if keyword.partition('"')[0] == "TITLE":
            return
        if keyword not in _NUMBER_COUNTS:
            raise PostFXError(f"unknown keyword {_quote(keyword)}; a comment starts with #")
        numbers = _numbers(words, _NUMBER_COUNTS[keyword], keyword)
        if self.keywords.setdefault(keyword, numbers) != numbers:
            raise PostFXError(f"{keyword} differs from that of line {self.keyword_lines[keyword]}")
        self.keyword_lines[keyword] = self.line
        if limit := _SIZE_LIMITS.get(keyword):
            if not (numbers[0].is_integer() and 2 <= numbers[0] <= limit):
                given = _quote(words[0])
                raise PostFXError(
                    f"{keyword} must be a whole number from 2 to {limit}, not {given}"
                )
            if self.values:
                raise PostFXError(f"{keyword} must come before the first row")
            self.expected_rows = self._size("LUT_1D_SIZE") + self._size("LUT_3D_SIZE") ** 3

    def _size(self, keyword: str) -> int:
        return int(self.keywords.get(keyword, (0,))[0])

    def _stage(self, entries: Entries, ranges: tuple[str, ...], is_first: bool = True) -> LutStage:
        """Gives a table its input range. DOMAIN_MIN and DOMAIN_MAX belong to the file's first."""
        given = [keyword for keyword in ranges if keyword in self.keywords][:1]
        start, end = self.keywords[given[0]] if given else (0.0, 1.0)
        ends: dict[str, Triple] = {"DOMAIN_MIN": (start,) * 3, "DOMAIN_MAX": (end,) * 3}
        for keyword in ends.keys() & self.keywords.keys() if is_first else ():
            ends[keyword] = self.keywords[keyword]
            given.append(keyword)
        low, high = ends.values()
        if np.subtract(high, low).min() < _NARROWEST_DOMAIN:
            self.line = max(self.keyword_lines[keyword] for keyword in given)
            raise PostFXError("the input's maximum must be above its minimum")
        return LutStage(entries, low, high)


def _numbers(words: list[str], count: int, what: str) -> Triple:
    try:
        numbers = tuple(map(float, words))
    except ValueError:
        numbers = (_LARGEST,)
    if len(numbers) == count and sum(map(abs, numbers)) < _LARGEST:
        return numbers
    text = " ".join(words)
    given = _quote(text)
    few = {0: f"{what} takes no value, not {given}", 1: f"{what} needs 1 number, not {given}"}
    error = few.get(count, f"{what} needs {count} finite numbers, not {given}")
    if "," in text:
        error = f"{error}; use spaces between numbers and a point for decimals"
    raise PostFXError(error)


def _full_range(video: Entries) -> Entries:
    return (video - np.float32(_VIDEO_BLACK)) / np.float32(_VIDEO_SPAN)


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _one_line(text: str) -> str:
    return " ".join(text.split())
