"""Reads JSON that people type: presets, the clipboard and the headers of ISF shaders."""

from __future__ import annotations

import json
import re
from typing import Any

from ..host.errors import PostFXError

# Group 1 stays: a string, or a comma with no item before it. The rest is a trailing comma.
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?|[\[{]\s*+,)|,(?=\s*+[\]}])', re.DOTALL)


def parse(text: str | bytes, first_line: int = 1, allows_repeats: bool = False) -> Any:
    """Reads JSON that may have a comma after a last item, and tabs or line breaks in a string.

    `first_line` is the line of its file on which the text starts. A key that occurs twice is
    refused; with `allows_repeats`, its last value counts.
    """
    try:
        if isinstance(text, bytes):
            text = text.decode(json.detect_encoding(text))
        # A space takes the comma's place, so that an error keeps its position.
        plain = _TRAILING_COMMA.sub(lambda match: match[1] or " ", text)
        hook = None if allows_repeats else _without_repeats
        return json.loads(plain, strict=False, object_pairs_hook=hook)
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 30].partition("\n")[0].rstrip()
        place = repr(found) if found else "the end"
        cause = f"{error.msg.removesuffix(' at')} at {place}"
        line = first_line + error.lineno - 1
        raise PostFXError(f"line {line}: not valid JSON: {cause}") from error
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise PostFXError(f"line {line}: not valid JSON: save the file as UTF-8") from error
    except PostFXError:
        raise
    except (ValueError, RecursionError) as error:
        raise PostFXError(f"not valid JSON: {error}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    unique: dict[str, Any] = {}
    for key, value in pairs:
        if key in unique:
            raise PostFXError(f'the key "{key:.60}" stands twice')
        unique[key] = value
    return unique
