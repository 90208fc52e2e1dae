"""Gives each shot of an edit its own effects, before the sequencer cuts and blends them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Depsgraph, Scene

from ...frames.frame_state import may_have_effects, tag_settings
from ...host.errors import PostFXError, describe
from ...host.handlers import Others
from ...scene.view_transform import ViewSettings
from ...stack import look_strips
from ...stack.snapshot import read_layer
from ..frame import engine_setup
from ..frame.temp_settings import TempSettings
from .strip_frame import StripFrame
from .strip_history import strip_histories
from .strips import angles_at, edit_view, is_edit, nested_edits, scene_strips, shots_of

_LONGEST_START = 10.0  # seconds from a strip's `render_init` to its `render_pre`


class SceneStrips:
    """Follows the renders that the sequencer starts for an edit's scene strips.

    `step` runs a function on the main thread, and stops the render if that fails.
    """

    def __init__(self, edit: Scene, step: Callable[..., None], note: Callable[..., None]) -> None:
        self._edit, self._step, self._note = edit, step, note
        self.view: ViewSettings | None = None  # the edit's, if the shots get it before the cut
        self._shots: set[Scene] = set()
        self._has_preroll = self._is_on = self.is_cancelled = False
        self._frame: StripFrame | None = None
        self._read_error: PostFXError | None = None

    def begin(self, is_job: bool, is_animation: bool | None) -> None:
        """Raise now what would otherwise go wrong far into the edit."""
        edit = self._edit
        self._has_preroll = not is_job or bool(is_animation)  # F12 is a look at one frame
        for inner in filter(may_have_effects, nested_edits(edit)):
            raise PostFXError(
                f'The strip of "{inner.name}" would lose that scene\'s effects, since its Input is '
                "Sequencer. Lay them on this edit as a look strip, or turn them off"
            )
        for item in edit.postfx.effects if edit.postfx.enabled else ():
            if item.on_strips and item.enabled and item.show_render:
                look_strips.check(read_layer(item))
        for shot in filter(may_have_effects, shots_of(edit)):
            with _naming(shot):
                tag_settings(shot)
                engine_setup.check(shot)
        self.forget_pictures()

    def forget_pictures(self) -> None:
        """Drop the sequencer's cache, which outlasts a render and knows nothing of effects."""
        for strip in scene_strips(self._edit):
            strip.invalidate_cache("RAW")

    def prepare_frame(self, is_on: bool) -> None:
        """Note which shots the frame has, after the edit's `render_pre`."""
        self._is_on, self._shots = is_on, set(shots_of(self._edit))
        if is_on and is_edit(self._edit):
            self.view = edit_view(self._edit)
            strip_histories.next_frame()

    def __contains__(self, scene: Scene) -> bool:
        return scene in self._shots

    @property
    def overrides(self) -> list[TempSettings]:
        return [self._frame.overrides] if self._frame else []

    def on_init(self, scene: Scene) -> None:
        if self._is_on and not self.is_cancelled and (self.view or may_have_effects(scene)):
            # After a pre-roll Blender believes that nothing renders, until the strip's frame has
            # begun. A preview that drew then would wait for the sequencer, and that for us.
            self._step(lambda: self._start(scene), next_within=_LONGEST_START)

    def on_pre(self, others: Others) -> None:
        if self._frame:
            others.call()
            self._step(self._prepare)

    def on_evaluation(self, others: Others, depsgraph: Depsgraph | None) -> None:
        """Read a shot's evaluated scene. This must not wait for the main thread."""
        frame = self._frame
        if frame:
            others.call()
        if frame and depsgraph and depsgraph.mode == "RENDER" and depsgraph.scene == frame.scene:
            try:
                with _naming(frame.scene):
                    frame.note_evaluation(depsgraph)
            except Exception as error:
                self._note(error)

    def on_post(self) -> None:
        if self._frame:
            self._step(self._hand_over)

    def on_end(self, is_cancelled: bool) -> None:
        """End a shot's frame. Only now can a cancelled one be told from one that can't be read."""
        self.is_cancelled |= is_cancelled
        if self._frame or self._read_error:
            self._step(self._conclude, even_if_failed=True)

    def restore(self) -> None:
        frame, self._frame = self._frame, None
        if frame:
            frame.restore()
        if self.is_cancelled:  # a frame that was cut short may be in a history
            strip_histories.forget()

    def _start(self, scene: Scene) -> None:
        with _naming(scene):
            self._frame = frame = StripFrame(scene, angles_at(self._edit, scene), self.view)
            if self._has_preroll and frame.has_memory:
                frame.render_preroll()
                self.is_cancelled |= frame.is_cancelled

    def _prepare(self) -> None:
        if self._frame:
            with _naming(self._frame.scene):
                self._frame.prepare()

    def _hand_over(self) -> None:
        assert self._frame
        try:
            with _naming(self._frame.scene):
                self._frame.hand_over()
        except PostFXError as error:
            self._read_error = error
        else:
            self.restore()

    def _conclude(self) -> None:
        unread, self._read_error = self._read_error, None
        self.restore()
        if unread and not self.is_cancelled:
            raise unread


@contextmanager
def _naming(shot: Any) -> Iterator[None]:
    try:
        yield
    except PostFXError as error:
        raise PostFXError(f'Scene "{shot.name}": {describe(error)}') from error
