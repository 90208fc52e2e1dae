"""Checks, before a frame renders, that there is enough RAM and VRAM to run its effects."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import gpu

from ..files.images.image_files import check_pixel_count
from ..host import system_memory
from ..host.errors import PostFXError
from ..pipeline import Input, Size
from ..pipeline.execute.target_pool import TargetPool, check_size
from ..pipeline.graph.formats import Format
from ..pipeline.record.effect import Stack
from ..scene.view_transform import ViewSettings
from .processor import dry_run

# In bytes a pixel. Blender's result, our raw and finished frames and their copies on the way in
# and out are seven pictures at the peak; a pass is held three times.
_PICTURES, _PASS_COPIES = 7 * 16, 3
_PASSES: dict[Hashable, int] = {Input.DEPTH: 60}  # with Mist, layers and normals; any other is 16
_BUFFER = 16
_PLENTY = 1000  # bytes a pixel; more than any stack takes
_ORDINARY = 8192 * 4320  # pixels
_SHARING_MEMORY = ("SOFTWARE", "APPLE")


def check(stack: Stack, size: Size, views: int = 1) -> None:
    """Raise if a frame of this size is past the GPU's limits or would not fit in memory."""
    check_size(size)
    check_pixel_count(*size)
    pixels, free = size[0] * size[1] * views, system_memory.available()
    if pixels <= _ORDINARY and pixels * _PLENTY < free:
        return
    passes = sum(_PASSES.get(need, _BUFFER) for need in stack.needs(even_if_neutral=True))
    buffers = dry_run(stack, ViewSettings(), side=128)
    needed = _PICTURES + _PASS_COPIES * passes
    device: Any = gpu.platform.device_type_get()
    if device in _SHARING_MEMORY:
        needed += round((1 + buffers) * _BUFFER) + passes
        free += TargetPool.total_bytes  # the last render's buffers serve again
    if pixels * needed > free:
        raise PostFXError(
            f"Effects on {size[0]}×{size[1]} pixels need about {pixels * needed / 1e9:.1f} GB of "
            f"memory, and {free / 1e9:.1f} GB are free"
        )
    # No driver tells what it has left, so it is tried.
    if device not in _SHARING_MEMORY and TargetPool.total_bytes < pixels * _BUFFER:
        pool = TargetPool()
        try:
            for _ in range(views * (1 + int(buffers))):
                pool.acquire(size, Format.RGBA32F)
        finally:
            pool.free()


def is_easy(stack: Stack, size: Size, views: int = 1) -> bool:
    """Whether a frame is no larger than 8K, and passes `check`."""
    if size[0] * size[1] * views > _ORDINARY:
        return False
    try:
        check(stack, size, views)
    except PostFXError:
        return False
    return True
