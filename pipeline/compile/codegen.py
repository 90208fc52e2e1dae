"""Generates the GLSL `main` of a fused pass.

A shader depends only on the structure of its pass. The values go into a uniform buffer.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, cast

from ..graph import glsl_source
from ..graph.glsl_source import Trait
from ..graph.nodes import AlphaRule, Call, Computed, Image, Table
from .fuse import FusedPass

PIXEL = "fx_pixel"  # in `main`: the pixel's center, from the corner of the pass's image
_PIXEL_AS = {"float": "{}.x", "vec2": "{}.xy", "vec4": "{}"}
_PADDING = {"vec2": ", 0.0, 1.0", "vec3": ", 1.0"}


@dataclass(frozen=True)
class Program:
    """The source of one shader, and its key in the cache. It holds no values but `const` ones."""

    sources: tuple[glsl_source.Source, ...]
    main: str
    samplers: tuple[str, ...]  # their types; they are named fx_texture_0, fx_texture_1, ...
    layout: int = 0  # of a panorama
    targets: int = 1  # see `output_name`

    def text(self) -> str:
        sources = glsl_source.with_includes((glsl_source.load("lib/core"), *self.sources))
        head = f"#define FX_PANORAMA {self.layout}"
        return "\n".join([head, *(source.body for source in sources), self.main])


def generate(draw: FusedPass, layout: int = 0) -> Program:
    """Write a pass's program. It reads its uniforms in the order of `uniforms.pack`."""
    writer = _Writer(draw)
    shift = " - fx_pass.v[1].xy" if draw.origin else ""
    lines = ["void main()", "{", f"  vec2 {PIXEL} = gl_FragCoord.xy{shift};"]
    lines += ["  fx_texel = fx_pass.v[0].xy;", f"  vec2 fx_uv = {PIXEL} * fx_texel;"]
    start = len(lines)
    gamut = rule = None
    for call in draw.calls:
        if call.gamut != gamut:
            gamut = call.gamut
            lines.append("  fx_luma = vec3({:.7}, {:.7}, {:.7});".format(*gamut.luma))
        if call.alpha_rule != rule:
            rule = call.alpha_rule
            lines += [f"  fx_{name} = {str(x).lower()};" for name, x in rule._asdict().items()]
        lines += [f"  {statement}" for statement in writer.statements(call)]
        if call is draw.sum:
            lines[start:] = [f"  {line}" for line in writer.loop(call, lines[start:])]
    lines[2:2] = [f"  {line}" for line in writer.switches]
    stored = draw.stored or [draw.result]
    lines += [f"  {output_name(i)} = {writer.storable(x)};" for i, x in enumerate(stored)]
    lines += ["}", ""]
    sources = tuple(dict.fromkeys(call.function.source for call in draw.calls))
    samplers = tuple(
        "FLOAT_3D" if isinstance(image, Table) and image.texels.ndim == 4 else "FLOAT_2D"
        for image in draw.reads
    )
    has_rays = layout and glsl_source.load("lib/panorama") in glsl_source.with_includes(sources)
    return Program(sources, "\n".join(lines), samplers, layout if has_rays else 0, len(stored))


def output_name(index: int) -> str:
    """The GLSL variable of a pass's render target."""
    return f"fx_output_{index}" if index else "fx_output"


def keeps_alpha_of(after: Image | None, before: Image) -> bool:
    """Whether only calls from straight color to straight color lie between the two."""
    while after and after is not before:
        after = _alpha_source(after)
    return after is before


def _alpha_source(image: Image) -> Image | None:
    """For a call from straight color to straight color: the image whose alpha it keeps."""
    is_straight = isinstance(image, Call) and image.function.returns == "vec3"
    return next(iter(_straight_inputs(cast(Call, image))), None) if is_straight else None


def _straight_inputs(call: Call) -> list[Image]:
    pairs = zip(call.function.arguments, call.arguments, strict=True)
    return [x for kind, x in pairs if kind.type == "vec3" and isinstance(x, Image)]


