"""Converts between the working space and Blender's other color spaces, by asking Blender."""

from __future__ import annotations

from functools import cache

import numpy as np

from ..color import pixel_math
from ..files.images import image_files
from ..host import temp_files
from ..host.arrays import PixelArray
from ..host.compat import working_space
from ..host.errors import PostFXError
from ..host.temp_data import scratch_image
from ..scene.displays import SIGNALS, display_named, working_gamut


def to_linear_space(name: str) -> PixelArray:
    """The matrix from the working space to the linear space of that name."""
    return _to_linear_space(name, working_space())


def is_like_working_space(display: str) -> bool:
    """Whether a display's light needs no `from_display`."""
    return display in SIGNALS and display_named(display).gamut == working_gamut()


def from_display(pixels: PixelArray, display: str) -> PixelArray:
    """Convert a display's light to working-space values that the Standard view shows the same."""
    if display in SIGNALS:
        return pixel_math.transformed(pixels, display_named(display).gamut.into(working_gamut()))
    return pixel_math.mapped(
        pixels, lambda x: loaded_as(pixel_math.with_alpha(pixel_math.encoded(x), 1), display)
    )


@cache
def _to_linear_space(name: str, working: str) -> PixelArray:
    axes = pixel_math.with_alpha(np.eye(3, 4, dtype=np.float32)[None], 1)
    return np.linalg.inv(loaded_as(axes, name)[0, :, :3].T).astype(np.float32)


def loaded_as(pixels: PixelArray, space: str) -> PixelArray:
    """Convert pixels from `space` to the working space, by having Blender load them from a file."""
    light = np.empty(pixels.shape, dtype=np.float32)
    with temp_files.folder() as folder:
        image_files.write_exr(folder / "in.exr", [image_files.exr_part("RGBA", pixels, {})])
        with scratch_image(space, folder / "in.exr") as image:
            try:
                image.colorspace_settings.name = space
            except TypeError as error:
                raise PostFXError(f'Blender has no color space "{space}"') from error
            image.pixels.foreach_get(light.reshape(-1))
    return light
