"""One GLSL function drawn straight into the bound framebuffer: the ways in and out of a stack."""

from __future__ import annotations

from typing import Any, cast

from gpu.types import GPUTexture, GPUUniformBuf

from . import glsl
from .codegen import generate
from .compiler import Shader, shader_for
from .frame import FRAME_FLOATS
from .fuse import fuse
from .graph import Call, Image, Supplied, Table
from .runner import plain_state
from .transfer import table_texture
from .uniforms import pack


class Blit:
    """The function may take `pixel`, but none of the frame's facts."""

    def __init__(self, file: str, name: str) -> None:
        self._function = glsl.load(file).function(name)
        self._frame = GPUUniformBuf(cast(Any, bytes(4 * FRAME_FLOATS)))
        self._uniforms: GPUUniformBuf | None = None
        self._prepared: tuple[Shader, list[Image]] | None = None
        self._arguments: tuple[Any, ...] = ()

    def draw(self, **given: Any) -> None:
        given["pixel"] = "gl_FragCoord.xy"
        arguments = tuple(
            Supplied(name, (0, 0)) if isinstance(given[name], GPUTexture) else given[name]
            for name in (argument.name for argument in self._function.arguments)
        )
        if self._prepared is None or self._uniforms is None or arguments != self._arguments:
            (draw,) = fuse([Call((1, 1), self._function, arguments, "")])
            data = pack(draw, precise=True)
            self._uniforms = self._uniforms or GPUUniformBuf(cast(Any, data))
            self._uniforms.update(cast(Any, data))
            self._prepared, self._arguments = (
                (shader_for(generate(draw)), list(draw.reads)),
                arguments,
            )
        shader, reads = self._prepared
        textures = [
            table_texture(image) if isinstance(image, Table) else given[cast(Any, image).key]
            for image in reads
        ]
        with plain_state():
            shader.draw(self._frame, self._uniforms, textures)
