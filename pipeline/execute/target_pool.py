"""Off-screen buffers, lent out by size and precision so that passes ping-pong between a few."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import gpu
from gpu.types import GPUOffScreen, GPUTexture

from ...host.errors import PostFXError
from ..compile.counters import counters
from ..graph.nodes import Size


def bytes_per_texel(precise: bool) -> int:
    return 16 if precise else 8


@dataclass(eq=False)
class RenderTarget:
    size: Size
    precise: bool
    offscreen: GPUOffScreen
    texture: GPUTexture

    @property
    def bytes(self) -> int:
        return self.size[0] * self.size[1] * bytes_per_texel(self.precise)


class TargetPool:
    total_bytes = 0  # of the render targets that all pools hold now

    def __init__(self, short_format: str = "RGBA16F") -> None:
        """Buffers that are not precise have that format, of 16 bits a channel."""
        self._short_format: Any = short_format
        self._all: set[RenderTarget] = set()
        self._idle: list[RenderTarget] = []  # the longest unused first

    def take(self, size: Size, precise: bool) -> RenderTarget:
        for index in range(len(self._idle) - 1, -1, -1):
            if self._idle[index].size == size and self._idle[index].precise == precise:
                return self._idle.pop(index)
        check_size(size)
        try:
            offscreen = GPUOffScreen(*size, format="RGBA32F" if precise else self._short_format)
        except RuntimeError as error:
            raise PostFXError(f"The GPU has no room for a {size[0]}×{size[1]} buffer") from error
        buffer = RenderTarget(size, precise, offscreen, offscreen.texture_color)
        self._all.add(buffer)
        counters.allocated += 1
        TargetPool.total_bytes += buffer.bytes
        return buffer

    def give_back(self, buffer: RenderTarget) -> None:
        self._idle.append(buffer)

    def trim(self, in_use: set[RenderTarget], spare_bytes: int) -> None:
        """Free idle buffers that the current plan does not use, beyond `spare_bytes` of them."""
        for buffer in [buffer for buffer in reversed(self._idle) if buffer not in in_use]:
            spare_bytes -= buffer.bytes
            if spare_bytes < 0:
                self._idle.remove(buffer)
                self._free(buffer)

    def free(self) -> None:
        for buffer in list(self._all):
            self._free(buffer)
        self._idle.clear()

    def _free(self, buffer: RenderTarget) -> None:
        self._all.remove(buffer)
        TargetPool.total_bytes -= buffer.bytes
        buffer.offscreen.free()


def check_size(size: Size) -> None:
    limit = gpu.capabilities.max_texture_size_get()
    if max(size) > limit:
        raise PostFXError(f"{size[0]}×{size[1]} is past this GPU's limit of {limit} pixels a side")


class PersistentTarget:
    """One buffer that is kept from use to use, and made again when its size changes."""

    def __init__(self, precise: bool, short_format: str = "RGBA16F") -> None:
        self._pool = TargetPool(short_format)
        self._precise = precise
        self._buffer: RenderTarget | None = None

    def sized(self, size: Size) -> RenderTarget:
        if self._buffer is None or self._buffer.size != size:
            self.free()
            self._buffer = self._pool.take(size, self._precise)
        return self._buffer

    def free(self) -> None:
        self._pool.free()
        self._buffer = None
