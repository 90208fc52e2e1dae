"""Counts the fetches and the turns of loops that a pass really makes, for each of its pixels."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from bl_ext.user_default.postfx.pipeline.compile import shader_cache
from bl_ext.user_default.postfx.pipeline.compile.codegen import PIXEL, Program, generate
from bl_ext.user_default.postfx.pipeline.execute import runner
from bl_ext.user_default.postfx.pipeline.execute.target_pool import PersistentTarget
from bl_ext.user_default.postfx.pipeline.execute.transfer import bound, download
from bl_ext.user_default.postfx.pipeline.graph.formats import Format

TILE = 8  # a GPU runs a square of this side in step
COUNTERS = """int fx_fetches = 0, fx_turns = 0;
vec4 fx_texelFetch(sampler2D s, ivec2 at, int lod) { fx_fetches++; return texelFetch(s, at, lod); }
vec4 fx_texelFetch(sampler3D s, ivec3 at, int lod) { fx_fetches++; return texelFetch(s, at, lod); }
vec4 fx_textureLod(sampler2D s, vec2 at, float lod) { fx_fetches++; return textureLod(s, at, lod); }
vec4 fx_textureLod(sampler3D s, vec3 at, float lod) { fx_fetches++; return textureLod(s, at, lod); }
"""


@dataclass(frozen=True)
class CountingProgram(Program):
    """Gives its fetches in red and its loops' turns in green, for one tile in `stride` each way."""

    stride: int = 1

    def text(self):
        text = re.sub(
            r"\b((?:for|while) \(.*\) \{)$", r"\1 fx_turns++;", super().text(), flags=re.M
        )
        text = re.sub(r"\b(texelFetch|textureLod)\(", r"fx_\1(", text)
        # `main` may name a texel several times, and a compiler fetches it once.
        for fetch in set(re.findall(rf"fx_texelFetch\(fx_texture_\d+, ivec2\({PIXEL}\)", text)):
            before, first, after = text.partition(fetch)
            text = before + first + after.replace(fetch, fetch.removeprefix("fx_"))
        skipped = f"floor(gl_FragCoord.xy / {TILE}.0) * {TILE * (self.stride - 1)}.0"
        text = text.replace("gl_FragCoord.xy", f"(gl_FragCoord.xy + {skipped})")
        counts = "vec4(float(fx_fetches), float(fx_turns), 0.0, 0.0)"
        return COUNTERS + re.sub(r"fx_output = .*;", f"fx_output = {counts};", text)


@contextmanager
def watching_passes(watch):
    """Call `watch(step, count)` before each pass. `count(stride)` gives `(height, width, 2)`."""
    draw_all = runner._draw

    def draw_each(draws, frame_uniforms, *rest):
        for draw in draws:
            watch(draw[0], lambda stride=1, draw=draw: _counts(draw, frame_uniforms, stride))
            draw_all([draw], frame_uniforms, *rest)

    with patch.object(runner, "_draw", draw_each):
        yield


def can_count(step):
    return "fx_user" not in step.draw.name


def _counts(draw, frame_uniforms, stride):
    step, targets, uniforms, textures, _ = draw
    program = CountingProgram(**vars(generate(step.draw, step.layout)), stride=stride)
    size = targets[0].size
    if stride > 1:
        size = tuple(min(side, TILE * max(side // (TILE * stride), 1)) for side in size)
    target = PersistentTarget(Format.RGBA32F)
    try:
        counts = target.sized(size)
        with bound(counts), runner.plain_state():
            shader_cache.shader_for(program).draw(frame_uniforms, uniforms, textures)
        return download(counts)[..., :2]
    finally:
        target.free()
