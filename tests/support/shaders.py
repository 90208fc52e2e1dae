"""Short ways to run a user's shader."""

import json

import bpy

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.frame import Camera, Frame
from bl_ext.user_default.postfx.pipeline.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.transfer import download, upload
from bl_ext.user_default.postfx.stack.snapshot import snapshot

from .pictures import flat

PICTURE = {"NAME": "inputImage", "TYPE": "image"}


def isf(body, *inputs, **header):
    """The source of an image filter. Its code starts on line 2."""
    return f"/*{json.dumps({'ISFVSN': '2', 'INPUTS': [PICTURE, *inputs]} | header)}*/\n{body}"


def add_text_shader(scene, source, kind="glsl"):
    """As the artist does it. Returns the item."""
    text = bpy.data.texts.new("Mine")
    text.from_string(source)
    item = api.add_effect(scene, kind)
    item.params.text = text
    return item


def run_stack(stack, pixels, rect=None):
    height, width = pixels.shape[:2]
    pipeline = Pipeline()
    frame = Frame(upload(pixels), rect or (0, 0, width, height), Camera.default(width / height))
    result = download(pipeline.run(stack, frame).buffer)
    pipeline.free()
    return result


def shown(scene, is_final=False):
    """The colour that the scene's effects make of white."""
    return tuple(run_stack(snapshot(scene, is_final), flat(2, 2, (1, 1, 1, 1)))[0, 0, :3])


def save_image(path, pixels, dtype="uint8"):
    """`pixels` has its bottom row first and straight alpha."""
    import OpenImageIO as oiio

    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, dtype)
    spec.attribute("oiio:UnassociatedAlpha", 1)
    file = oiio.ImageOutput.create(str(path))
    file.open(str(path), spec)
    file.write_image(pixels[::-1].copy())
    file.close()
