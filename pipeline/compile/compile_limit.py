"""Limits the time that one redraw spends compiling, which Python can't do in the background."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

_seconds_left: float | None = None


class CompileLimitReached(Exception):
    """Another shader is needed, and the time for compiling is used up."""


class compile_limit:
    """A context in which no compile starts once `seconds` have gone into earlier ones.

    The first always starts, so trying again makes progress. Elsewhere there is no limit.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def __enter__(self) -> None:
        global _seconds_left
        _seconds_left = self._seconds

    def __exit__(self, *_: object) -> None:
        global _seconds_left
        _seconds_left = None


@contextmanager
def compiling() -> Iterator[None]:
    """Count one compile against the limit, or raise `CompileLimitReached`."""
    global _seconds_left
    if _seconds_left is not None and _seconds_left < 0:
        raise CompileLimitReached
    start = time.perf_counter()
    yield
    if _seconds_left is not None:
        _seconds_left -= time.perf_counter() - start
