"""Slow, exact NumPy versions, in 64-bit floats. Each takes and returns RGB."""

import numpy as np

from support.pictures import (
    LUMA,
    bilinear,
    convolve,
    exact_gaussian,
    impulse,
    pixel_centers,
    run,
    to_linear,
    to_srgb,
)


def box(pixels: np.ndarray, radius: int) -> np.ndarray:
    kernel = np.full(2 * radius + 1, 1 / (2 * radius + 1))
    return convolve(convolve(pixels, kernel, 0), kernel, 1)


def spread(pixels: np.ndarray, kernel: np.ndarray, border: str = "edge") -> np.ndarray:
    reach = len(kernel) // 2
    padded = np.pad(pixels, ((reach, reach), (reach, reach), (0, 0)), border)
    spectrum = np.fft.rfft2(kernel, padded.shape[:2])[..., None]
    full = np.fft.irfft2(np.fft.rfft2(padded, axes=(0, 1)) * spectrum, padded.shape[:2], (0, 1))
    return full[2 * reach :, 2 * reach :]


def disc(pixels: np.ndarray, radius: float) -> np.ndarray:
    offsets = np.arange(-int(radius) - 1, int(radius) + 2)
    kernel = np.clip(radius + 0.5 - np.hypot(*np.meshgrid(offsets, offsets)), 0, 1)
    return spread(pixels, kernel / kernel.sum())


def bloom(pixels: np.ndarray) -> np.ndarray:
    """Bloom's own falloff, but perfectly round and the same at every pixel, as no pyramid is."""
    reach = 600
    source = impulse(2 * reach + 1, 2 * reach + 1, 1.0)
    response = (run(source, "bloom", threshold=0, intensity=1) - source)[..., 0]
    rings = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]).round().astype(int)
    profile = np.bincount(rings.ravel(), response.ravel()) / np.bincount(rings.ravel())
    level = pixels.max(axis=2, keepdims=True)
    above = np.maximum(level - 0.8, np.clip(level - 0.4, 0, 0.8) ** 2 / 1.6)
    return pixels + 0.3 * spread(pixels * above / level, profile[rings], "symmetric")


def sobel(pixels: np.ndarray) -> np.ndarray:
    gamma = to_srgb(pixels)
    luma = (gamma @ LUMA).clip(0, 1)
    slopes = (convolve(convolve(luma, [1, 2, 1], a), [-1, 0, 1], 1 - a) for a in (0, 1))
    return to_linear(gamma * (1 - sum(map(np.abs, slopes)).clip(0, 1))[..., None])


def kuwahara(pixels: np.ndarray, size: float = 6, uniformity: float = 6) -> np.ndarray:
    """The same ellipses and weights, from a full-size tensor and 48 samples to a sector."""
    gamma = to_srgb(pixels)
    dx, dy = (
        convolve(convolve(gamma, [1, 2, 1], 1 - a), [-0.5, 0, 0.5], a).clip(-4, 4) for a in (1, 0)
    )
    products = np.stack([(a * b).sum(2) for a, b in ((dx, dx), (dy, dy), (dx, dy))], axis=-1)
    xx, yy, xy = np.moveaxis(exact_gaussian(256 * products, uniformity), -1, 0)
    stretch = 1 + np.minimum(np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-4), 1)
    across = np.exp(0.5j * np.arctan2(2 * xy, xx - yy))
    x, y = pixel_centers(*pixels.shape[1::-1])
    total = weighted = 0
    for sector in range(8):
        mean = square = weights = 0
        for turn in np.linspace(-1, 1, 8) * np.pi / 8:
            spoke = np.exp(1j * (turn + (sector + 1) * np.pi / 4))
            reach = size * across * (1j * stretch * spoke.real + spoke.imag / stretch)
            for along in (np.arange(6) + 0.5) / 6:
                weight = along * np.exp(-2.5 * along**2)
                color = bilinear(gamma, x + along * reach.real, y + along * reach.imag) - gamma
                mean, square = mean + weight * color, square + weight * (color**2).sum(2)
                weights += weight
        mean, square = 0.92 * mean / weights, 0.92 * square / weights
        calm = (1e-4 / np.maximum(square - (mean**2).sum(2), 1e-4)) ** (8 * 0.7**2) + 1e-35
        weighted, total = weighted + calm[..., None] * mean, total + calm[..., None]
    return to_linear(gamma + weighted / total)
