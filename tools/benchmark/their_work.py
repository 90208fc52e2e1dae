"""Finds the work in each of the compositor's dispatches, by watching Blender's calls of OpenGL.

Renders run at full precision. The viewport's compositor runs at half, so the bytes are halved.
Its copies and clears are not dispatches, and are left out.
"""

import ctypes
import inspect
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from bl_ext.user_default.postfx.cli.diagnostics import compositor
from bl_ext.user_default.postfx.cli.diagnostics.compositor import Nodes
from drivers.compilers import listening

from . import cache, nodes
from .machine_code import Code, listing
from .roofline import Work

HEIGHT = 1080  # the nodes' sizes are for this frame

_PROGRAM, _UNIFORMS, _GROUP_SIZE = 0x8B8D, 0x8B86, 0x8267
_WIDTH, _HEIGHT, _FORMAT = 0x1000, 0x1001, 0x1003
_BINDINGS = {0x8B5E: 0x8069, 0x8DCA: 0x8069, 0x904D: 0x8F3A, 0x9058: 0x8F3A}  # samplers, images
_TEXEL_BYTES = {0x8814: 16, 0x881A: 8, 0x8230: 8, 0x822D: 2}  # RGBA32F, RGBA16F, RG32F, R16F
_STORAGE_BUFFER, _DYNAMIC_READ, _ALL_BARRIERS, _SLOT = 0x90D2, 0x88E9, 0xFFFFFFFF, 15
_COUNTED_MAIN = f"""
layout(std430, binding = {_SLOT}) buffer FxCounts {{ uint fx_is_sample, fx_threads, fx_total; }};
void main() {{
  if (fx_is_sample == 1u && (gl_WorkGroupID.x + 7u * gl_WorkGroupID.y) % 61u != 0u) {{ return; }}
  fx_main();
  if (fx_is_sample == 1u) {{ atomicAdd(fx_threads, 1u); atomicAdd(fx_total, fx_fetches); }}
}}
"""
_HEAVY = 100  # fetches of a thread. No later dispatch's work depends on such a one's pixels.

_code_of: dict[int, list[str]] = {}  # by program, since Blender keeps them between renders


def nothing(image: Any) -> Any:
    """The tree whose dispatches every tree has: they take the picture in and out."""
    return image


def dispatches(tree: Nodes) -> list[dict[str, Any]]:
    """Each one's threads, bytes and machine code. RDNA 2's driver finds what is not kept."""
    if tree is not nothing:
        dispatches(nothing)
    return cache.remembered("dispatches", _key(tree), partial(_compiled, tree))


def work(tree: Nodes, picture: Callable[[], np.ndarray]) -> list[Work]:
    counts = cache.remembered("their counts", _key(tree), lambda: _counted(tree, picture()))
    found = []
    for each, fetches in zip(dispatches(tree), counts, strict=True):
        threads = each["threads"]
        cost = Code(each["code"]).cost(fetches)
        amounts = (each["bytes"] / 2, threads * cost.fetches, threads * cost.instructions)
        found.append(Work(each["name"], *amounts))
    return found


def _key(tree: Nodes) -> str:
    given = [cell.cell_contents for cell in tree.__closure__ or ()]
    return cache.digest(inspect.getsource(nodes), inspect.getsource(tree), given)


