"""An effect's settings as its `run` gets them, with a record of which ones it read.

A setting that `run` did not read can change without recording the effect again (plan_patch.py).
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...host.errors import PostFXError
from ..graph.params import Values


def _reading_all(method: Callable[..., Any]) -> Any:
    def tracked(self: TrackedValues, *arguments: Any) -> Any:
        self._read.update(dict.keys(self))
        return method(self, *arguments)

    return tracked


class TrackedValues(Values):
    """Read-only values that add each name that is read to the set `read`."""

    def __init__(self, values: Values, read: set[str]) -> None:
        super().__init__(values)
        self._read = read

    def __getitem__(self, name: str) -> Any:
        self._read.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __setitem__(self, name: str, value: Any) -> None:
        raise PostFXError(f"An effect can't change its setting {name!r}; give the value to `draw`")

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (dict(self),)

    # With an `__iter__` of its own, `**values`, `dict(values)` and `|` go by `__getitem__` too.
    __iter__ = _reading_all(dict.__iter__)
    __eq__ = _reading_all(dict.__eq__)
    __ne__ = _reading_all(dict.__ne__)
    __repr__ = _reading_all(dict.__repr__)
    items = _reading_all(dict.items)
    values = _reading_all(dict.values)
