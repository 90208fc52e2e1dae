"""NumPy references for the blurs that work on a smaller picture."""

import numpy as np

from .pictures import bilinear, pixel_centers


def shrunk(pixels, factor):
    """Means under a tent that reaches `factor` pixels each way, clamped at the border."""
    for axis in (0, 1):
        length = pixels.shape[axis]
        places = np.arange(-2 * factor, length + 2 * factor)
        middles = (np.arange(-(-length // factor)) + 0.5) * factor
        weights = (factor - np.abs(places + 0.5 - middles[:, None])).clip(0) / factor**2
        padded = np.take(pixels, places.clip(0, length - 1), axis)
        pixels = np.moveaxis(np.tensordot(weights, padded, (1, axis)), 0, axis)
    return pixels


def enlarged(small, factor, like):
    x, y = pixel_centers(like.shape[1], like.shape[0])
    return bilinear(small, x / factor, y / factor)


def tapped(pixels, weights, dx, dy):
    """A centred kernel whose taps are (dx, dy) apart."""
    x, y = pixel_centers(pixels.shape[1], pixels.shape[0])
    return sum(
        weight * bilinear(pixels, x + i * dx, y + i * dy)
        for i, weight in enumerate(weights, start=-(len(weights) // 2))
    )


def iterated(pixels, iterations, spread, downsample):
    weights = (0.0545, 0.2442, 0.4026, 0.2442, 0.0545)
    small = shrunk(pixels, downsample)
    for i in range(iterations):
        small = tapped(tapped(small, weights, 0, 1 + i * spread), weights, 1 + i * spread, 0)
    return enlarged(small, downsample, pixels)
