"""A cache of limited size, for where `functools.lru_cache` can't serve."""

from __future__ import annotations

from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class BoundedCache(dict[_Key, _Value]):
    """A dict that drops its oldest entry when a new one would exceed `limit`."""

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def __setitem__(self, key: _Key, value: _Value) -> None:
        if key not in self and len(self) >= self._limit:
            self.pop(list(self)[0], None)  # noqa: RUF015  (safe while another thread adds)
        super().__setitem__(key, value)
