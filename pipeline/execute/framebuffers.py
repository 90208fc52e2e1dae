"""Framebuffers, through which passes draw into textures.

GPU contexts share textures but not framebuffers, and Python can't ask which context is active. So a
framebuffer lasts for one use, except in a viewport's POST_VIEW handler, which has the same context
at each redraw. Even there only the main window keeps them: those of a closed window can't be freed,
and on Mesa they hold on to the memory of their textures.
"""

from __future__ import annotations

from typing import Any, cast

from gpu.types import GPUFrameBuffer, GPUTexture

from ...host.workarounds import gpu_windows

_kept: dict[tuple[int, tuple[GPUTexture, ...]], GPUFrameBuffer] = {}  # by window and textures
_window = 0  # the address of the window whose POST_VIEW handler is running, or 0


class keeping:
    """A context for a POST_VIEW handler, in which the main window makes each framebuffer once."""

    def __enter__(self) -> None:
        global _window
        drawing = gpu_windows.drawing()
        _window = drawing if gpu_windows.is_main(drawing) else 0

    def __exit__(self, *_: object) -> None:
        global _window
        _window = 0


def of(colors: tuple[GPUTexture, ...], depth: GPUTexture | None = None) -> Any:
    """A `GPUFrameBuffer` with these color targets, and a depth buffer only if one is given."""
    key = (_window, (*colors, depth) if depth else colors)
    framebuffer = _kept.get(key)
    if framebuffer is None:
        framebuffer = GPUFrameBuffer(color_slots=cast(Any, colors), depth_slot=depth)
        if _window:
            _kept[key] = framebuffer
    return framebuffer


def forget(textures: set[GPUTexture]) -> None:
    """Free the framebuffers that have any of these textures."""
    for window, own in [key for key in _kept if not textures.isdisjoint(key[1])]:
        gpu_windows.drop(_kept.pop((window, own)), window)
