"""The shots of an edit get their own effects, each before the sequencer cuts and blends them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Depsgraph, Scene

from ...frames.frame_state import may_have_effects, tag_settings
from ...host import main_thread
from ...host.errors import PostFXError, describe
from ...host.handlers import Others
from ...scene.view_transform import ViewSettings
from ...stack import look_strips
from ...stack.snapshot import read_layer
from ..frame import engine_setup
from ..frame.temp_settings import TempSettings
from .strip_frame import StripFrame
from .strip_history import takes
from .strips import angles_at, edit_view, is_edit, nested_edits, scene_strips, shots_of


class SceneStrips:
    """`step` runs a function on the main thread, and stops the render if that fails."""

    def __init__(self, edit: Scene, step: Callable[..., None], note: Callable[..., None]) -> None:
        self._edit, self._step, self._note = edit, step, note
        self.view: ViewSettings | None = None  # the edit's, if the shots get it before the cut
        self._shots: set[Scene] = set()
        self._is_job = self._runs_up = self._is_on = self.is_cancelled = False
        self._frame: StripFrame | None = None
        self._unread: PostFXError | None = None
        self._has_resumed = threading.Event()

    def begin(self, is_job: bool, is_animation: bool | None) -> None:
        """Raise now what would otherwise go wrong far into the edit."""
        edit, self._is_job = self._edit, is_job
        self._runs_up = not is_job or bool(is_animation)  # F12 is a look at one frame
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
        """The sequencer keeps them from one render to the next, and knows nothing of effects."""
        for strip in scene_strips(self._edit):
            strip.invalidate_cache("RAW")

    def prepare_frame(self, is_on: bool) -> None:
        """After the edit's `render_pre`."""
        self._is_on, self._shots = is_on, set(shots_of(self._edit))
        if is_on and is_edit(self._edit):
            self.view = edit_view(self._edit)
            takes.next_frame()

    def __contains__(self, scene: Scene) -> bool:
        return scene in self._shots

    @property
    def overrides(self) -> list[TempSettings]:
        return [self._frame.overrides] if self._frame else []

    def on_init(self, scene: Scene) -> None:
        if self._is_on and not self.is_cancelled and (self.view or may_have_effects(scene)):
            self._step(lambda: self._start(scene))

    def on_pre(self, others: Others) -> None:
        self._has_resumed.set()
        if self._frame:
            others.call()
            self._step(self._prepare)

    def on_evaluation(self, others: Others, depsgraph: Depsgraph | None) -> None:
        """It must not wait for the main thread; see `main_thread`."""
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
        """Only now can a frame that was cut short be told from one that can't be read."""
        self._has_resumed.set()
        self.is_cancelled |= is_cancelled
        if self._frame or self._unread:
            self._step(self._conclude, even_if_failed=True)

    def restore(self) -> None:
        frame, self._frame = self._frame, None
        if frame:
            frame.restore()
        if self.is_cancelled:  # a frame that was cut short may be in a history
            takes.forget()

    def _start(self, scene: Scene) -> None:
        with _naming(scene):
            self._frame = frame = StripFrame(scene, angles_at(self._edit, scene), self.view)
            if self._runs_up and frame.has_memory:
                # After a run-up Blender believes that nothing renders, until the strip's frame has
                # begun. A preview that drew then would wait for the sequencer, and that for us.
                self._has_resumed.clear()
                if self._is_job:
                    main_thread.stay_until(self._has_resumed)
                frame.run_up()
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
            self._unread = error
        else:
            self.restore()

    def _conclude(self) -> None:
        unread, self._unread = self._unread, None
        self.restore()
        if unread and not self.is_cancelled:
            raise unread


@contextmanager
def _naming(shot: Any) -> Iterator[None]:
    try:
        yield
    except PostFXError as error:
        raise PostFXError(f'Scene "{shot.name}": {describe(error)}') from error
