"""A handler that goes first in its list, and so decides when the others run."""

from __future__ import annotations

import inspect
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .compat import REMOVED_HANDLER_SKIPS_NEXT

Handler = Callable[..., Any]

_PACKAGE = f"{(__package__ or '').rpartition('.')[0]}."


def listed(event: str) -> list[Handler]:
    """An empty one, for an event that this Blender lacks."""
    return getattr(bpy.app.handlers, event, [])


def put_first(event: str, handler: Handler) -> None:
    handlers = listed(event)
    if handlers[:1] != [handler]:
        remove(event, handler)
        handlers.insert(0, handler)


def remove(event: str, handler: Handler) -> None:
    """A script may have cleared the list."""
    if handler in listed(event):
        listed(event).remove(handler)


def has_others(*events: str) -> bool:
    handlers = (handler for event in events for handler in listed(event))
    return any(not str(getattr(x, "__module__", "")).startswith(_PACKAGE) for x in handlers)


class Others:
    """Those that follow `first` in its list, during one event. Left alone, Blender calls them."""

    def __init__(self, event: str, first: Handler, arguments: tuple[Any, ...]) -> None:
        self._event, self._arguments = event, arguments
        self._start = listed(event).index(first) + 1
        self._is_dealt_with = False

    def __bool__(self) -> bool:
        return has_others(self._event)

    def call(self) -> None:
        """Now, in Blender's place."""
        if not self._is_dealt_with:
            self._call_from(listed(self._event), self._start)
            self.withhold()

    def withhold(self) -> None:
        handlers, self._is_dealt_with = listed(self._event), True
        for index in range(self._start, len(handlers)):
            handlers[index] = _skipped_once(handlers, index)

    def call_late(self, event: str) -> None:
        """After `withhold`: those of this event, or of one that takes its place."""
        self._call_from(listed(event), 1)

    def _call_from(self, handlers: list[Handler], index: int) -> None:
        """As in Blender, a handler may edit the list."""
        while index < len(handlers):
            handler, count = handlers[index], len(handlers)
            _call(handler, self._arguments)
            has_moved_up = len(handlers) == count - 1 and handlers[index : index + 1] != [handler]
            if REMOVED_HANDLER_SKIPS_NEXT or not has_moved_up:
                index += 1


@contextmanager
def silenced(*prefixes: str) -> Iterator[None]:
    """For a scratch render, which is no event to anybody."""
    lists = [listed(event) for event in dir(bpy.app.handlers) if event.startswith(prefixes)]
    saved = [list(handlers) for handlers in lists]
    for handlers in lists:
        handlers.clear()
    try:
        yield
    finally:
        for handlers, content in zip(lists, saved, strict=True):
            handlers[:] = content


def _skipped_once(handlers: list[Handler], index: int) -> Handler:
    """Takes a handler's place until Blender's loop gets there, a moment later."""
    handler, thread = handlers[index], threading.get_ident()

    def skip(*arguments: Any) -> None:
        if threading.get_ident() == thread:
            handlers[index] = handler
        else:  # the interface and a render can walk one list at the same time
            _call(handler, arguments)

    return skip


def _call(handler: Handler, arguments: tuple[Any, ...]) -> None:
    takes_one = inspect.isfunction(handler) and handler.__code__.co_argcount == 1
    try:
        handler(*arguments[: 1 if takes_one else 2])
    except Exception:
        traceback.print_exc()
