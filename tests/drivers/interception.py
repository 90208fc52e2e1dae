"""Sees every shader that PostFX creates, at the boundary to Blender's `gpu` module.

So the checks need no hook in the product, and miss no shader that a new part of it makes.
"""

import sys
from contextlib import contextmanager

import gpu
import pytest
from gpu.types import GPUShaderCreateInfo

from bl_ext.user_default import postfx
from bl_ext.user_default.postfx.geometry.raster import draw
from bl_ext.user_default.postfx.pipeline.execute import runner


class Recipe:
    """Stands in for a `GPUShaderCreateInfo`, and holds its sources back until `create`."""

    def __init__(self):
        self.info, self.vertex, self.fragment = GPUShaderCreateInfo(), "", ""

    def __getattr__(self, name):
        return getattr(self.info, name)

    def vertex_source(self, text):
        self.vertex = text

    def fragment_source(self, text):
        self.fragment = text

    def create(self, create_from_info=gpu.shader.create_from_info):
        self.info.vertex_source(self.vertex)
        self.info.fragment_source(self.fragment)
        return create_from_info(self.info)


def forget_shaders():
    runner.free_everything()
    draw.free_everything()


@contextmanager
def intercepted(create):
    """Within the block, PostFX gets each shader from `create(recipe)`."""
    ours = [x for name, x in sys.modules.items() if name.startswith(postfx.__name__)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gpu.shader, "create_from_info", create)
        for module in (gpu.types, *ours):
            if "GPUShaderCreateInfo" in vars(module):
                patch.setattr(module, "GPUShaderCreateInfo", Recipe)
        yield
