"""Looks things up in the Unity project around a profile."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from ...files.luts import lut_images

MAX_FILES = 500_000  # looked at, in search of one GUID
TEXTURES = (*lut_images.SUFFIXES, ".cube")

_GUID = "([0-9a-f]{32})"
_found: dict[tuple[Path, str], Path] = {}


class Project:
    """A Unity project: its files by GUID, and URP's grading mode and LUT size."""

    def __init__(self, profile: Path, sources: list[Path]) -> None:
        """`sources` gets the settings files that were read."""
        self._folder, self._sources = profile.parent, sources
        tops = [x for x in profile.parents if x.name in ("Assets", "Packages")]
        real = (top.parent for top in tops if (top.parent / "ProjectSettings").is_dir())
        self._root = next(real, tops[0].parent if tops else None)

    def find(self, guid: str, suffixes: tuple[str, ...] = TEXTURES) -> Path | None:
        """Finds a file by its GUID. Outside a project, it searches the profile's folder."""
        key = (self._root or self._folder, guid)
        if key not in _found or guid_of(_found[key]) != guid:
            names = tuple(f"{suffix}.meta" for suffix in suffixes)
            metas = (x for x in islice(self._files(), MAX_FILES) if x.lower().endswith(names))
            paths = (Path(meta[: -len(".meta")]) for meta in metas)
            found = next((path for path in paths if guid_of(path) == guid), None)
            if found is None:
                return None
            _found[key] = found
        return _found[key] if _found[key].is_file() else None

    @property
    def grading(self) -> str | None:
        """URP's "hdr" or "ldr", which is no part of a profile."""
        mode = re.search(r"^  m_ColorGradingMode: ([01])", self._pipeline, re.MULTILINE)
        return mode and ("ldr", "hdr")[int(mode[1])]

    @property
    def lut_size(self) -> int:
        size = re.search(r"^  m_ColorGradingLutSize: (\d\d)\b", self._pipeline, re.MULTILINE)
        return min(max(int(size[1]), 16), 65) if size else 32

    @cached_property
    def _pipeline(self) -> str:
        """The text of the current quality level's pipeline asset, or else of the default one."""
        if self._root is None:
            return ""
        quality, graphics = (
            self._text(self._root / "ProjectSettings" / f"{name}Settings.asset")
            for name in ("Quality", "Graphics")
        )
        current = re.search(r"m_CurrentQuality: (\d{1,3})", quality)
        levels = re.findall(rf"customRenderPipeline: {{fileID: \d+(?:, guid: {_GUID})?", quality)
        default = re.findall(rf"m_CustomRenderPipeline: {{fileID: \d+, guid: {_GUID}", graphics)
        chosen = levels[int(current[1]) :][:1] if current else []
        guid = next(filter(None, chosen + default), None)
        asset = guid and self.find(guid, (".asset",))
        return self._text(asset) if asset else ""

    def _text(self, path: Path) -> str:
        self._sources.append(path)
        return _start_of(path, 2**18)

    def _files(self) -> Iterator[str]:
        inside = ("Assets", "Packages", "Library/PackageCache")
        for top in [self._root / name for name in inside] if self._root else [self._folder]:
            for folder, _, names in os.walk(top):
                yield from (f"{folder}{os.sep}{name}" for name in names)


def guid_of(path: Path) -> str | None:
    match = re.search(rf"^guid: {_GUID}", meta_of(path, 256), re.MULTILINE)
    return match and match[1]


def meta_of(path: Path, length: int) -> str:
    return _start_of(Path(f"{path}.meta"), length)


def _start_of(path: Path, length: int) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return file.read(length).decode("utf-8-sig", errors="replace")
    except OSError:
        return ""
