"""The tree that GLSL is read into."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class SourceError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class Token(NamedTuple):
    text: str
    line: int

    @property
    def is_word(self) -> bool:
        return self.text.isidentifier()


@dataclass
class Group:
    inner: Expression


@dataclass
class Unary:
    operator: str
    operand: Expression
    is_postfix: bool = False


@dataclass
class Chain:
    """Binary operators, applied from left to right. It is flat, since a sum can be very long."""

    first: Expression
    rest: list[tuple[str, Expression]]


@dataclass
class Assignment:
    target: Expression
    operator: str
    value: Expression


@dataclass
class Conditional:
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass
class CallExpression:
    """Of a function or a constructor. An array's constructor has `lengths`."""

    name: Token
    lengths: Lengths
    arguments: list[Expression]


@dataclass
class Index:
    of: Expression
    index: Expression


@dataclass
class Member:
    of: Expression
    name: str


@dataclass
class Length:
    of: Expression


@dataclass
class Braces:
    items: list[Expression]


Expression = (
    Token
    | Group
    | Unary
    | Chain
    | Assignment
    | Conditional
    | CallExpression
    | Index
    | Member
    | Length
    | Braces
)
Lengths = list[Expression | None]  # an array's, outermost first; None for `[]`


@dataclass
class Struct:
    name: str
    members: list[Declaration]


@dataclass
class Declarator:
    name: Token
    lengths: Lengths  # those after the name, and then those after the type
    initializer: Expression | None = None
    initializer_text: str = ""


@dataclass
class Declaration:
    qualifiers: frozenset[str]
    type: Token
    struct: Struct | None  # if the type is defined here
    declarators: list[Declarator]
    lines: tuple[int, int]  # the first and the last


@dataclass
class Return:
    value: Expression | None
    line: int


@dataclass
class Case:
    label: Expression


@dataclass
class Switch:
    subject: Expression
    body: list[Statement]


@dataclass
class Phrase:
    """Any other statement: keywords and signs, and what stands between them. It is a scope."""

    parts: list[str | Expression | Statement]


Statement = Declaration | Return | Case | Switch | Phrase


@dataclass
class Definition:
    """A function. The declarator holds its name, and the lengths of an array that it returns."""

    head: Declaration
    parameters: list[Declaration]
    body: Statement | None  # a prototype has none
