"""Handles an EXR's data window, which may be smaller or larger than its display window."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...host.arrays import PixelArray
from ...host.bundled import open_image_io
from . import exr_fallback
from .image_files import Part, check_pixel_count


class Window(NamedTuple):
    """A rectangle of pixels, measured from the top left as in the file."""

    left: int
    top: int
    right: int
    bottom: int


def display(spec: Any) -> Window:
    return Window(
        spec.full_x, spec.full_y, spec.full_x + spec.full_width, spec.full_y + spec.full_height
    )


def data(part: Part) -> Window:
    spec = part.spec
    return Window(spec.x, spec.y, spec.x + spec.width, spec.y + spec.height)


def union(*windows: Window) -> Window:
    lefts, tops, rights, bottoms = zip(*windows, strict=True)
    whole = Window(min(lefts), min(tops), max(rights), max(bottoms))
    check_pixel_count(whole.right - whole.left, whole.bottom - whole.top)
    return whole


def inside(window: Window, outer: Window) -> tuple[int, int, int, int]:
    """Returns a window as x and y from the bottom left of `outer`, width and height."""
    left, top, right, bottom = window
    return (left - outer.left, outer.bottom - bottom, right - left, bottom - top)


def placed(part: Part, window: Window) -> Part:
    """Pads a part to a larger window, with zeros and infinite depth."""
    if data(part) == window:
        return part
    pixels = np.empty((*inside(window, window)[:1:-1], part.spec.nchannels), dtype=np.float32)
    is_depth = (name == "Z" or name.endswith("Depth.Z") for name in part.spec.channelnames)
    pixels[...] = [np.inf if each else 0 for each in is_depth]
    pixels[_slices(data(part), window)] = part.pixels
    return Part(_with_window(part.spec, window), pixels)


def shrunk(part: Part, before: Part, window: Window) -> Part:
    """Crops a part back to `window`, unless an effect such as bloom has changed pixels outside."""
    if data(part) == window:
        return part
    own = _slices(window, data(part))
    is_changed = part.pixels[..., : before.spec.nchannels] != before.pixels
    is_changed[own] = False
    return part if is_changed.any() else Part(_with_window(part.spec, window), part.pixels[own])


def resized(part: Part, pixels: PixelArray) -> Part:
    """Returns the part with other pixels, which fill both its windows."""
    if isinstance(part.spec, exr_fallback.Spec):  # it holds no size
        return Part(part.spec, pixels)
    spec = _with_window(part.spec, Window(0, 0, pixels.shape[1], pixels.shape[0]))
    spec.full_x, spec.full_y, spec.full_width, spec.full_height = 0, 0, spec.width, spec.height
    return Part(spec, pixels)


def _slices(window: Window, outer: Window) -> tuple[slice, slice]:
    x, y, width, height = inside(window, outer)
    return slice(y, y + height), slice(x, x + width)


def _with_window(source: Any, window: Window) -> Any:
    spec = open_image_io().ImageSpec(source)
    spec.x, spec.y = window[:2]
    spec.width, spec.height = inside(window, window)[2:]
    spec.erase_attribute("openexr:chunkCount")
    return spec
