"""The places where PostFX depends on the English that Blender prints.

Blender tells these things in no other way. test_messages.py provokes each of them.
"""

from __future__ import annotations

from bpy.app.translations import pgettext_rpt


def is_frame_time(status: object) -> bool:
    """Whether `render_stats` got the line that follows a frame's write, "Time: 00:01.20 …"."""
    return str(status).startswith("Time:")


def saved_path(line: str) -> str | None:
    """The path in a console line such as "Saved: '/out/0001.png'"; None for any other line."""
    _, found, rest = line.partition("Saved: '")
    return rest.rstrip().removesuffix("'") if found else None


def is_unread_cache(printed: str) -> bool:
    """Whether Open Cached Render has printed that it failed. It returns FINISHED either way."""
    return "cannot read" in printed.lower()


def cause_of(error: Exception) -> str:
    """The report of an operator that has failed, without the "Error: " that `bpy.ops` adds."""
    return str(error).removeprefix(f"{pgettext_rpt('Error')}: ").strip()
