"""Reads and writes LUTs as images. Red grows to the right in each of the layouts:

grid     square slices in reading order, one for each level of blue; a strip is one row or column
grid_up  the same with green growing upward in each slice, as Unity has it
hald     all entries in reading order, in a square
atlas    strips below one another, each a LUT of its own, as ReShade has them
"""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...host import temp_files
from ...host.bundled import open_image_io
from ...host.errors import PostFXError
from ..images.image_files import opened_content
from .lut import MAX_3D_SIZE, Entries, Lut, LutStage

SUFFIXES = (".png", ".tga", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg", ".webp", ".exr", ".psd")
MAX_PIXELS = 4096**2  # a Hald image of level 16

_LARGEST_KEPT = 144  # Hald level 12, the usual size of film simulations
_PURPOSE = "A LUT in a picture"


def parse(content: bytes, layout: str = "auto", row: int = 1, suffix: str = ".png") -> Lut:
    """Reads a cube in that layout, or in the likeliest. `row` counts an atlas's strips downward."""
    pixels = decode(content, suffix, _check_shape)
    height, width = pixels.shape[:2]
    fitting = _layouts(width, height)
    if layout == "auto":
        layout = min(fitting, key=lambda name: _layout_cost(pixels, name))
        cube = _cube(pixels, layout, row)
        if layout != "hald" and _green_runs_upward(cube):
            cube = cube[:, ::-1]
    elif layout.removesuffix("_up") in fitting or (layout == "atlas" and width == height**2):
        cube = _cube(pixels, layout, row)
    else:
        raise PostFXError(f'{width}×{height} does not fit the layout "{layout}"')
    return (LutStage(cube if len(cube) <= _LARGEST_KEPT else _downsampled(cube)),)


def encode(cube: Entries, layout: str = "strip_down") -> bytes:
    """Writes a cube as an 8-bit PNG: "strip_down", "strip_up", a square "grid", or "hald"."""
    size = len(cube)
    if layout.startswith("strip"):
        return _png(_tiled(cube[:, ::-1] if layout == "strip_up" else cube, size))
    level = math.isqrt(size)
    if level**2 != size:
        raise PostFXError(f"A square LUT needs a size such as 16, 25, 36 or 64, not {size}")
    return _png(_tiled(cube, level) if layout == "grid" else cube.reshape(level**3, level**3, 3))


def add_to_atlas(atlas: bytes, cube: Entries) -> bytes:
    """Returns the atlas with `cube` as one more strip at the bottom, at the same bit depth."""
    pixels, size = decode(atlas), len(cube)
    height, width = pixels.shape[:2]
    if width != size**2 or height % size:
        raise PostFXError(f"The atlas there, {width}×{height}, has no strips of the size {size}")
    return _png(np.vstack([pixels, _tiled(cube, size)]), "uint8" if is_8_bit(pixels) else "uint16")


def is_8_bit(values: Entries) -> bool:
    return np.allclose(255 * values, np.rint(255 * values.clip(0, 1)), rtol=0, atol=1e-3)


def decode(
    content: bytes, suffix: str = ".png", check: Callable[[int, int], None] | None = None
) -> Entries:
    """Returns RGB as it is stored, top row first. `check` sees the width and height beforehand."""
    with opened_content(content, suffix, _PURPOSE) as file:
        if file is None:
            raise PostFXError("the picture is damaged")
        spec = file.spec()
        if spec.width * spec.height * spec.depth > MAX_PIXELS:
            raise PostFXError(f"{spec.width}×{spec.height} is past the limit of 4096×4096")
        if check:
            check(spec.width, spec.height)
        pixels = file.read_image(0, 0, 0, min(spec.nchannels, 3), "float")
    if pixels is None or pixels.ndim != 3 or not np.isfinite(pixels).all():
        raise PostFXError("the picture is damaged")
    return pixels if pixels.shape[2] == 3 else pixels[..., [0, 0, 0]]


def is_picture(name: str) -> bool:
    return Path(name).suffix.lower() in SUFFIXES


def _layouts(width: int, height: int) -> list[str]:
    """Returns the layouts that fit this size, the most usual first."""
    size, strip = round(math.cbrt(width * height)), math.isqrt(width)
    is_grid = size > 1 and size**3 == width * height and width % size == height % size == 0
    fits = {
        "grid": is_grid,
        "hald": is_grid and width == height,
        "atlas": strip > 1 and strip**2 == width and height % strip == 0 and height > strip,
    }
    return [layout for layout, is_fit in fits.items() if is_fit]


def _check_shape(width: int, height: int) -> None:
    if not _layouts(width, height):
        raise PostFXError(
            f"{width}×{height} is no LUT's shape: a strip such as 1024×32, an atlas of strips, "
            "or a grid or Hald image such as 512×512"
        )


def _cube(pixels: Entries, layout: str, row: int) -> Entries:
    if layout == "atlas":
        size = math.isqrt(pixels.shape[1])
        if row * size > len(pixels):
            raise PostFXError(f"the atlas has {len(pixels) // size} rows, so no row {row}")
        pixels = pixels[(row - 1) * size : row * size]
    size = round(math.cbrt(pixels.size / 3))
    if layout != "hald":
        pixels = pixels.reshape(len(pixels) // size, size, -1, size, 3).swapaxes(1, 2)
    cube = pixels.reshape(size, size, size, 3)
    return cube[:, ::-1] if layout == "grid_up" else cube


def _tiled(cube: Entries, columns: int) -> Entries:
    size = len(cube)
    return cube.reshape(-1, columns, size, size, 3).swapaxes(1, 2).reshape(-1, columns * size, 3)


def _layout_cost(pixels: Entries, layout: str) -> float:
    """Rates how unlikely a layout is. Atlas has a floor, as a part of a grid can be smoother."""
    return max(_roughness(_cube(pixels, layout, 1)), 1.5 if layout == "atlas" else 0.0)


def _roughness(cube: Entries) -> float:
    """Measures a cube's total variation along its axes: 1 for the identity.

    In a wrong layout, the values run back and forth.
    """
    step = max(len(cube) // 16, 1)
    lines = (np.moveaxis(cube, axis, 0)[:, ::step, ::step] for axis in range(3))
    return round(sum(float(np.abs(np.diff(x, axis=0)).sum(axis=0).mean()) for x in lines), 4)


def _green_runs_upward(cube: Entries) -> bool:
    """Whether green is flipped: the result should rise or fall with it as with red and blue."""
    blue, green, red = (
        float((cube.take(-1, axis) - cube.take(0, axis)).mean()) for axis in range(3)
    )
    return green * (1 if red + blue > -0.1 * abs(green) else -1) < 0


def _downsampled(cube: Entries) -> Entries:
    places = np.linspace(0, len(cube) - 1, MAX_3D_SIZE, dtype=np.float32)
    below = np.minimum(places.astype(int), len(cube) - 2)
    share = (places - below).astype(np.float32)[:, None, None, None]
    for _ in range(3):
        cube = np.moveaxis(cube[below] * (1 - share) + cube[below + 1] * share, 0, 2)
    return cube


def _png(rows: Entries, kind: str = "uint8") -> bytes:
    pixels = np.ascontiguousarray(np.rint(np.clip(rows, 0, 1) * np.iinfo(kind).max), dtype=kind)
    library = open_image_io(_PURPOSE)
    picture = library.ImageBuf(library.ImageSpec(pixels.shape[1], len(pixels), 3, kind))
    picture.set_pixels(picture.roi, pixels)
    with temp_files.folder() as folder:
        path = folder / "lut.png"
        if not picture.write(str(path)):
            raise PostFXError(f"Can't encode the LUT: {picture.geterror()}")
        return path.read_bytes()
