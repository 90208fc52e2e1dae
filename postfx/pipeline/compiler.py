"""Compiles programs through `GPUShaderCreateInfo`, once each."""

from __future__ import annotations

import ctypes
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, Any, cast

import gpu
from gpu.types import GPUShader, GPUShaderCreateInfo, GPUTexture, GPUUniformBuf
from gpu_extras.batch import batch_for_shader

from ..errors import ShaderError
from .codegen import Program
from .counters import counters
from .fuse import UNIFORM_SLOTS

_TYPES = f"""
struct FxPass {{ vec4 v[{UNIFORM_SLOTS}]; }};
struct FxFrame {{
  mat4 view; mat4 view_inverse; mat4 projection; mat4 projection_inverse; mat4 previous;
  vec4 rect; vec4 image; vec4 clock;
}};
"""
_VERTEX = "void main() { gl_Position = vec4(position, 0.0, 1.0); }"
_COVERING_TRIANGLE = [(-1, -1), (3, -1), (-1, 3)]
_TERMINAL_COLOR = re.compile(r"\x1b\[[0-9;]*m")


class Shader:
    """A compiled program that covers the bound framebuffer."""

    def __init__(self, program: Program) -> None:
        self._shader = _compile(program)
        self._batch = batch_for_shader(self._shader, "TRIS", {"position": _COVERING_TRIANGLE})
        self._samplers = [f"fx_texture_{index}" for index in range(len(program.samplers))]

    def draw(
        self, frame: GPUUniformBuf, uniforms: GPUUniformBuf, textures: Sequence[GPUTexture]
    ) -> None:
        shader = self._shader
        shader.bind()
        shader.uniform_block("fx_frame", frame)
        shader.uniform_block("fx_pass", uniforms)
        for name, texture in zip(self._samplers, textures, strict=True):
            shader.uniform_sampler(name, texture)
        self._batch.draw(shader)


@lru_cache(maxsize=512)
def shader_for(program: Program) -> Shader:
    return Shader(program)


def _compile(program: Program) -> GPUShader:
    info = GPUShaderCreateInfo()
    info.typedef_source(_TYPES)
    info.uniform_buf(0, "FxFrame", "fx_frame")
    info.uniform_buf(1, "FxPass", "fx_pass")
    for index, kind in enumerate(program.samplers):
        info.sampler(index, cast(Any, kind), f"fx_texture_{index}")
    info.vertex_in(0, "VEC2", "position")
    info.fragment_out(0, "VEC4", "fx_output")
    info.vertex_source(_VERTEX)
    text = program.text()
    info.fragment_source(text)
    counters.compiled += 1
    # Blender prints the driver's log and raises a bare Exception without it.
    with tempfile.TemporaryFile() as output:
        with _console_into(output), suppress(Exception):
            return gpu.shader.create_from_info(info)
        output.seek(0)
        log = _TERMINAL_COLOR.sub("", output.read().decode(errors="replace"))
    names = ", ".join(s.name for s in program.sources if not s.name.startswith("lib/"))
    errors = re.findall(r"error\b[^:\n]*: *(.+)", log, re.IGNORECASE)
    cause = errors[0].strip() if errors else "the driver gave no reason"
    raise ShaderError(f"The shader of {names or 'a pass'} does not compile: {cause}", log, text)


@contextmanager
def _console_into(file: IO[bytes]) -> Iterator[None]:
    c_library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    saved = {}
    c_library.fflush(None)
    for descriptor in (1, 2):
        with suppress(OSError):  # Blender can run with no console
            saved[descriptor] = os.dup(descriptor)
            os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        c_library.fflush(None)
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)
