"""Gives lines and shade the blur of the engine's own depth of field and motion blur."""

from __future__ import annotations

from ...pipeline import Image, Passes

_STRIDES = (1, 2, 4, 8, 16)


def as_blurred_as_the_picture(fx: Passes, image: Image, channel: int = 0) -> Image:
    """Blur one channel of `image`, which was worked out from depth. A sharp frame adds no pass."""
    if radii := fx.engine_blur:
        given = {"radii": radii, "channels": tuple(float(i == channel) for i in range(4))}
        for stride in _STRIDES:
            image = fx.draw(
                "lib/engine_blur:engine_blur_step", source=image, stride=stride, **given
            )
    return image
