"""What names stand for at one place in the code."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from .constants import Constant
from .glsl_types import Type, Value, converts


@dataclass(frozen=True)
class Overload:
    """One signature of a function."""

    name: str  # as it is written out
    returns: Type
    parameters: tuple[Type, ...]
    outputs: frozenset[int] = frozenset()  # the places of `out` and `inout` parameters

    def misfit(self, arguments: Sequence[Value]) -> int | None:
        """How many arguments it has to convert; None if it can't take them."""
        if len(arguments) != len(self.parameters):
            return None
        pairs = [(x.type, kind) for x, kind in zip(arguments, self.parameters, strict=True)]
        if not all(not given or converts(given, wanted) for given, wanted in pairs):
            return None
        return sum(given != wanted for given, wanted in pairs)


class Scope:
    """The symbol table: the variables, constants, structs and functions that are in scope."""

    def __init__(self, values: Mapping[str, Value], offered: Mapping[str, list[Overload]]) -> None:
        self.values = ChainMap({}, dict(values))
        self.constants: ChainMap[str, Constant | None] = ChainMap()
        self.structs: ChainMap[str, str] = ChainMap()
        self.functions: dict[str, list[Overload]] = {}  # the user's own
        self.offered = offered

    @contextmanager
    def inner(self) -> Iterator[None]:
        tables = (self.values, self.constants, self.structs)
        for table in tables:
            table.maps.insert(0, {})
        yield
        for table in tables:
            del table.maps[0]

    def fitting(self, name: str, arguments: Sequence[Value]) -> list[Overload]:
        """The overloads that can take the arguments. The user's own come first."""
        candidates = (*self.functions.get(name, ()), *self.offered.get(name, ()))
        return [x for x in candidates if x.misfit(arguments) is not None]

    def overload(self, name: str, arguments: Sequence[Value]) -> Overload | None:
        """The overload that fits the arguments best. The user's own wins a tie."""
        fitting = self.fitting(name, arguments)
        return min(fitting, key=lambda x: x.misfit(arguments) or 0, default=None)
