"""Finds the first error in a shader compiler's log. Every driver words it differently."""

from __future__ import annotations

import re

_LOCATED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\d+:(\d+)\(\d+\): (?:preprocessor )?error: *(.+)",  # Mesa: 0:12(5): error: ...
        r"\d*\((\d+)\) ?: (?:fatal )?error(?: \w+)?: *(.+)",  # NVIDIA: 0(12) : error C1008: ...
        r"error: [\w.]+:(\d+): *(.+)",  # AMD, Intel and glslang: ERROR: 0:12: ...
        r":(\d+)(?::\d+)?: (?:\w+ )?error: *(.+)",  # Metal and Blender 5: file:12:5: error: ...
    )
)
# Blender 4 prints the numbered line first, and the message below it.
_ECHOED = re.compile(r" *(\d+) \| ")
_UNLOCATED = re.compile(r"\berror\b(?: \w+| ?\(#\d+\))?:? +(.+)", re.IGNORECASE)


def first_error(log: str) -> tuple[int | None, str]:
    """The line number, where the log has one, and the message."""
    echoed = None
    lines = log.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if match := _ECHOED.match(line):
            echoed = int(match[1])
        elif "pyGPU_Shader" in line:
            continue
        elif match := next(filter(None, (form.search(line) for form in _LOCATED)), None):
            return int(match[1]), match[2].strip()
        elif match := _UNLOCATED.search(line):
            cause = match[1].strip()
            rest = following.rpartition("|")[2].strip() if cause.endswith(":") else ""
            return echoed, f"{cause} {rest}".strip()
    return None, "the driver gave no reason"
