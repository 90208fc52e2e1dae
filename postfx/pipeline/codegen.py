"""Writes the `main` of a fused pass, and packs its uniforms."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import PostFXError
from . import glsl
from .fuse import UNIFORM_SLOTS, Pass
from .graph import Call, Image, Table

_SWIZZLES = {
    **dict.fromkeys(("float", "int", "bool"), "x"),
    **dict.fromkeys(("vec2", "ivec2"), "xy"),
    **dict.fromkeys(("vec3", "ivec3"), "xyz"),
    **dict.fromkeys(("vec4", "ivec4"), "xyzw"),
}
_PIXEL_AS = {"float": "{}.x", "vec2": "{}.xy", "vec3": "straight({})", "vec4": "{}"}
_LARGEST = {True: 3e38, False: 65504.0}


@dataclass(frozen=True)
class Program:
    """All that decides a shader. It holds no value but those of `const` parameters."""

    sources: tuple[glsl.Source, ...]
    main: str
    samplers: tuple[str, ...]  # their types; they are named fx_texture_0, fx_texture_1, ...

    def text(self) -> str:
        sources = glsl.with_includes((glsl.load("lib/core"), *self.sources))
        return "\n".join([*(source.body for source in sources), self.main])


def generate(draw: Pass, precise: bool) -> tuple[Program, bytes]:
    """The program of a pass, and the content of its uniform buffer."""
    writer = _Writer(draw)
    width, height = draw.result.size
    writer.uniforms += (1 / width, 1 / height, _LARGEST[precise], 0.0)
    lines = ["void main()", "{", "  vec2 fx_uv = gl_FragCoord.xy * fx_pass.v[0].xy;"]
    lines += [
        f"  vec4 fx_{index} = {writer.expression(call)};" for index, call in enumerate(draw.calls)
    ]
    lines += [f"  fx_output = storable(fx_{len(draw.calls) - 1}, fx_pass.v[0].z);", "}", ""]
    sources = tuple(dict.fromkeys(call.function.source for call in draw.calls))
    samplers = tuple(
        "FLOAT_3D" if isinstance(image, Table) and image.texels.ndim == 4 else "FLOAT_2D"
        for image in draw.reads
    )
    uniforms = np.zeros(UNIFORM_SLOTS * 4, dtype=np.float32)
    uniforms[: len(writer.uniforms)] = writer.uniforms
    return Program(sources, "\n".join(lines), samplers), uniforms.tobytes()


class _Writer:
    def __init__(self, draw: Pass) -> None:
        self.uniforms: list[float] = []
        self._locals: dict[Image, str] = {call: f"fx_{i}" for i, call in enumerate(draw.calls)}
        self._textures = {image: f"fx_texture_{i}" for i, image in enumerate(draw.reads)}

    def expression(self, call: Call) -> str:
        function = call.function
        pairs = list(zip(function.arguments, call.arguments, strict=True))
        text = f"{function.name}({', '.join(self._argument(*pair) for pair in pairs)})"
        if function.returns == "vec3":
            # Straight colour in, straight colour out: the pixel keeps its alpha.
            for argument, value in pairs:
                if argument.type == "vec3" and isinstance(value, Image):
                    return f"with_alpha_of({text}, {self._pixel(value)})"
            return f"vec4({text}, 1.0)"
        return f"vec4({text}, 0.0, 1.0)" if function.returns == "vec2" else f"vec4({text})"

    def _argument(self, argument: glsl.Argument, value: Any) -> str:
        kind = argument.type
        if isinstance(value, str):
            return value
        if isinstance(value, Image):
            if kind.startswith("sampler"):
                return self._textures[value]
            return _PIXEL_AS[kind].format(self._pixel(value))
        if argument.is_const and kind in ("int", "bool"):
            return f"{kind}({int(value)})"
        if kind in _SWIZZLES and value is not None:
            swizzle = _SWIZZLES[kind]
            return f"{kind}({self._slot(value, len(swizzle), argument)}.{swizzle})"
        if kind in ("mat2", "mat3", "mat4"):
            order = int(kind[3])
            # A flat list is taken column by column, a nested one row by row.
            matrix = np.array(value, dtype=float)
            columns = matrix.T if matrix.ndim == 2 else matrix.reshape(order, order)
            slots = (self._slot(column.tolist(), order, argument) for column in columns)
            return f"{kind}({', '.join(f'{slot}.' + 'xyzw'[:order] for slot in slots)})"
        raise PostFXError(f"Can't pass {value!r} as '{kind} {argument.name}'")

    def _pixel(self, image: Image) -> str:
        if image in self._locals:
            return self._locals[image]
        return f"texelFetch({self._textures[image]}, ivec2(gl_FragCoord.xy), 0)"

    def _slot(self, value: Any, length: int, argument: glsl.Argument) -> str:
        numbers = list(value) if hasattr(value, "__len__") else [value] * length
        if len(numbers) != length:
            raise PostFXError(f"Can't pass {value!r} as '{argument.type} {argument.name}'")
        self.uniforms += numbers + [0.0] * (4 - length)
        return f"fx_pass.v[{len(self.uniforms) // 4 - 1}]"
