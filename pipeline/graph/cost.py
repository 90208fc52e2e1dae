"""A model of what a call costs the GPU, for keeping each draw short.

The unit is a tap: one texture fetch with the arithmetic around it, 64 operations in all. An
integrated GPU of today (Iris Xe, at 70 % of its peak) does some 10^10 taps a second.

A function that may take far more than `USUAL_TAPS` for a pixel says so on the line above it, as a
sum of products of numbers and its own parameters: `/* @taps 9 * samples + 150 */`.
A helper may declare a plain number, which its callers inherit unless they declare their own.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

OPERATIONS_PER_TAP = 64
PER_PIXEL_TAPS = 2  # of a function that has no sampler
USUAL_TAPS = 16  # of one that has
MAX_TURNS = 2**18  # of all loops of a user's shader, for one pixel; a turn is worth one tap

Formula = tuple[tuple[float | str, ...], ...]  # a sum of products of numbers and parameters' names


def parse(text: str) -> Formula:
    products = ([factor.strip() for factor in term.split("*")] for term in text.split("+"))
    return tuple(tuple(x if x.isidentifier() else float(x) for x in term) for term in products)


@cache
def constant(formula: Formula) -> float | None:
    """The formula's value, or None if that depends on a parameter."""
    has_names = any(isinstance(factor, str) for term in formula for factor in term)
    return None if has_names else evaluate(formula, {})


def evaluate(formula: Formula, arguments: Mapping[str, Any]) -> float:
    """The formula's value. A vector counts as its largest component."""

    def size(factor: float | str) -> float:
        value: Any = arguments[factor] if isinstance(factor, str) else factor
        return float(max(map(abs, value)) if hasattr(value, "__len__") else abs(value))

    return sum(math.prod(map(size, term)) for term in formula)
