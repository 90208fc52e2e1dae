"""Stacks and frames for tests that drive a `Pipeline` themselves."""

import numpy as np

from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.pipeline.execute.transfer import upload
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera, Frame
from bl_ext.user_default.postfx.stack import presets

from .pictures import noise, preset


def frame_of(width, height, number=1, precise=False):
    depth = np.linspace(1, 30, width * height, dtype=np.float32).reshape(height, width)
    return Frame(
        upload(noise(width, height, peak=3), precise),
        (0, 0, width, height),
        Camera.default(width / height),
        number=number,
        inputs={Input.DEPTH: upload(depth)},
        precise=precise,
    )


def stack_of(*entries, reference_height=1080):
    return presets.parse(preset(*entries, reference_height=reference_height))
