"""Finds data-blocks by `name_full`, which tells a linked one from a local namesake."""

from __future__ import annotations

from typing import Any


def find(blocks: Any, full_name: str) -> Any:
    """The block of that name, or None. A bare name finds a linked one if no local one has it."""
    found = blocks.get(full_name) if full_name else None
    if full_name and (found is None or found.library):
        return next((block for block in blocks if block.name_full == full_name), found)
    return found
