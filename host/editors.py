"""Finds the editors on screen, and lends one to operators that need their own kind."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Area, Scene, Window

from .temp_data import in_scene, overridden

_FIRST_TO_BORROW = ("OUTLINER", "DOPESHEET_EDITOR", "PROPERTIES")


def of_kind(*kinds: str) -> list[tuple[Window, Area]]:
    """The areas of these kinds with their windows; all areas if no kind is given."""
    windows = bpy.context.window_manager.windows
    places = ((window, area) for window in windows for area in window.screen.areas)
    return [place for place in places if not kinds or place[1].type in kinds]


def edit_in(window: Window) -> Any:
    """The scene of a window's sequencers. From Blender 5 on, the workspace chooses it or None."""
    return getattr(window.workspace, "sequencer_scene", window.scene)


def scenes_on_screen() -> set[Scene]:
    """The scene of each window, and that of its sequencers."""
    windows = bpy.context.window_manager.windows
    return {x for window in windows for x in (window.scene, edit_in(window)) if x}


def scene_in(context: Any) -> Any:
    """The scene that the context's editor shows."""
    is_sequencer = context.area and context.area.type == "SEQUENCE_EDITOR" and context.window
    return edit_in(context.window) if is_sequencer else context.scene


@contextmanager
def inside(kind: str, scene: Scene) -> Iterator[Area]:
    """Run in an editor of that kind. If none is on screen, another is one for a moment."""
    context: Any = bpy.context
    window, area = (of_kind(kind) or of_kind(*_FIRST_TO_BORROW) or of_kind())[0]
    with (
        in_scene(scene),  # choosing a window drops the scene from the innermost override
        overridden(area, **({} if area.type == kind else {"ui_type": kind})),
        context.temp_override(window=window, area=area),
        in_scene(scene),
    ):
        yield area
