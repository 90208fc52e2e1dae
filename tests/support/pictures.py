"""Test pictures, and the shortest way to run an effect on one."""

import numpy as np

from bl_ext.user_default.postfx import api

LUMA = np.array([0.2126, 0.7152, 0.0722])


def preset(*effects, reference_height=0):
    return {"format": 1, "reference_height": reference_height, "effects": list(effects)}


def effect(kind, /, **params):
    return {"type": kind, "params": params}


def run(pixels, kind, /, *, depth=None, reference_height=0, **params):
    """One effect, with sizes in real pixels unless `reference_height` is given."""
    stack = preset(effect(kind, **params), reference_height=reference_height)
    return api.apply(pixels, stack, depth=depth)


def flat(width, height, color=(0.0, 0.0, 0.0, 1.0)):
    return np.full((height, width, 4), color, dtype=np.float32)


def noise(width, height, seed=0, peak=1.0):
    pixels = np.random.default_rng(seed).random((height, width, 4), dtype=np.float32) * peak
    pixels[..., 3] = 1
    return pixels


def opaque(pixels):
    """The same light on black film."""
    return np.dstack([pixels[..., :3], np.ones_like(pixels[..., 3])])


def glowing_card(width, height):
    """A card with a soft edge, in a glow that has no alpha. The border is empty."""
    x, y = pixel_centers(width, height)
    away = np.maximum(np.abs(x / width - 0.5), np.abs(y / height - 0.5))
    alpha = np.clip((0.17 - away) * height / 1.5, 0, 1)
    glow = 0.5 * np.clip((0.45 - away) / 0.28, 0, 1) ** 2
    light = alpha[..., None] * (0.2, 0.3, 0.4) + glow[..., None] * (1, 0.7, 0.4)
    return np.dstack([light, alpha]).astype(np.float32)


def impulse(width, height, value=100.0, at=None):
    pixels = flat(width, height)
    x, y = at or (width // 2, height // 2)
    pixels[y, x, :3] = value
    return pixels


def centroid(weights):
    rows, columns = np.indices(weights.shape)
    return np.array([(weights * columns).sum(), (weights * rows).sum()]) / weights.sum()


def to_srgb(linear):
    linear = np.asarray(linear, dtype=np.float64)
    curve = 1.055 * np.maximum(linear, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(linear > 0.0031308, curve, linear * 12.92)[()]


def to_linear(srgb):
    srgb = np.asarray(srgb, dtype=np.float64)
    curve = ((np.maximum(srgb, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(srgb > 0.04045, curve, srgb / 12.92)[()]


def convolve(pixels, kernel, axis):
    """A centred kernel along one axis (0 is y), clamped at the border."""
    reach, length = len(kernel) // 2, pixels.shape[axis]
    places = np.arange(length)
    return sum(
        weight * np.take(pixels, np.clip(places + i - reach, 0, length - 1), axis).astype(float)
        for i, weight in enumerate(kernel)
    )


def exact_gaussian(pixels, sigma):
    offsets = np.arange(-int(5 * sigma) - 1, int(5 * sigma) + 2)
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2)
    kernel /= kernel.sum()
    return convolve(convolve(pixels, kernel, 0), kernel, 1)


def bilinear(pixels, x, y):
    """Samples at pixel coordinates, where a pixel's centre is at .5, clamped at the border."""
    height, width = pixels.shape[:2]
    x, y = np.clip(np.asarray(x) - 0.5, 0, width - 1), np.clip(np.asarray(y) - 0.5, 0, height - 1)
    x0, y0 = np.floor(x).astype(int), np.floor(y).astype(int)
    x1, y1 = np.minimum(x0 + 1, width - 1), np.minimum(y0 + 1, height - 1)
    fx, fy = (x - x0)[..., None], (y - y0)[..., None]
    low = pixels[y0, x0] * (1 - fx) + pixels[y0, x1] * fx
    high = pixels[y1, x0] * (1 - fx) + pixels[y1, x1] * fx
    return low * (1 - fy) + high * fy


def pixel_centers(width, height):
    """x and y of each pixel's centre."""
    return np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