def _compiled(tree: Nodes) -> list[dict[str, Any]]:
    gl, found = ctypes.CDLL("libOpenGL.so.0"), []

    def link(program: int) -> None:
        with listening() as reports:
            gl.glLinkProgram(program)
        _code_of[program] = listing(reports)

    def dispatch(*groups: int) -> None:
        (program,) = _ask(gl.glGetIntegerv, _PROGRAM)
        code = _code_of.get(program)
        threads = math.prod((*groups, *_ask(gl.glGetProgramiv, program, _GROUP_SIZE, count=3)))
        sizes = dict(_bound_textures(gl, program))
        name, moved = " ".join(sorted(sizes)), sum(sizes.values())
        found.append({"name": name, "threads": threads, "bytes": moved, "code": code})

    with _replacing("glLinkProgram", link, 1), _replacing("glDispatchCompute", dispatch, 3):
        _render(tree, np.ones((HEIGHT, HEIGHT * 16 // 9, 4), np.float32))
    assert all(x["code"] for x in found), "The driver reported no machine code"
    return found


def _counted(tree: Nodes, picture: np.ndarray) -> list[float]:
    """The fetches of a thread in each dispatch, from a sample of its groups."""
    gl, found = ctypes.CDLL("libOpenGL.so.0"), []

    def compile_counting(shader: int) -> None:
        text = ctypes.create_string_buffer(2**22)
        gl.glGetShaderSource(shader, len(text), None, text)
        if "local_size_x" in (source := text.value.decode()):
            gl.glShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(_counting(source))), None)
        gl.glCompileShader(shader)

    def dispatch(*groups: int) -> None:
        _, threads, fetches = run(groups, is_sample=True)
        found.append(fetches / threads)
        if found[-1] < _HEAVY:
            run(groups, is_sample=False)

    def run(groups: tuple[int, ...], is_sample: bool) -> list[int]:
        counts, (buffer,) = (ctypes.c_uint * 3)(is_sample), _ask(gl.glCreateBuffers, 1)
        size = ctypes.c_ssize_t(ctypes.sizeof(counts))
        gl.glNamedBufferData(buffer, size, counts, _DYNAMIC_READ)
        gl.glBindBufferBase(_STORAGE_BUFFER, _SLOT, buffer)
        gl.glDispatchCompute(*groups)
        gl.glMemoryBarrier(_ALL_BARRIERS)
        gl.glGetNamedBufferSubData(buffer, ctypes.c_ssize_t(0), size, counts)
        gl.glDeleteBuffers(1, ctypes.byref(ctypes.c_uint(buffer)))
        return list(counts)

    with (
        _replacing("glCompileShader", compile_counting, 1),
        _replacing("glDispatchCompute", dispatch, 3),
    ):
        _render(tree, picture)
    return found


def _counting(source: str) -> bytes:
    """The source of a compute shader that adds its fetches to a buffer."""
    names = ("texelFetch", "texture", "textureLod", "textureGrad", "imageLoad")
    start = list(re.finditer(r"^\s*#\s*(version|extension).*\n", source, re.MULTILINE))[-1].end()
    head, body = source[:start], re.sub(r"\bvoid\s+main\s*\(", "void fx_main(", source[start:])
    # The result's factor counts, and is 1.
    body = re.sub(rf"\b({'|'.join(names)})\s*\(\s*(\w+)\s*,", r"fx_one() * \1(\2,", body)
    counter = "uint fx_fetches = 0u;\nint fx_one() { fx_fetches++; return 1; }\n"
    return (head + counter + body + _COUNTED_MAIN).encode()


def _render(tree: Nodes, picture: np.ndarray) -> None:
    with compositor.working_on(picture) as peer, peer.rendering(tree) as render:
        render()


def _bound_textures(gl: Any, program: int) -> Iterator[tuple[str, int]]:
    """The name and the bytes of each of the program's textures and images."""
    for index in range(*_ask(gl.glGetProgramiv, program, _UNIFORMS)):
        name, kind = ctypes.create_string_buffer(256), ctypes.c_int()
        gl.glGetActiveUniform(program, index, len(name), None, None, ctypes.byref(kind), name)
        if binding := _BINDINGS.get(kind.value):
            (unit,) = _ask(gl.glGetUniformiv, program, gl.glGetUniformLocation(program, name))
            (texture,) = _ask(gl.glGetIntegeri_v, binding, unit)
            width, height, layout = (
                _ask(gl.glGetTextureLevelParameteriv, texture, 0, x)[0]
                for x in (_WIDTH, _HEIGHT, _FORMAT)
            )
            yield name.value.decode(), width * height * _TEXEL_BYTES.get(layout, 4)


def _ask(function: Any, *arguments: int, count: int = 1) -> list[int]:
    answers = (ctypes.c_int * count)()
    function(*arguments, answers)
    return list(answers)


@contextmanager
def _replacing(name: str, function: Callable[..., None], arguments: int) -> Iterator[None]:
    """Have Blender call `function` for one of OpenGL's. It calls through libepoxy's pointers."""
    pointer = ctypes.c_void_p.in_dll(ctypes.CDLL("libepoxy.so.0"), f"epoxy_{name}")
    callback = ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * arguments)(function)
    original, pointer.value = pointer.value, ctypes.cast(callback, ctypes.c_void_p).value
    try:
        yield
    finally:
        pointer.value = original
