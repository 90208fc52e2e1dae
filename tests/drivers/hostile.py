"""A driver that is legal but hostile, made of llvmpipe by rewriting each shader's text.

Wherever GLSL or Metal's fast math leaves a result undefined, it gives a poison: NaN, or a large
number, since `min` and `max` may drop a NaN. Each call that can be undefined is a numbered site.
Uniforms say which sites are hostile, so the same compiled shader also gives the usual picture.
"""

import math
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pytest

from bl_ext.user_default.postfx.pipeline.execute.target_pool import TargetPool
from bl_ext.user_default.postfx.pipeline.execute.transfer import bound, clear
from bl_ext.user_default.postfx.pipeline.graph.glsl_source import without_comments
from drivers.interception import forget_shaders, intercepted

# For each function: its parameters, and when a component of its result is undefined.
UNDEFINED = (
    ("acos", "x", "abs(x) > 1.0"),
    ("asin", "x", "abs(x) > 1.0"),
    ("atan", "x", "false"),
    ("atan", "y x", "x == 0.0 || y == 0.0"),  # GLSL: both; Metal's fast math: either
    ("clamp", "x a b", "a > b"),
    ("inversesqrt", "x", "x <= 0.0"),
    ("log", "x", "x <= 0.0"),
    ("log2", "x", "x <= 0.0"),
    ("pow", "x y", "x < 0.0 || (x == 0.0 && y <= 0.0)"),
    ("smoothstep", "a b x", "a >= b"),
    ("sqrt", "x", "x < 0.0"),
)

_SCALARS = """
bool hostile(int site) { return site >= hostile_sites.x && site < hostile_sites.y; }
int hostile_clamp(int site, int x, int a, int b) { return hostile(site) && a > b ? 7777 : clamp(x, a, b); }

/* Fast math assumes that no result is infinite. */
float hostile_divisor(int site, float x) { return hostile(site) && x == 0.0 ? 1.0 / hostile_poison : x; }
int hostile_divisor(int site, int x) { return hostile(site) && x == 0 ? -1 : x; }
int hostile_remainder(int site, int x, int y) { return hostile(site) && (x < 0 || y <= 0) ? 7777 : x % y; }

/* A division may be off by 2.5 units in the last place, as one by a reciprocal is. */
float hostile_mod(int site, float x, float y)
{
  bool is_power_of_two = (floatBitsToInt(y) & 0x7fffff) == 0;
  return hostile(site) && !is_power_of_two && x != 0.0 && mod(x, y) == 0.0 ? y : mod(x, y);
}
"""  # noqa: E501

_VECTORS = """
vecN hostile_clamp(int site, vecN x, float a, float b) { return hostile_clamp(site, x, vecN(a), vecN(b)); }
ivecN hostile_clamp(int site, ivecN x, int a, int b) { return hostile_clamp(site, x, ivecN(a), ivecN(b)); }
ivecN hostile_remainder(int site, ivecN x, int y) { return hostile_remainder(site, x, ivecN(y)); }
vecN hostile_mod(int site, vecN x, float y) { return hostile_mod(site, x, vecN(y)); }
vecN hostile_smoothstep(int site, float a, float b, vecN x) { return hostile_smoothstep(site, vecN(a), vecN(b), x); }
vecN hostile_normalize(int site, vecN x)
{
  return dot(x, x) > 0.0 ? normalize(x) : vecN(hostile(site) ? hostile_poison : 0.0);
}
"""  # noqa: E501

_TEXTURES = """
vec4 hostile_texelFetch(int site, samplerND source, ivecN at, int level)
{
  bool is_outside = any(greaterThanEqual(uvecN(at), uvecN(textureSize(source, level))));
  return hostile(site) && is_outside ? vec4(hostile_poison) : texelFetch(source, at, level);
}

/* Hardware has 8 bits for a filter's weights, and some of it rounds them down. */
vec4 hostile_textureLod(int site, samplerND source, vecN uv, float level)
{
  vecN size = vecN(textureSize(source, 0));
  vecN coarse = (floor((uv * size - 0.5) * 256.0) / 256.0 + 0.5) / size;
  return textureLod(source, hostile_weights > 0 ? coarse : uv, level);
}
"""

# Coarse derivatives are those of a quad's first row and column. All of llvmpipe's are fine ones.
_DERIVATIVES = """
T hostile_dFdx(int site, T x) { return dFdx(x) - dFdy(dFdx(x)) * float(int(gl_FragCoord.y) & int(hostile(site))); }
T hostile_dFdy(int site, T x) { return dFdy(x) - dFdx(dFdy(x)) * float(int(gl_FragCoord.x) & int(hostile(site))); }
T hostile_fwidth(int site, T x) { return abs(hostile_dFdx(site, x)) + abs(hostile_dFdy(site, x)); }
"""  # noqa: E501


def _for_each_component(name, parameters, kind, length):
    """The overload for vectors of a function on scalars."""
    vector = f"{'i' if kind == 'int' else ''}vec{length}"
    declared = ", ".join(f"{vector} {x}" for x in parameters)
    each = (", ".join(f"{x}[{i}]" for x in parameters) for i in range(length))
    calls = ", ".join(f"hostile_{name}(site, {arguments})" for arguments in each)
    return f"{vector} hostile_{name}(int site, {declared}) {{ return {vector}({calls}); }}"


