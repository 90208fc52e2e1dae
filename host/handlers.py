"""Blender's lists of handlers. Ours go first in them, and so decide when the others run."""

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
    """An event's list of handlers; an empty one if this Blender lacks the event."""
    return getattr(bpy.app.handlers, event, [])


def put_first(event: str, handler: Handler) -> None:
    handlers = listed(event)
    if handlers[:1] != [handler]:
        remove(event, handler)
        handlers.insert(0, handler)


def remove(event: str, handler: Handler) -> None:
    """Remove a handler, unless a script has cleared the list already."""
    if handler in listed(event):
        listed(event).remove(handler)


def has_others(*events: str) -> bool:
    """Whether a script or another add-on has a handler for one of these events."""
    return any(not _is_ours(handler) for event in events for handler in listed(event))


def call_others(event: str, *arguments: Any) -> None:
    """Call the handlers that follow ours, for an event that we tell them of ourselves."""
    handlers = listed(event)
    _call_from(handlers, 1 if handlers and _is_ours(handlers[0]) else 0, arguments)


def _is_ours(handler: Handler) -> bool:
    return str(getattr(handler, "__module__", "")).startswith(_PACKAGE)


class Others:
    """The handlers after `first` in its list, during one event. Left alone, Blender calls them."""

    def __init__(self, event: str, first: Handler, arguments: tuple[Any, ...]) -> None:
        self._event, self._arguments = event, arguments
        self._start = listed(event).index(first) + 1
        self._is_dealt_with = False

    def __bool__(self) -> bool:
        return has_others(self._event)

    def call(self) -> None:
        """Call them now, in Blender's place."""
        if not self._is_dealt_with:
            _call_from(listed(self._event), self._start, self._arguments)
            self.withhold()

    def withhold(self) -> None:
        """Keep Blender from calling them for this event."""
        handlers = listed(self._event)
        for index in () if self._is_dealt_with else range(self._start, len(handlers)):
            handlers[index] = _skipped_once(handlers, index)
        self._is_dealt_with = True


def _call_from(handlers: list[Handler], index: int, arguments: tuple[Any, ...]) -> None:
    """Call a list's handlers from `index` on. As in Blender, a handler may edit the list."""
    while index < len(handlers):
        handler, count = handlers[index], len(handlers)
        _call(handler, arguments)
        has_moved_up = len(handlers) == count - 1 and handlers[index : index + 1] != [handler]
        if REMOVED_HANDLER_SKIPS_NEXT or not has_moved_up:
            index += 1


@contextmanager
def silenced(*prefixes: str) -> Iterator[None]:
    """Empty the lists of all events whose names start with one of `prefixes`, for a while."""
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
    """A stand-in for a handler, which puts that back when Blender's loop calls it."""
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
