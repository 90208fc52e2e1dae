"""Stores depth layers among a frame's inputs."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from ...host.arrays import PixelArray
from ...pipeline import Input
from ...pipeline.graph.frame import BACKGROUND_DEPTH


def attach(
    inputs: dict[Hashable, PixelArray],
    depth: PixelArray,
    layers: PixelArray,
    within: PixelArray | None = None,
) -> None:
    """Store a sharp `depth`, and `layers` of front depth, back depth, front share and blur radius.

    With `within`, a mask of booleans, the other pixels keep what they have.
    """
    front, back, share, blur = np.moveaxis(layers, -1, 0)
    is_front_sky, is_back_sky = (x > 0.1 * BACKGROUND_DEPTH for x in (front, back))
    sky = np.where(is_front_sky, 1, is_back_sky * (1 - share))
    parts = (front, np.where(is_back_sky, front, back), np.where(is_front_sky, 0, share), sky)
    made = {Input.DEPTH: depth, Input.LAYERS: np.stack(parts, axis=-1), Input.BLUR: blur}
    if within is not None:
        before = {Input.LAYERS: unmixed(inputs[Input.DEPTH]), Input.BLUR: np.zeros_like(depth)}
        for key, values in made.items():
            made[key] = (before | inputs)[key].copy()
            made[key][within] = values[within]
    inputs |= {key: values.astype(np.float32) for key, values in made.items()}


def unmixed(depth: PixelArray) -> PixelArray:
    """The `Input.LAYERS` of a picture in which each pixel shows one surface."""
    is_sky = depth > 0.1 * BACKGROUND_DEPTH
    return np.stack((depth, depth, ~is_sky, is_sky), axis=-1, dtype=np.float32)
