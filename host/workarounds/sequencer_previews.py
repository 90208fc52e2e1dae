"""Turns the sequencer's previews off during a render job.

One that then draws would wait for the render's thread, or leave its own pictures in the cache.
"""

from __future__ import annotations

from typing import Any

import bpy

from ..temp_data import preferring


class RestingPreviews:
    """Sets the previews to No Display, and back.

    Blender does that itself, but only until any other render, such as one of ours, has ended.
    """

    def __init__(self) -> None:
        self._sizes: dict[int, str] = {}  # the user's, by the address of their editor

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def rest(self) -> None:
        for address, space in _spaces().items():
            if space.proxy_render_size != "NONE":
                self._sizes[address] = space.proxy_render_size
                _set_size(space, "NONE")

    def wake(self) -> None:
        for address, space in _spaces().items():
            if address in self._sizes and space.proxy_render_size == "NONE":
                _set_size(space, self._sizes[address])


def _spaces() -> dict[int, Any]:
    screens: Any = bpy.data.screens
    spaces = (space for screen in screens for area in screen.areas for space in area.spaces)
    return {space.as_pointer(): space for space in spaces if space.type == "SEQUENCE_EDITOR"}


def _set_size(space: Any, size: str) -> None:
    with preferring(bpy.context.preferences.system, sequencer_proxy_setup="MANUAL"):
        space.proxy_render_size = size
