"""An effect's settings as its `run` gets them: they tell afterwards which of them it looked at."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...host.errors import PostFXError
from ..graph.params import Values


def _looking_at_all(method: Callable[..., Any]) -> Any:
    def watched(self: WatchedValues, *arguments: Any) -> Any:
        self._seen.update(dict.keys(self))
        return method(self, *arguments)

    return watched


class WatchedValues(Values):
    def __init__(self, values: Values, seen: set[str]) -> None:
        """Adds the names to `seen`."""
        super().__init__(values)
        self._seen = seen

    def __getitem__(self, name: str) -> Any:
        self._seen.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __setitem__(self, name: str, value: Any) -> None:
        raise PostFXError(f"An effect can't change its setting {name!r}; give the value to `draw`")

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (dict(self),)

    # With an `__iter__` of its own, `**values`, `dict(values)` and `|` go by `__getitem__` too.
    __iter__ = _looking_at_all(dict.__iter__)
    __eq__ = _looking_at_all(dict.__eq__)
    __ne__ = _looking_at_all(dict.__ne__)
    __repr__ = _looking_at_all(dict.__repr__)
    items = _looking_at_all(dict.items)
    values = _looking_at_all(dict.values)
