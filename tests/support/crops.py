"""An effect on a part of the camera frame, as in a border render."""

from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download, upload
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera, Frame
from bl_ext.user_default.postfx.stack import presets

from .pictures import effect, preset, run


def run_on_crop(pixels, kind, /, **params):
    """The result for a part alone, and the same part of the whole frame's result."""
    height, width = pixels.shape[:2]
    left, bottom = 13, 7
    part = (slice(bottom, -3), slice(left, -5))
    frame = Frame(upload(pixels[part]), (-left, -bottom, width, height), Camera.default(1.0))
    pipeline = Pipeline()
    result = download(pipeline.run(presets.parse(preset(effect(kind, **params))), frame).buffer)
    pipeline.free()
    return result, run(pixels, kind, **params)[part]
