"""Render targets, pooled by size and format so that passes ping-pong between a few."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, cast

import gpu
from gpu.types import GPUOffScreen, GPUTexture

from ...host.errors import PostFXError
from ...host.workarounds import gpu_windows
from ..compile.counters import counters
from ..graph.formats import Format
from ..graph.nodes import Size
from . import framebuffers

_DEPTH_BYTES = 4  # for a pixel; some drivers take 8


class RenderTarget:
    """A texture that passes draw into."""

    texture: GPUTexture

    def __init__(self, size: Size, format: Format) -> None:
        self.size, self.format = size, format
        self._allocate()

    @property
    def bytes(self) -> int:
        return self.size[0] * self.size[1] * self.format.texel_bytes

    def bind(self) -> AbstractContextManager[None]:
        return framebuffers.of((self.texture,)).bind()

    def free(self) -> None:
        framebuffers.forget({self.texture})
        del self.texture

    def _allocate(self) -> None:
        self.texture = GPUTexture(self.size, format=cast(Any, self.format.name))


class SceneTarget(RenderTarget):
    """An RGBA render target with a depth buffer, for drawing a scene's shapes."""

    @property
    def bytes(self) -> int:
        return super().bytes + self.size[0] * self.size[1] * _DEPTH_BYTES

    def bind(self) -> AbstractContextManager[None]:
        return cast(Any, self.offscreen).bind()

    def free(self) -> None:
        gpu_windows.free(self.offscreen, self._window)

    def _allocate(self) -> None:
        self.offscreen = GPUOffScreen(*self.size, format=cast(Any, self.format.name))
        self.texture = self.offscreen.texture_color
        self._window = gpu_windows.drawing()


@dataclass(frozen=True)
class Result:
    """The processed picture, valid until its pipeline runs again."""

    buffer: RenderTarget
    display_referred: bool  # the view transform is in it; the values are the display's light


class TargetPool:
    """Owns render targets. An image's target is released after its last reader, and reused."""

    total_bytes = 0  # of the render targets that all pools hold now

    def __init__(self, kind: type[RenderTarget] = RenderTarget) -> None:
        self._kind = kind
        self._all: set[RenderTarget] = set()
        self._idle: list[RenderTarget] = []  # the longest unused first

    def acquire(self, size: Size, format: Format) -> RenderTarget:
        for index in range(len(self._idle) - 1, -1, -1):
            if self._idle[index].size == size and self._idle[index].format is format:
                return self._idle.pop(index)
        check_size(size)
        try:
            target = self._kind(size, format)
        except RuntimeError as error:
            raise PostFXError(f"The GPU has no room for a {size[0]}×{size[1]} buffer") from error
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
        target.free()


def check_size(size: Size) -> None:
    limit = gpu.capabilities.max_texture_size_get()
    if max(size) > limit:
        raise PostFXError(f"{size[0]}×{size[1]} is past this GPU's limit of {limit} pixels a side")


class PersistentTarget:
    """One render target that is kept from use to use, and made again when its size changes."""

    _kind = RenderTarget

    def __init__(self, format: Format) -> None:
        self._pool = TargetPool(self._kind)
        self._format = format
        self._target: RenderTarget | None = None

    def sized(self, size: Size) -> RenderTarget:
        if self._target is None or self._target.size != size:
            self.free()
            self._target = self._pool.acquire(size, self._format)
        return self._target

    def free(self) -> None:
        self._pool.free()
        self._target = None


class PersistentSceneTarget(PersistentTarget):
    """A `PersistentTarget` with a depth buffer."""

    _kind = SceneTarget

    def sized(self, size: Size) -> SceneTarget:
        return cast(SceneTarget, super().sized(size))
