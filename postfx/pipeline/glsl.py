"""GLSL sources, and the signatures of their functions.

A pass is a call to a plain GLSL function. Its parameter list says what to bind, so no uniform is
declared by hand and no name is rewritten.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ..errors import PostFXError

SHADERS = Path(__file__).parent.parent / "shaders"

_INCLUDE = re.compile(r'^#include "(lib/\w+)\.glsl"[ \t]*$', re.MULTILINE)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DEFINITION = re.compile(r"\b(float|vec[234])\s+(\w+)\s*\(([^()]*)\)\s*\{")


@dataclass(frozen=True)
class Argument:
    type: str
    name: str
    is_const: bool

    @cached_property
    def is_compiled_in(self) -> bool:
        """There is one shader for each of its values."""
        return self.is_const and self.type in ("int", "bool")

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Of a number, a vector or a matrix: its columns, and the length of each."""
        length = int(self.type[-1]) if self.type[-1].isdigit() else 1
        return (length if self.type.startswith("mat") else 1, length)


@dataclass(frozen=True, eq=False)
class Function:
    source: Source
    returns: str
    name: str
    arguments: tuple[Argument, ...]

    @cached_property
    def argument_names(self) -> tuple[str, ...]:
        return tuple(argument.name for argument in self.arguments)


@dataclass(frozen=True)
class Source:
    """GLSL functions. It may `#include "lib/<name>.glsl"`; lib/core.glsl is always there."""

    name: str
    text: str

    @cached_property
    def body(self) -> str:
        """The text without includes or comments, line for line."""
        return without_comments(_INCLUDE.sub("", self.text))

    @cached_property
    def includes(self) -> tuple[Source, ...]:
        return tuple(load(name) for name in _INCLUDE.findall(self.text))

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {
            name: Function(self, returns, name, _arguments(parameters))
            for returns, name, parameters in _DEFINITION.findall(self.body)
        }

    def function(self, name: str) -> Function:
        if name not in self.functions:
            raise PostFXError(f"The shader '{self.name}' has no function '{name}'")
        return self.functions[name]

    def with_macros(self, macros: Mapping[str, int]) -> Source:
        defines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
        return Source(self.name, defines + self.text)


@cache
def load(name: str) -> Source:
    """The bundled file shaders/<name>.glsl."""
    return Source(name, (SHADERS / f"{name}.glsl").read_text(encoding="utf-8"))


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n") or " ", text)


def with_includes(sources: Iterable[Source]) -> list[Source]:
    """Each source once, after those that it includes."""
    ordered: dict[Source, None] = {}

    def visit(source: Source) -> None:
        if source not in ordered:
            for include in source.includes:
                visit(include)
            ordered[source] = None

    for source in sources:
        visit(source)
    return list(ordered)


def _arguments(parameters: str) -> tuple[Argument, ...]:
    declarations = (declaration.split() for declaration in parameters.split(","))
    return tuple(
        Argument(words[-2], words[-1], "const" in words) for words in declarations if len(words) > 1
    )
