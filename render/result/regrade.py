"""The finished frame in the Render Result, graded again whenever the stack changes."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from bpy.types import Scene

from ...files.images.multilayer_exr import COMPOSITE
from ...frames.finish import Destination, FinishedFrame, finish
from ...frames.frame_state import Shot, collect_geometry, draw_missing, read_shot, scene_depsgraph
from ...frames.output.multilayer import RenderPasses
from ...frames.processor import FrameProcessor
from ...frames.raw import RawFrame
from ...host import main_thread
from ...host.errors import PostFXError, describe
from ...host.ui_text import popup
from ...host.workarounds import render_result
from ...pipeline import Input
from ...pipeline.record.effect import Stack
from ...scene.view_transform import ViewSettings
from ...stack.look_strips import without_looks
from ...stack.snapshot import snapshot
from ..frame import engine_setup
from ..frame.preroll import history
from .image_editor_overlay import cover
from .result_layout import ResultLayout

Settings = tuple[Stack, ViewSettings | None]

_SETTLED = 1.0  # seconds without a change, after which the metadata is put back


@dataclass
class KeptFrame:
    """A rendered frame, with all that it takes to finish it again."""

    shot: Shot
    processor: FrameProcessor
    raw: RawFrame | None = None  # None until an effect is added to a render that had none
    passes: RenderPasses | None = None  # None too for a playblast
    picture: FinishedFrame | None = None
    colors: ViewSettings | None = None  # a playblast's or an edit's own; else the scene's count
    is_stamped: bool = False  # by Blender, which is before the effects


class Shown:
    def __init__(self) -> None:
        self.error = ""
        self._frame: KeptFrame | None = None
        self.forget()

    def forget(self) -> None:
        """On any thread."""
        frame, self._frame = self._frame, None
        if frame and not history.owns(frame.processor):
            main_thread.offer(frame.processor.close)
        self._place = (0, 0, 0)  # the scene's `session_uid`, the frame and the slot
        self._is_loaded = self._has_metadata = True
        self._seen: Settings | None = None
        self._graded_with: Settings | None = None
        self._seen_at = 0
        self._changed_at = 0.0
        self._plain: tuple[str, int] | None = None
        self._is_recomposited = False

    def keep(self, scene: Scene, frame: KeptFrame) -> None:
        self.forget()
        self._frame = frame
        self._place = (scene.session_uid, scene.frame_current, render_result.slot())
        self._is_loaded = self._has_metadata = frame.picture is None
        self._graded_with, self._seen_at = _settings(frame.shot.stack, scene), scene.frame_current

    def load(self, with_metadata: bool = False) -> None:
        """With metadata only once Blender's render has let go."""
        frame, scene = self._frame, self._scene()
        if not (frame and frame.picture and scene):
            return
        result = ResultLayout(scene, frame.picture, frame.passes)
        try:
            if with_metadata and not self._has_metadata and result.is_worth_an_engine:
                render_result.replace_as_engine(
                    scene, partial(result.write, is_completed=True), result.complete
                )
            elif not self._is_loaded:
                render_result.replace(scene, partial(result.write, is_completed=False))
            if result.displayed is not None and not bpy.app.background:
                cover.keep(render_result.slot(), result.displayed, frame.picture.colors)
        finally:
            self._is_loaded = True
            self._has_metadata |= with_metadata

    def report(self, message: str) -> None:
        self.error = message
        popup("PostFX stopped the render", message)

    def note_edit(self) -> None:
        """Any edit may have moved a volume, so the next poll reads the whole stack."""
        self._seen = None

    def note_plain_render(self, scene: Scene) -> None:
        """On any thread. An effect that is added later can still finish it."""
        self._plain = (scene.name, scene.frame_current)

    def note_composite(self) -> None:
        """Editing the compositor after a render lays a new, unprocessed picture on top."""
        self._is_recomposited = True

    def keep_up(self) -> None:
        """Polled. At rest it only compares the list's values, while an editor shows a render."""
        if self._plain:
            self._keep_plain(*self._plain)
        frame, scene = self._frame, self._scene()
        if not (frame and scene and (frame.raw or scene.postfx.effects)):
            return
        try:
            if self._is_recomposited:
                self._take_composite(scene, frame)
            if render_result.is_on_screen():
                self._regrade(scene, frame)
            if not self._has_metadata and time.monotonic() - self._changed_at > _SETTLED:
                self.load(with_metadata=True)
        except (PostFXError, OSError) as error:
            self.error = describe(error)

    def _scene(self) -> Scene | None:
        """None while another slot is chosen: Blender holds only the last one with the scene."""
        uid, _, slot = self._place
        is_chosen = self._frame and slot in (0, render_result.slot())
        return next((x for x in bpy.data.scenes if is_chosen and x.session_uid == uid), None)

    def _keep_plain(self, name: str, number: int) -> None:
        scene, self._plain = bpy.data.scenes.get(name), None
        if scene and scene.frame_current == number:
            self.keep(
                scene,
                KeptFrame(read_shot(scene), FrameProcessor(), is_stamped=scene.render.use_stamp),
            )

    def _take_composite(self, scene: Scene, frame: KeptFrame) -> None:
        self._is_recomposited = False
        if not (frame.raw and frame.picture and frame.passes):
            return
        if frame.passes.picture_layer != COMPOSITE:  # it was made of the finished picture
            return
        frame.raw = frame.raw.without_margin()  # the compositor has seen only the border
        on_top = engine_setup.read_render_result(scene, "OPEN_EXR")
        for name, view in frame.raw.views.items():
            color = on_top.get("", "Combined", name, "RGBA")
            is_new = color is not None and color.shape == view.color.shape
            if color is None or not is_new or np.array_equal(color, frame.picture.views[name]):
                return
            view.color = color
            frame.passes.layers.set(COMPOSITE, "Combined", name, color)
        self._finish(scene, frame, read_shot(scene).stack)

    def _regrade(self, scene: Scene, frame: KeptFrame) -> None:
        seen, self._seen = self._seen, _settings(snapshot(scene), scene)
        was_at, self._seen_at = self._seen_at, scene.frame_current
        if seen == self._seen:
            return
        stack = read_shot(scene).stack
        graded_with, self._graded_with = self._graded_with, _settings(stack, scene)
        # Moving in time changes animated values, but that is no edit of the rendered frame.
        if graded_with == self._graded_with or was_at != self._seen_at:
            return
        if stack.layers or frame.raw:
            self._finish(scene, frame, stack)

    def _finish(self, scene: Scene, frame: KeptFrame, stack: Stack) -> None:
        if frame.raw is None:
            layers = engine_setup.read_render_result(scene)
            frame.raw = engine_setup.raw_frame(scene, layers, frame.shot, set(Input))
            frame.raw.number = self._place[1]
            frame.passes = RenderPasses(
                layers, layers.main(engine_setup.layer_order(scene, frame.shot))[0]
            )
        stack = without_looks(scene, stack)  # they are in the raw frame, under its titles
        needs = stack.needs()
        missing = frame.raw.lacking(needs - {Input.VELOCITY})
        if missing and scene.frame_current == frame.raw.number:
            draw_missing(frame.raw, missing, collect_geometry(scene_depsgraph(scene), needs))
        destination = Destination.of(scene, frame.colors)
        destination = replace(destination, stamp=None if frame.is_stamped else destination.stamp)
        frame.picture = finish(frame.raw, stack, frame.processor, destination)
        self._is_loaded = self._has_metadata = False
        self._changed_at, self.error = time.monotonic(), ""
        self.load()


shown = Shown()


def _settings(stack: Stack, scene: Scene) -> Settings:
    """Blender follows the view transform by itself, unless the stack holds it."""
    stack = without_looks(scene, stack)
    is_held = stack.is_display_referred or stack.adds_light
    return stack, ViewSettings.for_output(scene) if is_held else None
