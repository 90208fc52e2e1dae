"""Makes and merges depth layers as arrays. lib/depth_layers.glsl says what they hold."""

from __future__ import annotations

import numpy as np

from ...host.arrays import PixelArray
from ...pipeline.graph.frame import BACKGROUND_DEPTH


def unmixed(depth: PixelArray) -> PixelArray:
    """The `Input.LAYERS` of a picture in which each pixel shows one surface."""
    is_sky = depth > 0.1 * BACKGROUND_DEPTH
    return np.stack((depth, depth, ~is_sky, is_sky), axis=-1, dtype=np.float32)


def merged(first: PixelArray, second: PixelArray) -> PixelArray:
    """The `Input.LAYERS` of two view layers: the further one shows through the nearer one's sky."""
    depths = [_main_depth(first), _main_depth(second)]
    is_first = (depths[0] <= depths[1])[..., None]
    near, far = np.where(is_first, first, second), np.where(is_first, second, first)
    sky = near[..., 3]
    both = np.stack((np.minimum(*depths), np.maximum(*depths), 1 - sky, sky * far[..., 3]), axis=-1)
    return np.where(((sky > 0) & (far[..., 3] < 1))[..., None], both, near)


def _main_depth(layers: PixelArray) -> PixelArray:
    """The depth of the surface with the larger share; the background's where there is none."""
    front, back, share, sky = np.moveaxis(layers, -1, 0)
    return np.where(
        sky < 1, np.where(2 * share >= 1 - sky, front, back), np.float32(BACKGROUND_DEPTH)
    )
