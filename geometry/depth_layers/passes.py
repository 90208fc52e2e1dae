"""Runs the passes that work out depth layers, once for each frame and outside any plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gpu.types import GPUTexture

from ...pipeline.execute.blit import Blit
from ...pipeline.execute.target_pool import RenderTarget, TargetPool
from ...pipeline.graph.formats import Format
from ...pipeline.graph.frame import Camera, Rect, pack_frame_uniforms


class LayerPasses:
    """Draws the functions of one shader file into pooled targets."""

    def __init__(self, file: str, camera: Camera, rect: Rect, size: tuple[int, int]) -> None:
        self.pool = TargetPool()
        self._file, self._size = file, size
        self._uniforms = pack_frame_uniforms(camera, rect, size)
        self._held: dict[GPUTexture, RenderTarget] = {}

    def draw(self, name: str, /, **given: Any) -> GPUTexture:
        return self._drawn(Blit(self._file, name), given)

    def zeros(self) -> GPUTexture:
        """The first texture of a sum or a search that takes several draws."""
        return self._drawn(Blit("lib/depth_layers", "all_zeros"), {})

    def filter(
        self, name: str, strides: Sequence[int], key: str, texture: GPUTexture, /, **given: Any
    ) -> GPUTexture:
        """Draw once for each stride, with the last result as `key`. Releases `texture`."""
        for stride in strides:
            texture = self.step(name, key, texture, stride=stride, **given)
        return texture

    def step(self, name: str, key: str, texture: GPUTexture, /, **given: Any) -> GPUTexture:
        """Draw with `texture` as the argument `key`, and release it."""
        result = self.draw(name, **{key: texture}, **given)
        self.release(texture)
        return result

    def release(self, *textures: GPUTexture) -> None:
        for texture in textures:
            self.pool.release(self._held.pop(texture))

    def _drawn(self, blit: Blit, given: dict[str, Any]) -> GPUTexture:
        target = self.pool.acquire(self._size, Format.RGBA32F)
        texture = blit.into(target, self._uniforms, **given)
        self._held[texture] = target
        return texture
