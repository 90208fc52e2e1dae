"""What a render with effects does to its scene and its frames. under_way.py says when."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import replace

from bpy.types import Scene

from ...frames.finish import Destination, finish
from ...frames.frame_state import read_shot, tag_settings
from ...frames.raw import RawFrame
from ...frames.tile import Tile
from ...host import handlers, temp_data
from ...host.errors import PostFXError
from ...host.temp_data import plain_settings, set_range
from ...host.workarounds import render_result
from ...pipeline.record.effect import Stack
from ...scene.view_transform import ViewSettings
from ..frame import engine_setup, layer_guess, overscan, preroll
from ..frame.frame_capture import FrameCapture
from ..frame.preroll import history
from ..frame.request import RenderRequest
from ..frame.temp_settings import TempSettings
from ..result.regrade import KeptFrame, shown
from ..sequencer.adjustment_render import StripLooks
from ..sequencer.scene_strips import SceneStrips
from ..sequencer.strips import is_edit
from .deferred_frames import PutOff
from .frame_output import Delivery
from .launch_mode import Caller
from .main_thread_steps import Steps
from .output_redirect import Redirect


class Work:
    def __init__(
        self, scene: Scene, caller: Caller, order: RenderRequest | None, steps: Steps
    ) -> None:
        self.scene, self.caller, self._steps = scene, caller, steps
        self.is_ordered, self.order = order is not None, order or RenderRequest()
        self.is_animation = bool(order.frames) if order else None  # None until we can tell
        self.is_in_frame = self.is_finish_due = False
        self.overrides = TempSettings(scene)
        self.strips = SceneStrips(scene, steps.run, steps.note)
        self.looks = StripLooks(scene, caller is Caller.JOB)
        self.put_off = PutOff(scene)
        self.redirect: Redirect | None = None
        self.delivery: Delivery | None = None
        self.capture: FrameCapture | None = None
        self.unread: PostFXError | None = None  # of a frame that nobody may have wanted
        self.held = ExitStack()
        self.held.callback(self.put_off.close)
        self.held.callback(self.looks.previews.wake)
        self._users_range = (scene.frame_start, scene.frame_end) if order else None
        self._settings_at_start: object = None
        self._frame: KeptFrame | None = None
        self._tile: Tile | None = None
        self._may_name_layer = caller is not Caller.COMMAND_LINE and layer_guess.is_possible(scene)

    @property
    def are_frames_heard(self) -> bool:
        return not (self.order.is_run_up or self.put_off or self._steps.is_stopped)

    @property
    def saves_frames_as_job(self) -> bool:
        """Ctrl+F12, or the like. Whether a script wants any file shows only after a frame."""
        is_saved = getattr(self.scene.render, "save_output", True) and not self.order.is_run_up
        is_elsewhere = self.order.path or self.order.raw_only
        return bool(
            self.caller is Caller.JOB and self.is_animation and is_saved and not is_elsewhere
        )

    @property
    def _is_cut_short(self) -> bool:
        return self.looks.renders_again and self.strips.is_cancelled

    def take_charge(self) -> Redirect:
        temp_data.hold()
        self.held.callback(temp_data.release)
        self.redirect = self.held.enter_context(closing(Redirect(self.scene, self.overrides)))
        return self.redirect

    def begin(self) -> None:
        tag_settings(self.scene)
        engine_setup.check(self.scene, self.order.raw_only)
        self.strips.begin(self.caller is Caller.JOB, self.is_animation)
        if self._may_name_layer:  # Blender would merge the last result's layers in, twice each
            render_result.discard(self.scene)

    def open_delivery(self) -> None:
        self.delivery = Delivery(self.scene, self.order, self.is_animation is not False)
        self._settings_at_start = plain_settings(self.scene.render, skip=("filepath",))

    def add_margin(self) -> None:
        """Blender reads the border once, after `render_init`. A run-up must have the same size."""
        if self.order.raw_only or self._steps.is_cancelled or is_edit(self.scene):
            return
        if self.is_ordered or not self.caller.only_looks():
            self._tile = overscan.tile_of(self.scene)
        if self._tile:
            overscan.widen(self._tile, self.overrides)

    def cover_start(self) -> None:
        if self.redirect:
            is_unheard = self.caller is Caller.JOB and not self.is_animation
            self.redirect.cover_start(
                self.is_animation, self.order.overwrites, self._may_name_layer or is_unheard
            )

    def enter_frame(self) -> None:
        scene = self.scene
        self.restore()
        if self._steps.is_stopped or not (self.delivery and self.redirect):
            return
        self.delivery.check()
        if self.put_off or self._lacks_history():
            self.put_off.add(scene.frame_current)
            self.order = replace(self.order, path=self.redirect.video())
        elif self.delivery.awaits_video_name and (target := self.redirect.video()):
            self.delivery.open_video(target)

    def _lacks_history(self) -> bool:
        """F12 is a look at one frame. A script or a job is put off until Blender has let go."""
        scene, is_f12 = self.scene, self.caller is Caller.JOB and not self.is_animation
        if self.is_ordered or is_f12 or not preroll.has_memory(scene):
            return False
        if not preroll.is_due(scene, read_shot(scene).stack):
            return False
        if self.caller is Caller.COMMAND_LINE:
            raise PostFXError(
                f"Frame {scene.frame_current} lacks the frames that its effects remember, since a "
                "script has cleared the render_init handlers; use `--command postfx render`"
            )
        return True

    def prepare_frame(self) -> None:
        scene = self.scene
        try:
            if not (self._steps.error or self._steps.is_stopped or self.put_off):
                self.capture = FrameCapture(scene, read_shot(scene).stack, self.overrides)
            self.strips.prepare_frame(is_on=self.capture is not None)
            if self.capture:
                self.looks.prepare_frame(self.overrides)
            if self._tile:
                overscan.widen(self._tile, self.overrides)
        finally:
            self.put_off.prepare_frame(self.overrides)
            if self.capture is None or self.order.is_run_up:
                engine_setup.mute_file_outputs(scene, self.overrides)
            if self.redirect:
                self.redirect.cover_frame(self.is_animation)

    def finish_frame(self) -> None:
        scene, capture, redirect = self.scene, self.capture, self.redirect
        self.is_finish_due = False
        if not redirect:
            return
        redirect.uncover()
        captured, problem = None, None
        try:
            if capture and not self._steps.error:
                captured = capture.read(self._may_name_layer, redirect.image(), self._tile)
        except PostFXError as error:
            problem = error
        self.restore()
        written = redirect.written(self.is_animation)
        if self.is_animation is None:
            self.is_animation = not written.is_still if written else redirect.is_past_write
        if problem and (written or self.is_animation):
            raise problem
        self.unread = problem
        self.order = replace(self.order, writes_still=written is not None)
        is_size_free = not scene.render.is_movie_format  # skipping makes Blender read it again
        if self.put_off and self.is_animation and (is_size_free or self._has_same_settings()):
            self.put_off.skip_the_rest()
        if captured:
            raw, shot, passes = captured
            raw.is_displayed = self.strips.view is not None
            raw, shot.stack, destination = self._lay_looks(raw, shot.stack)
        if captured and self.delivery and not (self._steps.error or self._is_cut_short):
            self.delivery.keep_raw(raw, written)
            if not self.order.raw_only:
                processor, colors = history.of(scene), destination.colors
                picture = finish(raw, shot.stack, processor, destination)
                self.delivery.write(picture, passes, written)
                is_own = self.strips.view or colors != ViewSettings.for_output(scene)
                self._frame = KeptFrame(
                    shot, processor, raw, passes, picture, colors if is_own else None
                )
                shown.keep(scene, self._frame)
                if self._is_result_awaited():
                    shown.load()
        redirect.clear()

    def _lay_looks(self, raw: RawFrame, stack: Stack) -> tuple[RawFrame, Stack, Destination]:
        destination = Destination.of(self.scene, self.strips.view and self.strips.view.standard)
        self.is_in_frame = self.looks.renders_again  # shots above a look are rendered only now
        try:
            return self.looks.lay(raw, stack, destination)
        finally:
            self.is_in_frame = False

    def catch_up(self) -> None:
        if self.is_finish_due:
            self.finish_frame()

    def _is_result_awaited(self) -> bool:
        is_asked = self.are_frames_heard and handlers.has_others("render_post", "render_write")
        return is_asked and (not self.is_animation or self._may_copy_settings_again())

    def _may_copy_settings_again(self) -> bool:
        """As Blender does when its Render Result is replaced. Later frames must not notice."""
        render = self.scene.render
        is_whole = not render.use_border or (render.use_crop_to_border and not self._tile)
        is_made_anew = not (render.use_single_layer or is_edit(self.scene))
        return self._has_same_settings() and is_whole and is_made_anew

    def _has_same_settings(self) -> bool:
        return plain_settings(self.scene.render, skip=("filepath",)) == self._settings_at_start

    def take_over_video(self) -> None:
        assert self.delivery and self.redirect
        self.delivery.open_video(self.redirect.take_over_video())
        if self._frame and self._frame.picture and self._frame.passes:
            self.delivery.write(self._frame.picture, self._frame.passes, None)

    def restore(self) -> None:
        self.capture = None
        self.strips.restore()
        self.overrides.restore()
        if self._users_range:  # an order borrows the scene's range until Blender has read it
            set_range(self.scene, *self._users_range)
            self._users_range = None

    def close_files(self) -> None:
        if self.redirect:
            self.redirect.uncover()
        try:
            if self.delivery:
                self.delivery.close()
        except PostFXError as error:
            self._steps.note(error)