def _hidden_calls(draw: FusedPass) -> dict[Call, Call]:
    """Each call whose result only lies beneath a blend, with that blend. A full mix hides it."""
    hidden: dict[Call, Call] = {}
    blends: defaultdict[Call, set[Call | None]] = defaultdict(set)  # None for any other reader
    for call in reversed(draw.calls):
        if len(blends[call]) == 1 and (blend := blends[call].pop()):
            hidden[call] = blend
        for place, value in enumerate(call.arguments):
            if isinstance(value, Computed):
                is_beneath = place == 0 and Trait.BLEND in call.function.traits
                blends[value.call].add(call if is_beneath else hidden.get(call))
    return hidden


def _as_vec4(expression: str, kind: str) -> str:
    return f"vec4({expression}{_PADDING.get(kind, '')})"


class _Writer:
    def __init__(self, draw: FusedPass) -> None:
        self._slots = 2 if draw.origin else 1
        self._locals: dict[Image, str] = {call: f"fx_{i}" for i, call in enumerate(draw.calls)}
        self._textures = {image: f"fx_texture_{i}" for i, image in enumerate(draw.reads)}
        self._hidden = _hidden_calls(draw)
        self.switches: list[str] = []  # for the start of `main`: whether each blend is partial
        self._blends: dict[Image, tuple[str, str]] = {}  # its pixel if opaque and full; in any case
        self._splits: dict[tuple[Image, AlphaRule], str] = {}  # locals: straight color, coverage
        self._straights: dict[tuple[Image, str], str] = {}  # by the coverage that was divided by
        self._carried: dict[Image, str] = {}  # the coverage that a straight result is multiplied by
        self._expressions: dict[Call, list[str]] = {}  # of its arguments

    def loop(self, call: Call, body: list[str]) -> list[str]:
        """The GLSL that sums `call` over its taps. `body` computes it, for a pixel of its input."""
        given = dict(zip(call.function.argument_names, self._expressions[call], strict=True))
        size, taps, local = given["color_size"], given["taps"], self._locals[call]
        return [
            f"vec2 fx_middle = fused_middle({PIXEL}, {given['grid']});",
            f"vec2 fx_first = fused_first(fx_middle, {given['reach']});",
            "vec4 fx_sum = vec4(0.0);",
            f"for (int fx_y = 0; fx_y < {taps}.y; fx_y++)",
            f"for (int fx_x = 0; fx_x < fused_columns({given['columns']}, {taps}); fx_x++) {{",
            "  vec2 fx_place = fx_first + vec2(float(fx_x), float(fx_y));",
            f"  vec2 {PIXEL} = fused_pixel(fx_place, {size}, {given['border']});",
            f"  vec2 fx_texel = 1.0 / {size}, fx_uv = {PIXEL} * fx_texel;",
            *body,
            f"  fx_sum += {local};",
            "}",
            f"vec4 {local} = fx_sum;",
        ]

    def statements(self, call: Call) -> list[str]:
        """The GLSL for one call, which leaves its result in a local.

        A call on straight color has a local in both forms, and the compiler drops those that
        nothing reads. So an effect's calls divide by coverage once, and multiply once.
        """
        function, local, inputs = call.function, self._locals[call], _straight_inputs(call)
        lines: list[str] = []
        # Colors that are to be mixed must be divided by the same coverage.
        coverages = {
            x: self._coverage(inputs[0] if keeps_alpha_of(x, inputs[0]) else x, call, lines)
            for x in inputs
        }
        pairs = zip(function.arguments, call.arguments, strict=True)
        arguments = self._expressions[call] = [self._argument(*pair, coverages) for pair in pairs]
        for index, output in enumerate(call.outputs):
            lines.append(f"{output.type} {local}_out_{index};")
            arguments.append(f"{local}_out_{index}")
            self._locals[output] = _as_vec4(arguments[-1], output.type)
        text = f"{function.name}({', '.join(arguments)})"
        source = _alpha_source(call)
        if Trait.BLEND in function.traits:
            _, after, amount = arguments
            self.switches.append(f"bool {local}_is_partial = {amount} < 1.0;")
            self._blends[call] = (after, text)
            if source:
                alpha = f"{self._pixel(source)}.a"
                whole = f"vec4({text} * {coverages[source]}, {alpha})"
                self._blends[call] = (f"vec4({after}, {alpha})", whole)
            text = f"{local}_is_partial ? {text} : {after}"
        if blend := self._hidden.get(call):
            text = f"{self._locals[blend]}_is_partial ? ({text}) : {function.returns}(0.0)"
        if source:
            self._carried[call] = coverage = coverages[source]
            self._straights[call, coverage] = f"{local}_rgb"
            return [
                *lines,
                f"vec3 {local}_rgb = {text};",
                f"vec4 {local} = vec4({local}_rgb * {coverage}, {self._pixel(source)}.a);",
            ]
        return [*lines, f"vec4 {local} = {_as_vec4(text, function.returns)};"]

    def storable(self, image: Computed) -> str:
        """The GLSL for an image's pixel, with no NaN, as its render target can hold it."""
        if Trait.UNCHECKED in image.call.function.traits:
            return self._locals[image]
        largest = image.precision.largest if image.precision else "fx_pass.v[0].z"
        limited = f"storable({self._locals[image]}, {largest})"
        if image.precision and (bits := image.precision.dropped_bits):
            return f"fx_rounded({limited}, uvec4({', '.join(f'{x}u' for x in bits)}))"
        return limited

    def _coverage(self, image: Image, reader: Call, lines: list[str]) -> str:
        """The local with an image's coverage. If it is new, its definition is added to `lines`.

        Within an effect it is carried along, since the color may be in a log space. Each effect
        finds it anew, so that fusion changes no pixel.
        """
        if image in self._carried and cast(Call, image).owner == reader.owner:
            return self._carried[image]
        key = (image, reader.alpha_rule)
        if key not in self._splits:
            self._splits[key] = split = f"fx_split_{len(self._splits)}"
            self._straights[image, f"{split}.a"] = f"{split}.rgb"
            lines += self._split(image, split)
        return f"{self._splits[key]}.a"

    def _split(self, image: Image, local: str) -> list[str]:
        """The GLSL that puts an image's straight color and coverage into a local.

        An opaque pixel at a full mix skips the blend before it too. A GPU jumps over the two
        together, but either is so short that it would be run and its result dropped.
        """
        usual, whole = self._blends.get(image) or (self._pixel(image), local)
        partial = f"{self._locals[image]}_is_partial || " if image in self._blends else ""
        return [
            f"vec4 {local} = {usual};",
            f"if ({partial}!is_opaque({local})) {{ {local} = split_coverage({whole}); }}",
            f"else {{ {local}.a = 1.0; }}",
        ]

    def _argument(
        self, argument: glsl_source.Argument, value: Any, coverages: dict[Image, str]
    ) -> str:
        kind = argument.type
        if isinstance(value, str):
            return value
        if isinstance(value, Image):
            if kind.startswith("sampler"):
                return self._textures[value]
            if kind == "vec3":
                return self._straight(value, coverages[value])
            return _PIXEL_AS[kind].format(self._pixel(value))
        if argument.is_compiled_in:
            return f"{kind}({int(value)})"
        columns, length = argument.shape
        first, self._slots = self._slots, self._slots + columns
        slots = (f"fx_pass.v[{slot}].{'xyzw'[:length]}" for slot in range(first, self._slots))
        return f"{kind}({', '.join(slots)})"

    def _pixel(self, image: Image) -> str:
        if image in self._locals:
            return self._locals[image]
        fetch = f"texelFetch({self._textures[image]}, ivec2({PIXEL}), 0)"
        is_gray = isinstance(image, Computed) and image.type == "float"
        return f"vec4({fetch}.x)" if is_gray else fetch

    def _straight(self, image: Image, coverage: str) -> str:
        known = self._straights.get((image, coverage))
        return known or f"per_coverage({self._pixel(image)}, {coverage})"
