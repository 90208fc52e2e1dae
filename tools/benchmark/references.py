"""Slow, exact NumPy versions of effects, in 64-bit floats. Each takes and returns RGB."""

import numpy as np

from support.pictures import (
    LUMA,
    convolve,
    impulse,
    run,
    to_linear,
    to_srgb,
)

_BRIGHT = 4096.0  # an impulse; the glow of a faint one would be too small for half floats


def box(pixels: np.ndarray, radius: int) -> np.ndarray:
    kernel = np.full(2 * radius + 1, 1 / (2 * radius + 1))
    return convolve(convolve(pixels, kernel, 0), kernel, 1)


def spread(pixels: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Convolve by FFT, mirrored at the border as bloom and depth of field are."""
    reach = len(kernel) // 2
    padded = np.pad(pixels, ((reach, reach), (reach, reach), (0, 0)), "symmetric")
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
    source = impulse(2 * reach + 1, 2 * reach + 1, _BRIGHT)
    response = (run(source, "bloom", threshold=0, intensity=1) - source)[..., 0] / _BRIGHT
    rings = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]).round().astype(int)
    profile = np.bincount(rings.ravel(), response.ravel()) / np.bincount(rings.ravel())
    level = pixels.max(axis=2, keepdims=True)
    above = np.maximum(level - 0.8, np.clip(level - 0.4, 0, 0.8) ** 2 / 1.6)
    return pixels + 0.3 * spread(pixels * above / level, profile[rings])


def glare(pixels: np.ndarray) -> np.ndarray:
    """Glare's own star, but the same at every pixel. What would leave the picture stays put."""
    reach = 500
    source = impulse(2 * reach + 1, 2 * reach + 1, _BRIGHT)
    star = run(source, "glare", threshold=0, intensity=1)[..., :3] / _BRIGHT
    size = (pixels.shape[0] + 2 * reach, pixels.shape[1] + 2 * reach)

    def convolved(light: np.ndarray) -> np.ndarray:
        spectrum = np.fft.rfft2(light, size, (0, 1)) * np.fft.rfft2(star, size, (0, 1))
        return np.fft.irfft2(spectrum, size, (0, 1))[reach:-reach, reach:-reach]

    level = pixels.max(axis=2, keepdims=True)
    light = pixels * np.maximum(level - 4, np.clip(level - 2, 0, 4) ** 2 / 8) / level
    return pixels + 0.1 * (convolved(light) - light * convolved(np.ones_like(light)))


def sobel(pixels: np.ndarray) -> np.ndarray:
    gamma = to_srgb(pixels)
    luma = (gamma @ LUMA).clip(0, 1)
    slopes = (convolve(convolve(luma, [1, 2, 1], a), [-1, 0, 1], 1 - a) for a in (0, 1))
    return to_linear(gamma * (1 - sum(map(np.abs, slopes)).clip(0, 1))[..., None])
