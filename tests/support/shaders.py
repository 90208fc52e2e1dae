"""Short ways to run a user's shader."""

import json

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline, plain_state
from bl_ext.user_default.postfx.pipeline.execute.transfer import download, read_color, upload
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera, Frame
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


def as_the_driver_reads_it(source, width=1):
    """A row of pixels from `vec4 effect(vec2 pixel)`, with nothing of PostFX's in between."""
    info = gpu.types.GPUShaderCreateInfo()
    info.vertex_in(0, "VEC2", "position")
    info.fragment_out(0, "VEC4", "drawn")
    info.vertex_source("void main() { gl_Position = vec4(position, 0.0, 1.0); }")
    info.fragment_source(source + "\nvoid main() { drawn = effect(gl_FragCoord.xy); }\n")
    shader = gpu.shader.create_from_info(info)
    buffer = gpu.types.GPUOffScreen(width, 1, format="RGBA32F")
    with buffer.bind(), plain_state():  # an earlier render may have left a depth test on
        batch_for_shader(shader, "TRIS", {"position": [(-1, -1), (3, -1), (-1, 3)]}).draw(shader)
        row = read_color((0, 0, width, 1))[0]
    buffer.free()
    return row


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
