"""A stack on one picture, through a camera of the test's choice."""

import math
from dataclasses import replace

import numpy as np

from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download
from bl_ext.user_default.postfx.pipeline.graph.panorama import Layout, Panorama
from bl_ext.user_default.postfx.stack import presets

from . import traced
from .pictures import pixel_centers, preset

ALL_AROUND = Panorama(Layout.SPHERE, (-math.pi, -math.pi / 2, math.tau, math.pi))


def graded(shot, *entries, reference_height=270, **facts):
    """`facts` are the frame's."""
    stack, pipeline = presets.parse(preset(*entries, reference_height=reference_height)), Pipeline()
    result = download(pipeline.run(stack, replace(shot.frame(), **facts)).buffer)
    pipeline.free()
    return result


def still_life(width, height, pixel_aspect=1.0):
    """Soft lamps and ripples, and a ball before a wall: the same at any shape of pixel."""
    x, y = pixel_centers(width, height)
    x, y = x * pixel_aspect / height, y / height
    color = np.dstack([0.3 + 0.2 * np.sin(k * x) * np.cos(k * y) for k in (23, 31, 40, 0)])
    for across, up, light in ((0.3, 0.7, (30, 20, 9)), (1.0, 0.35, (5, 12, 25))):
        color[..., :3] += np.exp(-((x - across) ** 2 + (y - up) ** 2) / 0.04**2)[..., None] * light
    color[..., 3] = 1
    rise = 0.25**2 - (x - 0.6) ** 2 - (y - 0.45) ** 2
    depth = np.where(rise > 0, 11.5 - 4 * np.sqrt(np.abs(rise)), np.where(y > 0.85, np.inf, 12))
    velocity = np.dstack([0 * x + 12 / pixel_aspect, 0 * x + 8]) * height / 96
    camera = replace(traced.camera((width * pixel_aspect, height)), pixel_aspect=pixel_aspect)
    return traced.Shot(color.astype(np.float32), depth, camera, velocity=velocity)
