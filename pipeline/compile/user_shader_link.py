"""Links users' GLSL into a fused pass.

Such code reads its uniforms and images as globals, and may define any name. So each call gets its
own copy of the code, with a unique prefix and that call's arguments written in.
"""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cached_property
from string import Template

from ..graph import glsl_source
from ..graph.cost import Formula
from ..graph.glsl_source import Trait
from .codegen import Program

_CALL = re.compile(r"(fx_user_\w+)\(")
_PREFIX = re.compile(r"\bfx\d+(?:[a-z]\d*)?_")


@dataclass(frozen=True)
class UserSource(glsl_source.Source):
    """A user's shader, as templates in `text` and `call`.

    `$own` stands for the prefix, and `$<argument>` for that argument's expression.
    """

    call: str  # gives a vec4
    arguments: tuple[glsl_source.Argument, ...]
    libraries: tuple[str, ...]
    files: tuple[tuple[str, int], ...]  # with their lengths; `#line` numbers them in one run
    taps: float  # for a pixel, beside the turns that its loops count
    counts_turns: bool

    @cached_property
    def body(self) -> str:
        return ""  # `link` writes the copies

    @cached_property
    def includes(self) -> tuple[glsl_source.Source, ...]:
        return tuple(map(glsl_source.load, self.libraries))

    @cached_property
    def entry(self) -> glsl_source.Function:
        digest = hashlib.sha256(repr((self.text, self.call, self.arguments)).encode()).hexdigest()
        traits = Trait.COUNTS_TURNS if self.counts_turns else Trait(0)
        name = f"fx_user_{digest[:16]}"
        return glsl_source.Function(self, "vec4", name, self.arguments, traits)

    def taps_of(self, function: str) -> Formula | None:
        return ((self.taps,),)

    def explain(self, line: int | None, cause: str) -> str:
        """Reword a driver's error with the user's own file, line and names."""
        cause = _PREFIX.sub("", cause)
        for name, length in self.files:
            if line is not None and 0 < line <= length:
                return f"{name}, line {line}: {cause}"
            line = line and line - length
        return f"{self.name}: {cause}"


def link(program: Program) -> Program:
    """Put a copy of a user's shader in front of `main` for each call of it there."""
    sources = {x.entry.name: x for x in program.sources if isinstance(x, UserSource)}
    if not sources:
        return program
    parts: list[str] = []
    main = program.main
    while match := _CALL.search(main):
        source = sources[match[1]]
        expressions, end = _arguments(main, match.end())
        names = (argument.name for argument in source.arguments)
        given = dict(zip(names, expressions, strict=True), own=f"fx{len(parts)}")
        parts.append(Template(source.text).substitute(given))
        main = main[: match.start()] + Template(source.call).substitute(given) + main[end:]
    return replace(program, main="".join([*parts, main]))


def trial(function: glsl_source.Function) -> Program:
    """A program that calls only this function, to learn whether it compiles."""
    samplers: list[str] = []
    expressions = []
    for argument in function.arguments:
        if argument.type == "sampler2D":
            expressions.append(f"fx_texture_{len(samplers)}")
            samplers.append("FLOAT_2D")
        else:
            expressions.append(f"{argument.type}(fx_pass.v[1].x)")
    main = f"void main() {{ fx_output = {function.name}({', '.join(expressions)}); }}\n"
    return Program((function.source,), main, tuple(samplers))


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """The arguments of the call that opens just before `start`, and where it ends."""
    found: list[str] = []
    depth = 0
    for index in range(start, len(text)):
        if depth == 0 and text[index] in ",)":
            found.append(text[start:index].strip())
            start = index + 1
            if text[index] == ")":
                break
        else:
            depth += (text[index] == "(") - (text[index] == ")")
    return [argument for argument in found if argument], start
