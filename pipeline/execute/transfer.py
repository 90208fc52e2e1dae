"""Uploads NumPy pixels to the GPU, and reads them back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from operator import methodcaller
from typing import Any, cast
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from gpu.types import Buffer, GPUFrameBuffer, GPUTexture

from ...host.arrays import PixelArray
from ...host.bounded_cache import BoundedCache
from ..compile.counters import counters
from ..graph.formats import Format
from ..graph.frame import Box, Camera, Frame
from ..graph.inputs import CEILING
from ..graph.nodes import Table
from . import pass_stats
from .target_pool import RenderTarget, check_size

_tables: WeakKeyDictionary[Table, GPUTexture] = WeakKeyDictionary()
# For each movie or sequence: the key and the texture of its last frame (scene/moving_images.py).
image_frames = BoundedCache[int, tuple[Hashable, GPUTexture]](8)


def upload(pixels: PixelArray, precise: bool = True) -> GPUTexture:
    """A texture from `(height, width)`, or RGBA `(height, width, 4)` or `(depth, h, w, 4)`."""
    size = pixels.shape[::-1] if pixels.ndim == 2 else pixels.shape[-2::-1]
    check_size((size[0], size[1]))
    counters.uploaded += 1
    layout = ("R" if pixels.ndim == 2 else "RGBA") + ("32F" if precise else "16F")
    flat = np.require(pixels, np.float32, ["C", "A", "W"]).reshape(-1)
    return GPUTexture(size, format=cast(Any, layout), data=_as_buffer(flat))


def upload_frame(
    color: PixelArray,
    inputs: Mapping[Hashable, PixelArray] | None = None,
    *,
    precise: bool = True,
    **fields: Any,
) -> Frame:
    """A `Frame` with those `fields`. By default it is a whole frame, through a default camera."""
    height, width = color.shape[:2]
    defaults: Any = {"rect": (0, 0, width, height), "camera": Camera.default(width / height)}
    textures = {key: upload(values) for key, values in (inputs or {}).items()}
    facts = {"inputs": textures, "precise": precise, "is_clean": _is_clean(color)}
    return Frame(upload(color, precise), **(defaults | facts | fields))


def _is_clean(color: PixelArray) -> bool:
    """See `Frame.is_clean`. A NaN fails each comparison."""
    # As integers, negative floats come above all others. So one sweep settles most pictures.
    # NumPy is quickest along whole rows.
    limits = np.array((CEILING, CEILING, CEILING, 1), np.float32)
    bits = np.asarray(color, np.float32).view(np.uint32)
    if (bits.max(axis=0) <= limits.view(np.uint32)).all():
        return True
    lowest, highest = color.min(axis=0), color.max(axis=0)
    return bool((lowest >= (*[-CEILING] * 3, 0)).all() and (highest <= limits).all())


def table_texture(table: Table) -> GPUTexture:
    if table not in _tables:
        counters.allocated += 1
        _tables[table] = upload(table.texels)
    return _tables[table]


def free_tables() -> None:
    _tables.clear()
    image_frames.clear()


# Draw into, or read from, a render target or a framebuffer.
bound: Callable[[Any], AbstractContextManager[None]] = methodcaller("bind")


def download(target: RenderTarget) -> PixelArray:
    with bound(target):
        return read_color((0, 0, *target.size))


def read_texture(texture: GPUTexture, box: Box | None = None) -> PixelArray:
    """Read a texture, or a box of it, as RGBA. Channels that it lacks are those of opaque black."""
    format, size = Format.__members__.get(texture.format), (texture.width, texture.height)
    channels = format.value[0] if format else 4  # Vulkan gives no more than are stored
    with bound(GPUFrameBuffer(color_slots=cast(Any, texture))):
        stored = read_color(box or (0, 0, *size), channels=channels)
    if channels == 4:
        return stored
    pixels = np.zeros((*stored.shape[:2], 4), np.float32)
    pixels[..., :channels], pixels[..., 3] = stored, 1
    return pixels


def read_color(box: Box, spare: PixelArray | None = None, channels: int = 4) -> PixelArray:
    """Read pixels of the bound framebuffer, into `spare` if that has their shape."""
    shape = (box[3], box[2], channels)
    pixels = spare if spare is not None and spare.shape == shape else np.empty(shape, np.float32)
    framebuffer = gpu.state.active_framebuffer_get()
    framebuffer.read_color(*box, channels, 0, "FLOAT", data=_as_buffer(pixels.reshape(-1)))
    return pixels


class Grabber:
    """Copies color from a framebuffer of Blender's, which Python can do only through the CPU.

    Python can't write into a texture, so each copy is a new one. Only the CPU's memory is reused.
    """

    def __init__(self) -> None:
        self._pixels: PixelArray | None = None

    def grab(self, box: Box) -> GPUTexture:
        """Copy from the bound framebuffer, in 32 bits: converting to halves would take longer."""
        self._pixels = read_color(box, self._pixels)
        return _upload_grabbed("color", self._pixels)


def grab_depth(box: Box) -> GPUTexture:
    """Copy depth from the bound framebuffer, through the CPU."""
    values = np.empty((box[3], box[2]), np.float32)
    gpu.state.active_framebuffer_get().read_depth(*box, data=_as_buffer(values.reshape(-1)))
    return _upload_grabbed("depth", values)


def _upload_grabbed(name: str, pixels: PixelArray) -> GPUTexture:
    pass_stats.note_copy(
        f"{name} through the CPU", (pixels.shape[1], pixels.shape[0]), pixels.nbytes
    )
    return upload(pixels)


def clear(**values: Any) -> None:
    """Clear the `color` or the `depth` of the bound framebuffer."""
    gpu.state.active_framebuffer_get().clear(**values)


def wait_for_gpu() -> None:
    """Wait until all that was drawn into the bound framebuffer is there."""
    read_color((0, 0, 1, 1))


def _as_buffer(flat: PixelArray) -> Any:
    """A `gpu` buffer on the same memory. It is flat: Blender 4 reverses the strides of others."""
    return cast(Any, Buffer)("FLOAT", flat.size, flat)