def _library():
    yield _SCALARS
    scalars = [("divisor", "x", "float"), ("mod", "xy", "float"), ("divisor", "x", "int")]
    scalars += [("remainder", "xy", "int"), ("clamp", "xab", "int")]
    for name, names, condition in UNDEFINED:
        parameters = names.split()
        scalars.append((name, parameters, "float"))
        yield (
            f"float hostile_{name}(int site, {', '.join(f'float {x}' for x in parameters)}) {{"
            f" return hostile(site) && ({condition}) ? hostile_poison :"
            f" {name}({', '.join(parameters)}); }}"
        )
    for length in (2, 3, 4):
        yield from (_for_each_component(*scalar, length) for scalar in scalars)
        yield _VECTORS.replace("vecN", f"vec{length}")
    for n in (2, 3):
        yield _TEXTURES.replace("vecN", f"vec{n}").replace("samplerND", f"sampler{n}D")


_LIBRARY = "\n".join(_library())
_FRAGMENT_LIBRARY = _LIBRARY + "".join(
    _DERIVATIVES.replace("T ", f"{kind} ") for kind in ("float", "vec2", "vec3", "vec4")
)
_CALLS = set(re.findall(r"hostile_(\w+)\(", _FRAGMENT_LIBRARY)) - {"divisor", "remainder"}
_TOKEN = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?\w*|\w+|\s+|[-+*/%]=|.")
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


def _operand_end(tokens, index, step):
    """The index just past the operand at `index`. Leftward, it takes in a whole product."""
    depth, has_value = 0, False
    while True:
        token = tokens[index]
        depth += step * _DEPTH.get(token, 0)
        is_value = token[0].isalnum() or token[0] in "_.()[]"
        is_joined = token in "*/%" if step < 0 else token == "-" and not has_value
        if depth < 0 or token == "return":
            return index
        if depth == 0 and not (is_value or is_joined or token.isspace()):
            return index
        has_value |= is_value
        index += step


def rewritten(text, site_of):
    """The GLSL with each call, division and remainder that can be undefined made a site."""
    text = without_comments(text)
    lines, tokens = text.split("\n"), _TOKEN.findall(text + ";")
    before, after, line = [""] * len(tokens), [""] * len(tokens), 0
    result, is_constant = list(tokens), False
    for index, token in enumerate(tokens):
        line += token.count("\n")
        # A constant's value can't call our functions, nor can a macro that may be used in one.
        if token in ("const", ";"):
            is_constant = token == "const" and lines[line].startswith("const")
        if is_constant or lines[line].startswith("#"):
            continue
        if token in _CALLS and tokens[index + 1] == "(":
            result[index] = f"hostile_{token}"
            after[index + 1] += f"{site_of(token, lines[line])}, "
        elif token in ("/", "%", "/="):
            end = _operand_end(tokens, index + 1, 1)
            divisor = "".join(tokens[index + 1 : end]).strip()
            if token == "%":
                start = _operand_end(tokens, index - 1, -1) + 1
                before[start] = f" hostile_remainder({site_of('%', lines[line])}, {before[start]}"
                result[index], before[end] = ",", f"){before[end]}"
            elif not re.fullmatch(r"[\d.e]+u?", divisor):
                end = tokens.index(";", index) if token == "/=" else end
                after[index] = f" hostile_divisor({site_of(f'/ {divisor}', lines[line])}, "
                before[end] = f"){before[end]}"
    return "".join(map("".join, zip(before, result, after, strict=True)))[:-1]


@dataclass(frozen=True)
class Mood:
    """How hostile the driver is."""

    sites: range = range(0)
    poison: float = 0.0
    has_coarse_weights: bool = False


FRIENDLY, ALL_SITES = Mood(), range(1 << 12)
POISONS = (math.nan, 7777.0, -7777.0)
NEW_BUFFERS = 0  # the site of what a render target holds before it is drawn into


class HostileDriver:
    """Compiles PostFX's shaders with their sites, and keeps their uniforms at its mood."""

    def __init__(self):
        self._sites = {"the garbage in a new buffer": NEW_BUFFERS}
        self._shaders, self._mood = [], FRIENDLY

    @contextmanager
    def installed(self):
        def acquire(*arguments, usual=TargetPool.acquire, **named):
            target = usual(*arguments, **named)
            poison = self._mood.poison if NEW_BUFFERS in self._mood.sites else 0.0
            with bound(target):
                clear(color=(poison,) * 4, depth=float(poison == 0))
            return target

        forget_shaders()
        with intercepted(self._create), pytest.MonkeyPatch.context() as patch:
            patch.setattr(TargetPool, "acquire", acquire)
            try:
                yield self
            finally:
                self._shaders.clear()
                forget_shaders()

    def set_mood(self, mood):
        self._mood = mood
        for shader in self._shaders:
            self._apply_mood(shader)

    def name_of(self, site):
        return list(self._sites)[site]

    def _site_of(self, operation, line):
        return self._sites.setdefault(f"`{operation}` in: {line.strip()}", len(self._sites))

    def _create(self, recipe):
        recipe.push_constant("IVEC2", "hostile_sites")
        recipe.push_constant("FLOAT", "hostile_poison")
        recipe.push_constant("INT", "hostile_weights")
        if (vertex := rewritten(recipe.vertex, self._site_of)) != recipe.vertex:
            recipe.vertex = f"{_LIBRARY}\n{vertex}"
        recipe.fragment = f"{_FRAGMENT_LIBRARY}\n{rewritten(recipe.fragment, self._site_of)}"
        self._shaders.append(recipe.create())
        self._apply_mood(self._shaders[-1])
        return self._shaders[-1]

    def _apply_mood(self, shader):
        mood = self._mood
        shader.bind()
        for setter, name, value in (
            (shader.uniform_int, "hostile_sites", (mood.sites.start, mood.sites.stop)),
            (shader.uniform_float, "hostile_poison", mood.poison),
            (shader.uniform_int, "hostile_weights", int(mood.has_coarse_weights)),
        ):
            with suppress(ValueError):  # the compiler has dropped one that nothing reads
                setter(name, value)
