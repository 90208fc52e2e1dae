"""Finds how often a plain `for` loop turns, such as `for (int i = 0; i < N; i++)`."""

from __future__ import annotations

from collections.abc import Callable

from .syntax import Assignment, Chain, Declaration, Expression, Loop, Token, Unary

# Up to here no sum overflows, and a float still counts in steps of `_LEAST_STEP`.
_LARGEST, _LEAST_STEP = 2**12, 2**-8
_DIRECTIONS = {"<": 1, "<=": 1, "++": 1, "+=": 1, ">": -1, ">=": -1, "--": -1, "-=": -1}


def counter_of(loop: Loop) -> str:
    """The name of the one `int` or `float` that the loop declares, or ""."""
    match loop.start:
        case Declaration(_, Token("int" | "float"), None, [declarator]) if not declarator.lengths:
            return declarator.name.text
    return ""


def most_turns(loop: Loop, number: Callable[[Expression], float | None]) -> int | None:
    """An upper bound, if only the loop's step changes its counter. `number` evaluates constants."""
    counter = counter_of(loop)
    if not (counter and isinstance(loop.start, Declaration)):
        return None
    match loop.condition:
        case Chain(Token(name), [("<" | "<=" | ">" | ">=" as comparison, limit)]) if (
            name == counter
        ):
            last = number(limit)
        case _:
            return None
    step: float | None
    match loop.step:
        case Unary("++" | "--" as sign, Token(name)) if name == counter:
            step = 1
        case Assignment(Token(name), "+=" | "-=" as sign, amount) if name == counter:
            step = number(amount)
        case _:
            return None
    initializer = loop.start.declarators[0].initializer
    first = 0 if initializer is None else number(initializer)
    if first is None or last is None or step is None:
        return None
    step *= _DIRECTIONS[sign] * _DIRECTIONS[comparison]
    least_step = 1 if loop.start.type.text == "int" else _LEAST_STEP
    if not (least_step <= step <= _LARGEST and abs(first) <= _LARGEST and abs(last) <= _LARGEST):
        return None
    return max(int((last - first) * _DIRECTIONS[comparison] / step), 0) + 1
