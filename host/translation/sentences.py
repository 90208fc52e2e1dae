"""Translates a finished English message as it is shown, by finding the entry that it was made from.

Errors and notes are also stored, printed and read by scripts, so they stay English until then. The
entry 'There is no look "{title}"' stands for each message that has a name in that place.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from bpy.app.translations import pgettext_iface

from . import contexts

# These placeholders hold a message of their own. Any other holds a name or a number, which is kept.
NESTED = ("cause", "error", "expected", "obstacle", "reason", "route", "text", "what", "why")
TWO_SENTENCES, ABOUT_EFFECT = "{first}. {second}", "{name}: {error}"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BREAK = re.compile(r"[.:] ")
_BREAKS_IN_ENTRY = 8  # the most that are tried as its end, with those of the names before it
_MOST_BREAKS = 100  # a longer text, such as a compiler's log, stays English
_entries: set[str] = set()


class _Message(NamedTuple):
    entry: str
    values: dict[str, _Message | str]
    context: str = contexts.GENERAL


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))


def know(entries: Iterable[str]) -> None:
    """Sets the English texts that have a translation in some language."""
    _entries.clear()
    _entries.update(entries)
    _patterns.cache_clear()
    _parse.cache_clear()


def translated(text: str, lookup: Callable[..., str | None] = pgettext_iface) -> str:
    """Returns a message in the user's language. `lookup` chooses which preference decides that."""

    def filled(message: _Message | str) -> str:
        if isinstance(message, str):
            return message
        entry = lookup(message.entry, message.context) or message.entry
        if not message.values:
            return entry
        return _PLACEHOLDER.sub(lambda found: filled(message.values[found[1]]), entry)

    return filled(_parse(text) or text)


@lru_cache(maxsize=256)
def _parse(text: str) -> _Message | None:
    """Finds the entries of a message, which may have several sentences."""
    breaks = list(_BREAK.finditer(text))
    if len(breaks) > _MOST_BREAKS:
        return None
    if whole := _match(text):
        return whole
    for found in breaks[:_BREAKS_IN_ENTRY]:
        head, tail = text[: found.start()], text[found.end() :]
        if found[0] == ". " and (first := _parse_one(head)):
            return _Message(TWO_SENTENCES, {"first": first, "second": _parse(tail) or tail})
    if breaks and (rest := _parse(text[breaks[0].end() :])):
        head = text[: breaks[0].start()]
        if breaks[0][0] == ". ":
            return _Message(TWO_SENTENCES, {"first": head, "second": rest})
        return _about(head, rest)
    return None


def _parse_one(text: str) -> _Message | None:
    """Finds one entry, which may follow names, as in "Bloom: it has no type"."""
    if whole := _match(text):
        return whole
    found = _BREAK.search(text)
    rest = _parse_one(text[found.end() :]) if found and found[0] == ": " else None
    return _about(text[: found.start()], rest) if found and rest else None


def _about(name: str, error: _Message) -> _Message:
    return _Message(ABOUT_EFFECT, {"name": _Message(name, {}, contexts.EFFECT), "error": error})


def _match(text: str) -> _Message | None:
    if text in _entries:
        return _Message(text, {})
    for entry, pattern in _patterns():
        if found := pattern.fullmatch(text):
            return _Message(entry, {name: _value(name, x) for name, x in found.groupdict().items()})
    return None


def _value(name: str, text: str) -> _Message | str:
    is_message = name in NESTED and " " in text  # one word is a name
    return (_parse(text) if is_message else None) or text


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Returns a pattern for each entry with placeholders, those with the most fixed text first."""
    entries = filter(placeholders, _entries - {TWO_SENTENCES, ABOUT_EFFECT})
    ordered = sorted(entries, key=lambda entry: (-len(_PLACEHOLDER.sub("", entry)), entry))
    return [(entry, _pattern(entry)) for entry in ordered]


def _pattern(entry: str) -> re.Pattern[str]:
    parts, seen = _PLACEHOLDER.split(entry), set()
    pattern = re.escape(parts[0])
    for name, fixed in zip(parts[1::2], parts[2::2], strict=True):
        # A name must not swallow the next sentence, or the prefix of its own.
        value = ".+?" if name in NESTED else f"(?:(?!{_BREAK.pattern}).)*?"
        pattern += (f"(?P={name})" if name in seen else f"(?P<{name}>{value})") + re.escape(fixed)
        seen.add(name)
    return re.compile(pattern)
