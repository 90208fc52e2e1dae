"""GLSL sources, and the signatures of their functions.

A pass is a call to a plain GLSL function. Its parameter list says what to bind, so no uniform is
declared by hand and no name is rewritten.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache, cached_property
from pathlib import Path

from ...host.errors import PostFXError
from . import cost

SHADERS = Path(__file__).parents[2] / "shaders"

_INCLUDE = re.compile(r'^#include "(lib/\w+)\.glsl"[ \t]*$', re.MULTILINE)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DEFINITION = re.compile(r"\b(float|vec[234])\s+(\w+)\s*\(([^()]*)\)\s*\{")
_ANY_DEFINITION = re.compile(r"^\w+ (\w+)\(", re.MULTILINE)
_CALL = re.compile(r"\b(\w+)\(")
_TAPS = re.compile(r"@taps ([\w.+* ]+?) \*/\s*\w+\s+(\w+)")
_TRAITS = re.compile(r"/\* @(?!taps)([\w ]+) \*/\s*(?:/\* @taps.*\s*)?\w+\s+(\w+)")


class Trait(Flag):
    """What the optimizer may assume of a function in lib/, declared as `/* @cheap */`."""

    CHEAP = auto()  # quicker to compute again in each pass than to store
    UNCHECKED = auto()  # what it gives is stored as it is: a copy, or for a buffer that clamps
    BLEND = auto()  # (before, after, amount), and just `after` at an amount of 1
    FILTER = auto()  # a weighted sum of `source`, so it needs no more channels or bits than that
    SUMS = auto()  # is summed over many pixels of its input; see lib/fused_downsample.glsl
    COUNTS_TURNS = auto()  # a user's, whose result is stored; see execute/loop_budget.py


@dataclass(frozen=True)
class Argument:
    """One parameter of a GLSL function."""

    type: str
    name: str
    is_const: bool

    @cached_property
    def is_compiled_in(self) -> bool:
        """Whether its value is a compile-time constant, with one shader variant for each."""
        return self.is_const and self.type in ("int", "bool")

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number of columns of its type, and the length of each. A float has (1, 1)."""
        length = int(self.type[-1]) if self.type[-1].isdigit() else 1
        return (length if self.type.startswith("mat") else 1, length)


@dataclass(frozen=True, eq=False)
class Function:
    """The signature of a GLSL function that a pass can call."""

    source: Source
    returns: str
    name: str
    arguments: tuple[Argument, ...]
    traits: Trait = Trait(0)  # noqa: RUF009
    outputs: tuple[Argument, ...] = ()  # its `out` parameters, which come last

    @cached_property
    def argument_names(self) -> tuple[str, ...]:
        return tuple(argument.name for argument in self.arguments)

    @cached_property
    def taps(self) -> cost.Formula:
        """The most that it costs for one pixel."""
        has_sampler = len(self.pixel_inputs) < len(self.arguments)
        usual = cost.USUAL_TAPS if has_sampler else cost.PER_PIXEL_TAPS
        return self.source.taps_of(self.name) or ((usual,), *self.source.helpers_taps(self.name))

    @cached_property
    def pixel_inputs(self) -> tuple[int, ...]:
        """The indices of the arguments that would read an image only at the pass's own pixel."""
        return tuple(i for i, x in enumerate(self.arguments) if not x.type.startswith("sampler"))


@dataclass(frozen=True)
class Source:
    """A file of GLSL functions. It may `#include "lib/<name>.glsl"`, and always has lib/core."""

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
        found = {}
        for returns, name, parameters in _DEFINITION.findall(self.body):
            ins, _, outs = f" {parameters}".replace(",", ", ").partition(" out ")
            traits = self._traits(name)
            found[name] = Function(self, returns, name, _arguments(ins), traits, _arguments(outs))
        return found

    def function(self, name: str) -> Function:
        if name not in self.functions:
            raise PostFXError(f"The shader '{self.name}' has no function '{name}'")
        return self.functions[name]

    def taps_of(self, function: str) -> cost.Formula | None:
        """The cost that a function declares, if it does."""
        return self._taps.get(function)

    def helpers_taps(self, function: str) -> cost.Formula:
        """The plain numbers that are declared by what a function calls, directly or not."""
        sources = with_includes([self])
        reached, pending = {function}, [function]
        while pending:
            caller = pending.pop()
            new = {x for source in sources for x in source._calls.get(caller, ())} - reached
            reached |= new
            pending += new
        declared = (source._taps.get(name, ()) for source in sources for name in sorted(reached))
        return tuple(x[0] for x in declared if len(x) == 1 and str not in map(type, x[0]))

    def with_macros(self, macros: Mapping[str, int]) -> Source:
        defines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
        return Source(self.name, defines + self.text)

    @cached_property
    def _taps(self) -> dict[str, cost.Formula]:
        return {name: cost.parse(text) for text, name in _TAPS.findall(self.text)}

    @cached_property
    def _calls(self) -> dict[str, list[str]]:
        """The names that each function calls."""
        _, *parts = _ANY_DEFINITION.split(self.body)
        return {
            name: _CALL.findall(text) for name, text in zip(parts[::2], parts[1::2], strict=True)
        }

    def _traits(self, function: str) -> Trait:
        return Trait(0)


class _Library(Source):
    """A file of shaders/lib/. Only its functions may declare traits."""

    def _traits(self, function: str) -> Trait:
        declared = (words for words, name in _TRAITS.findall(self.text) if name == function)
        return Trait(sum(Trait[word.upper()].value for word in next(declared, "").split()))


@cache
def load(name: str) -> Source:
    """The bundled file shaders/<name>.glsl."""
    kind = _Library if name.startswith("lib/") else Source
    return kind(name, (SHADERS / f"{name}.glsl").read_text(encoding="utf-8"))


def without_comments(text: str) -> str:
    """The text with its comments blanked, and its line numbers unchanged."""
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
