"""Render targets, pooled by size and precision so that passes ping-pong between a few."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import gpu
from gpu.types import GPUOffScreen, GPUTexture

from ...host.errors import PostFXError
from ...host.workarounds import gpu_windows
from ..compile.counters import counters
from ..graph.nodes import Size


def bytes_per_texel(precise: bool) -> int:
    return 16 if precise else 8


@dataclass(eq=False)
class RenderTarget:
    """An off-screen buffer and its color texture."""

    size: Size
    precise: bool
    offscreen: GPUOffScreen
    texture: GPUTexture
    window: int = 0  # the address of the one in whose draw it was made

    @property
    def bytes(self) -> int:
        return self.size[0] * self.size[1] * bytes_per_texel(self.precise)


class TargetPool:
    """Owns render targets. An image's target is released after its last reader, and reused."""

    total_bytes = 0  # of the render targets that all pools hold now

    def __init__(self, short_format: str = "RGBA16F") -> None:
        """`short_format` is the format of targets that are not precise: 16 bits a channel."""
        self._short_format: Any = short_format
        self._all: set[RenderTarget] = set()
        self._idle: list[RenderTarget] = []  # the longest unused first

    def acquire(self, size: Size, precise: bool) -> RenderTarget:
        for index in range(len(self._idle) - 1, -1, -1):
            if self._idle[index].size == size and self._idle[index].precise == precise:
                return self._idle.pop(index)
        check_size(size)
        try:
            offscreen = GPUOffScreen(*size, format="RGBA32F" if precise else self._short_format)
        except RuntimeError as error:
            raise PostFXError(f"The GPU has no room for a {size[0]}×{size[1]} buffer") from error
        target = RenderTarget(
            size, precise, offscreen, offscreen.texture_color, gpu_windows.drawing()
        )
        self._all.add(target)
        counters.allocated += 1
        TargetPool.total_bytes += target.bytes
        return target

    def release(self, target: RenderTarget) -> None:
        self._idle.append(target)

    def trim(self, in_use: set[RenderTarget], spare_bytes: int) -> None:
        """Free idle targets that the current plan does not use, beyond `spare_bytes` of them."""
        for target in [target for target in reversed(self._idle) if target not in in_use]:
            spare_bytes -= target.bytes
            if spare_bytes < 0:
                self._idle.remove(target)
                self._free(target)

    def free(self) -> None:
        for target in list(self._all):
            self._free(target)
        self._idle.clear()

    def _free(self, target: RenderTarget) -> None:
        self._all.remove(target)
        TargetPool.total_bytes -= target.bytes
        gpu_windows.free(target.offscreen, target.window)


def check_size(size: Size) -> None:
    limit = gpu.capabilities.max_texture_size_get()
    if max(size) > limit:
        raise PostFXError(f"{size[0]}×{size[1]} is past this GPU's limit of {limit} pixels a side")


class PersistentTarget:
    """One render target that is kept from use to use, and made again when its size changes."""

    def __init__(self, precise: bool, short_format: str = "RGBA16F") -> None:
        self._pool = TargetPool(short_format)
        self._precise = precise
        self._target: RenderTarget | None = None

    def sized(self, size: Size) -> RenderTarget:
        if self._target is None or self._target.size != size:
            self.free()
            self._target = self._pool.acquire(size, self._precise)
        return self._target

    def free(self) -> None:
        self._pool.free()
        self._target = None
