"""Samples the textures behind a framebuffer of Blender's, which its Python API does not offer.

A `GPUTexture` and a `GPUFrameBuffer` each wrap one native pointer. For the length of a draw, a
spare `GPUTexture` of ours points at Blender's texture. That pointer is all that is ever written.
On every backend a native framebuffer derives from one class, whose first member is its attachments.
Nothing else in PostFX knows Blender's memory layout, and PostFX works without this file.
"""

from __future__ import annotations

import ctypes
from typing import Any, cast

import bpy
import gpu
from gpu.types import GPUFrameBuffer, GPUTexture
from gpu_extras.batch import batch_for_shader

from ..errors import PostFXError

NEWEST_TESTED = (5, 3)

_WORD = ctypes.sizeof(ctypes.c_void_p)
_SEARCHED = 16 * _WORD  # a native framebuffer starts with its attachments, and is larger
_VALUES = {"color": (0.25, 0.5, 2.0, 0.75), "depth": (0.375,)}
_DEPTH_FORMAT = "DEPTH32F_STENCIL8" if bpy.app.version >= (5, 0) else "DEPTH24_STENCIL8"


class TextureAlias:
    """Lends Blender's textures within a `with` block. After that, each one is blank.

    It lends only a part, "color" or "depth", that has passed `self_test`.
    """

    def __init__(self) -> None:
        major, minor = bpy.app.version[:2]
        if (major, minor) > NEWEST_TESTED:
            raise PostFXError(f"not tested on Blender {major}.{minor}")
        if min(GPUTexture.__basicsize__, GPUFrameBuffer.__basicsize__) < _HEAD + _WORD:
            raise PostFXError("this Blender wraps its textures in another way")
        spares = [GPUTexture((1, 1), format="RGBA16F") for _ in range(3)]
        self._spares = [(x, _pointer_in(x), _pointer_in(x).value) for x in spares]
        self._unlent: list[tuple[GPUTexture, ctypes.c_void_p, int | None]] = []
        self._offsets: dict[str, int] = {}

    def self_test(self, part: str) -> None:
        """Find a part in a framebuffer of our own, and check its pixels. Raises if that fails."""
        textures = {"color": GPUTexture((2, 3), format="RGBA16F")}
        cleared: dict[str, Any] = {"color": _VALUES["color"]}
        if part == "depth":
            textures["depth"] = GPUTexture((2, 3), format=cast(Any, _DEPTH_FORMAT))
            cleared["depth"] = _VALUES["depth"][0]
        ours = _framebuffer(color_slots=textures["color"], depth_slot=textures.get("depth"))
        offset = _offset_of(textures[part], ours)
        with ours.bind():
            ours.clear(**cleared)
        with self:
            found = _sampled(self._lend_at(offset, ours, part, (2, 3)))
        if not all(abs(a - b) < 1e-3 for a, b in zip(found, _VALUES[part], strict=False)):
            raise PostFXError(f"the self-test read a wrong {part}")
        self._offsets[part] = offset

    def __enter__(self) -> None:
        self._unlent = self._spares.copy()

    def __exit__(self, *_: object) -> None:
        self._unlent = []
        for _spare, pointer, own in self._spares:
            pointer.value = own  # or the spare would one day free Blender's texture

    def lend(self, framebuffer: GPUFrameBuffer, part: str, size: tuple[int, int]) -> GPUTexture:
        """Give a framebuffer's "color" or "depth" as a texture to sample."""
        return self._lend_at(self._offsets[part], framebuffer, part, size)

    def _lend_at(
        self, offset: int, framebuffer: GPUFrameBuffer, part: str, size: tuple[int, int]
    ) -> GPUTexture:
        if not self._unlent:
            raise PostFXError("The viewport's textures can't be lent now")
        native = _pointer_in(framebuffer).value
        borrowed = native and _word(native + offset).value
        if not borrowed:
            raise PostFXError(f"The viewport has no {part} texture")
        spare, pointer, _ = self._unlent.pop()
        pointer.value = borrowed
        if spare.width < size[0] or spare.height < size[1]:
            raise PostFXError(f"The viewport's {part} texture is smaller than its region")
        return spare


_HEAD = object.__basicsize__
_word = ctypes.c_void_p.from_address
_framebuffer: Any = GPUFrameBuffer


def _pointer_in(wrapper: GPUTexture | GPUFrameBuffer) -> ctypes.c_void_p:
    return _word(id(wrapper) + _HEAD)


def _offset_of(texture: GPUTexture, framebuffer: GPUFrameBuffer) -> int:
    native, wanted = _pointer_in(framebuffer).value, _pointer_in(texture).value
    for offset in range(0, _SEARCHED, _WORD):
        if native and wanted and _word(native + offset).value == wanted:
            return offset
    raise PostFXError("the self-test found no texture in its framebuffer")


def _sampled(texture: GPUTexture) -> list[float]:
    info = gpu.types.GPUShaderCreateInfo()
    info.vertex_in(0, "VEC2", "corner")
    info.sampler(0, "FLOAT_2D", "source")
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source("void main() { gl_Position = vec4(corner, 0.0, 1.0); }")
    info.fragment_source("void main() { result = texelFetch(source, ivec2(1, 2), 0); }")
    shader = gpu.shader.create_from_info(info)
    result = GPUTexture((1, 1), format="RGBA32F")
    target = _framebuffer(color_slots=result)
    with target.bind():
        target.clear(color=(0, 0, 0, 0))
        shader.uniform_sampler("source", texture)
        batch_for_shader(shader, "TRIS", {"corner": [(-1, -1), (3, -1), (-1, 3)]}).draw(shader)
        return list(target.read_color(0, 0, 1, 1, 4, 0, "FLOAT").to_list()[0][0])
