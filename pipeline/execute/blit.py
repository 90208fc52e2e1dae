"""Draws one GLSL function straight into a framebuffer, on the way into or out of a stack."""

from __future__ import annotations

from typing import Any, cast

import gpu
from gpu.types import GPUTexture, GPUUniformBuf

from ..compile.codegen import PIXEL, generate
from ..compile.fuse import UNIFORM_SLOTS, FusedPass
from ..compile.shader_cache import Shader, shader_for
from ..compile.uniforms import is_uniform, pack
from ..graph import glsl_source
from ..graph.formats import Precision
from ..graph.frame import FRAME_FLOATS, Box
from ..graph.nodes import Call, Image, Supplied, Table
from . import pass_stats
from .deferred_pass import DeferredPass
from .target_pool import RenderTarget
from .transfer import bound, table_texture

_NOTHING = DeferredPass(Supplied(None, (1, 1)), {}, False)


class Blit:
    """One GLSL function as a pass of its own, outside any plan. Draw it within `plain_state`.

    The function may take `pixel`. It has the frame uniforms only if they are given.
    """

    _shader: Shader
    _pass: FusedPass

    def __init__(self, file: str, name: str, texel_bytes: int = 8) -> None:
        self._texel_bytes = texel_bytes  # of a framebuffer that is not ours, for pass_stats
        self._function = glsl_source.load(file).function(name)
        self._frame = GPUUniformBuf(cast(Any, bytes(4 * FRAME_FLOATS)))
        self._uniforms = GPUUniformBuf(cast(Any, bytes(16 * UNIFORM_SLOTS)))
        self._made_for: object = None
        self._structure: object = None  # the part of that which decides the shader
        self._pass_uniforms: bytes | None = None

    def into(self, target: RenderTarget, frame_uniforms: Any = None, /, **given: Any) -> GPUTexture:
        """Draw into a render target, and give its texture."""
        if frame_uniforms:
            self._frame.update(frame_uniforms)
        with bound(target):
            self._draw(given, target.format.texel_bytes)
        return target.texture

    def draw(self, **given: Any) -> None:
        """Draw into the bound framebuffer."""
        self._draw(given, self._texel_bytes)

    def onto(self, framebuffer: Any, box: Box, /, **given: Any) -> None:
        """Draw into `box` of a framebuffer."""
        self._draw_in(framebuffer, box, given, _NOTHING)

    def draw_fused(
        self, deferred: DeferredPass, framebuffer: Any, box: Box, /, **given: Any
    ) -> None:
        """Draw into `box`, in one pass with a stack's deferred pass, whose result is `color`."""
        given["color"] = deferred.picture
        self._draw_in(framebuffer, box, given, deferred)

    def _draw_in(
        self, framebuffer: Any, box: Box, given: dict[str, Any], deferred: DeferredPass
    ) -> None:
        """Draw with the viewport set to `box`. `pixel` counts from its corner."""
        with bound(framebuffer):
            whole = gpu.state.viewport_get()
            gpu.state.viewport_set(*box)
            try:
                self._draw(given, self._texel_bytes, deferred, box[:2])
            finally:
                gpu.state.viewport_set(*whole)

    def _draw(
        self,
        given: dict[str, Any],
        texel_bytes: int,
        deferred: DeferredPass = _NOTHING,
        origin: tuple[int, int] | None = None,
    ) -> None:
        supplied = {name: x for name, x in given.items() if type(x) is GPUTexture}
        given |= dict.fromkeys(supplied, GPUTexture)  # so that none is held here
        if (made_for := (given, origin, deferred.step)) != self._made_for:
            values = [PIXEL if x == "pixel" else given[x] for x in self._function.argument_names]
            self._prepare(values, deferred, origin)
            self._made_for, self._pass_uniforms = made_for, None
        pass_uniforms = deferred.step.uniforms if deferred.step else b""
        if pass_uniforms != self._pass_uniforms:
            self._uniforms.update(cast(Any, pack(self._pass, Precision.FULL)))
            self._pass_uniforms = pass_uniforms
        textures = [deferred.textures.get(x) or _texture(x, supplied) for x in self._pass.reads]
        self._shader.draw(deferred.frame_uniforms or self._frame, self._uniforms, textures)
        if pass_stats.current is not None:
            size = cast(Any, gpu.state).viewport_get()[2:]
            pass_stats.note_pass(
                self._pass.name, size, texel_bytes, set(textures), self._pass.owners
            )

    def _prepare(
        self, values: list[Any], deferred: DeferredPass, origin: tuple[int, int] | None
    ) -> None:
        named = zip(self._function.argument_names, values, strict=True)
        arguments = tuple(Supplied(name, (0, 0)) if x is GPUTexture else x for name, x in named)
        draw, step = FusedPass(origin=origin), deferred.step
        pairs = zip(self._function.arguments, arguments, strict=True)
        structure = (step, bool(origin), [x for kind, x in pairs if not is_uniform(kind, x)])
        size, calls = deferred.picture.size, step.draw.calls if step else []
        if step:  # Clamp the result as if it had been stored in half floats.
            stored = Call(
                size, glsl_source.load("lib/core").function("as_halves"), (deferred.picture,), ""
            )
            arguments = tuple(stored if x is deferred.picture else x for x in arguments)
            calls = [*calls, stored]
        for call in reversed([*calls, Call(size, self._function, arguments, "")]):
            draw.prepend(call)
        if structure != self._structure:
            self._shader = shader_for(generate(draw, step.layout if step else 0))
        self._structure, self._pass = structure, draw


def _texture(image: Image, given: dict[str, Any]) -> GPUTexture:
    return table_texture(image) if isinstance(image, Table) else given[cast(Any, image).key]
