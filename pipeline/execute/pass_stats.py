"""Lists the passes of a frame with their memory traffic, for Inspect and the benchmark."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from gpu.types import GPUTexture

from ..graph.formats import Format
from ..graph.nodes import Size

_TEXEL_BYTES = {x.name: x.texel_bytes for x in Format}  # Blender's depth and overlays have 4


@dataclass(frozen=True)
class PassStat:
    """The size and traffic of one pass. Each texture counts once and whole, however it is read."""

    name: str
    size: Size
    read: int  # bytes
    written: int
    owners: tuple[str, ...] = ()  # the uids of the layers in it
    crosses_bus: bool = False  # it is no pass, but a copy to or from the CPU


current: list[PassStat] | None = None


class collecting:
    """A context in which passes and copies are appended to a list, if one is given."""

    def __init__(self, into: list[PassStat] | None) -> None:
        self._into = into

    def __enter__(self) -> None:
        global current
        self._outer, current = current, self._into

    def __exit__(self, *_: object) -> None:
        global current
        current = self._outer


def note_pass(
    name: str,
    size: Size,
    texel_bytes: int,
    reads: Iterable[GPUTexture],
    owners: tuple[str, ...] = (),
) -> None:
    if current is not None:
        read = sum(x.width * x.height * _TEXEL_BYTES.get(x.format, 4) for x in reads)
        current.append(PassStat(name, size, read, size[0] * size[1] * texel_bytes, owners))


def note_copy(name: str, size: Size, count: int) -> None:
    if current is not None:
        current.append(PassStat(name, size, count, count, crosses_bus=True))


def totals(steps: list[PassStat]) -> str:
    """Such as "3 passes, 25 / 17 MB": the bytes read and written."""
    passes = [step for step in steps if not step.crosses_bus]
    read, written = sum(x.read for x in passes), sum(x.written for x in passes)
    copied = sum(step.read + step.written for step in steps if step.crosses_bus)
    sizes = f"{megabytes(read)} / {megabytes(written)}"
    what = f"1 pass, {sizes} MB" if len(passes) == 1 else f"{len(passes)} passes, {sizes} MB"
    return f"{what}, {megabytes(copied)} MB through the CPU" if copied else what


def megabytes(count: int) -> str:
    return f"{count / 1e6:.{0 if count >= 1e7 else 1}f}"
