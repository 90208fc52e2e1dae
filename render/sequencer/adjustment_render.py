"""Applies an edit's look strips on final frames."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from bpy.types import Scene

from ...frames.finish import Destination
from ...frames.processor import FrameProcessor
from ...frames.raw import RawFrame
from ...host import compat
from ...host.arrays import PixelArray
from ...host.temp_data import assign, scratch_copy
from ...host.workarounds.sequencer_previews import RestingPreviews
from ...pipeline.record.effect import Stack
from ...scene import fcurves
from ..frame.temp_settings import TempSettings
from .adjustment_layers import AdjustmentLayers, Names, hide, render_strips_over
from .strip_history import strip_histories
from .strips import strip_settings, strips_at_frame


class AdjustmentRender:
    """Hides the strips above each look, and then renders them in a copy of the edit."""

    def __init__(self, edit: Scene, is_job: bool) -> None:
        self.previews = RestingPreviews()
        self._edit, self._is_job = edit, is_job
        self._tiers = AdjustmentLayers()
        self._copy: Scene | None = None  # scratch data lasts as long as the render
        self._settings: dict[tuple[str, str], dict[str, Any]] = {}

    @property
    def renders_again(self) -> bool:
        return any(tier.hidden is not None for tier in self._tiers.looks)

    def prepare_frame(self, overrides: TempSettings) -> None:
        self._tiers = AdjustmentLayers.of(self._edit)
        hide(self._tiers.hidden_at_first, overrides)

    def lay(
        self, raw: RawFrame, stack: Stack, destination: Destination
    ) -> tuple[RawFrame, Stack, Destination]:
        return self._tiers.lay(raw, stack, destination, self._processor_of, self._render_over)

    def _processor_of(self, uid: str) -> FrameProcessor:
        key = (self._edit.name_full, uid)
        return (strip_histories.nearest(key) or strip_histories.start(key)).processor

    def _render_over(self, hidden: Names, below: PixelArray) -> RawFrame:
        if self._is_job:
            self.previews.rest()
        if self._copy is None:
            with scratch_copy(self._edit) as self._copy:
                self._copy.postfx.enabled = False
            self._settings = _settings_of(compat.all_strips(self._edit))
        _follow_animation(self._copy, self._edit)
        self._follow_scripts(self._copy)
        return render_strips_over(self._copy, hidden, below)

    def _follow_scripts(self, copy: Scene) -> None:
        """Copy what a handler has changed in a strip, such as a timecode."""
        for (name, part), now in _settings_of(strips_at_frame(self._edit)).items():
            strip, then = compat.all_strips(copy).get(name), self._settings.get((name, part), now)
            self._settings[name, part] = now
            changes = {key: value for key, value in now.items() if value != then.get(key)}
            if strip and changes:
                assign(getattr(strip, part) if part else strip, changes)


def _settings_of(strips: Iterable[Any]) -> dict[tuple[str, str], dict[str, Any]]:
    """The strips' settings, by their name and part."""
    return {
        (strip.name, part): strip_settings(getattr(strip, part) if part else strip, ("mute",))
        for strip in strips
        if strip.type != "SOUND"
        for part in ("", "transform")
    }


def _follow_animation(copy: Scene, edit: Scene) -> None:
    """Copy the animated values. Blender animates no strip of a scene that is not active."""
    copy.frame_current = edit.frame_current
    for path in fcurves.animated_paths(edit):
        owner, _, name = path.rpartition(".")
        if path.startswith("sequence_editor.") and name.isidentifier():
            with suppress(ValueError):  # its strip is gone
                assign(copy.path_resolve(owner), {name: edit.path_resolve(path)})
