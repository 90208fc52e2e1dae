"""The anisotropic Kuwahara filter in NumPy, for the tests and the benchmark."""

import numpy as np

from .pictures import bilinear, convolve, exact_gaussian, pixel_centers, to_linear, to_srgb


def dense_kuwahara(pixels, size=6, uniformity=6, sharpness=0.7, eccentricity=1):
    """RGB in and out. The effect's ellipses, from a full-size tensor and 48 samples to a sector."""
    gamma = to_srgb(pixels)
    dx, dy = (
        convolve(convolve(gamma, [1, 2, 1], 1 - a), [-0.5, 0, 0.5], a).clip(-4, 4) for a in (1, 0)
    )
    products = np.stack([(a * b).sum(2) for a, b in ((dx, dx), (dy, dy), (dx, dy))], axis=-1)
    xx, yy, xy = np.moveaxis(exact_gaussian(256 * products, uniformity), -1, 0)
    stretch = 1 + eccentricity * np.minimum(np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-4), 1)
    across = np.exp(0.5j * np.arctan2(2 * xy, xx - yy))
    x, y = pixel_centers(*pixels.shape[1::-1])
    total = weighted = 0
    for sector in range(8):
        mean = square = weights = 0
        for turn in (np.arange(8) - 3.5) * np.pi / 32:
            spoke = np.exp(1j * (turn + (sector + 1) * np.pi / 4))
            reach = size * across * (1j * stretch * spoke.real + spoke.imag / stretch)
            for along in (np.arange(6) + 0.5) / 6:
                weight = along * np.exp(-2.5 * along**2)
                color = bilinear(gamma, x + along * reach.real, y + along * reach.imag) - gamma
                mean, square = mean + weight * color, square + weight * (color**2).sum(2)
                weights += weight
        mean, square = 0.92 * mean / weights, 0.92 * square / weights
        calm = (1e-4 / np.maximum(square - (mean**2).sum(2), 1e-4)) ** (8 * sharpness**2) + 1e-35
        weighted, total = weighted + calm[..., None] * mean, total + calm[..., None]
    return to_linear(gamma + weighted / total)
