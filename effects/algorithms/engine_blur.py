"""Gives lines and shade the blur of the engine's own depth of field and motion blur."""

from __future__ import annotations

from ...pipeline import Image, Passes

_STRIDES = (1, 2, 4, 8, 16)


def as_blurred_as_the_picture(fx: Passes, image: Image) -> Image:
    """Blur an image of one channel that was worked out from depth. A sharp frame adds no pass."""
    if radii := fx.engine_blur:
        for stride in _STRIDES:
            given = {"source": fx.half(image), "radii": radii, "stride": stride}
            image = fx.draw("lib/engine_blur:engine_blur_step", **given)
    return image
