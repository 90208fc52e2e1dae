"""Renders an edit's frame for its preview: the real sequencer, over quick renders of shots.

No handler sees what the preview has drawn. So a copy of the edit is rendered, in which each shot
is a scene of the stub engine: asked for a frame, it renders a small copy of the shot and finishes
that. Copies have no active dependency graph, so no pose of the user's is touched.
"""

from __future__ import annotations

from contextlib import ExitStack, closing
from typing import Any

from bpy.types import Depsgraph, RenderEngine, Scene

from ...frames.raw import RawFrame
from ...host import compat, handlers, temp_data
from ...host.arrays import PixelArray
from ...host.temp_data import assign, scratch_copy, scratch_scene
from ...host.workarounds import render_result, stub_engine
from ...scene.camera import frame_size
from .adjustment_layers import Names, render_strips_over
from .strip_frame import StripFrame
from .strip_history import StripHistory
from .strips import Angle, edit_view, playing_strips

_EEVEE_SAMPLES = 4
_CROPS = ("min_x", "max_x", "min_y", "max_y")
_PLAIN = dict.fromkeys(("use_multiview", "use_stamp", "use_persistent_data"), False)


class _Draft:
    def __init__(self, edit: Scene, percent: int, held: ExitStack) -> None:
        self._edit, self._percent, self._held = edit, percent, held
        self._view = edit_view(edit)
        self._copies: dict[Scene, Scene] = {}
        self._shots: dict[str, tuple[Scene, Angle]] = {}  # by stand-in; the scene is a copy
        self._frame: StripFrame | None = None
        self.errors: list[Exception] = []
        self._engine = held.enter_context(stub_engine.registered(on_layer=self._supply))["engine"]

    def copy_of(self, edit: Scene) -> Any:
        if edit not in self._copies:
            copy = self._copies[edit] = self._held.enter_context(scratch_copy(edit))
            playing = {strip.name for strip in playing_strips(self._edit) if strip.id_data == edit}
            for strip in (x for x in compat.all_strips(copy) if x.name in playing):
                if strip.scene_input == "SEQUENCER":
                    strip.scene = self.copy_of(strip.scene)
                else:
                    self._stand_in_for(strip)
        return self._copies[edit]

    def _supply(self, target: RenderEngine, depsgraph: Depsgraph) -> None:
        scene = depsgraph.scene
        shot, angle = self._shots[scene.name]
        shot.frame_current, shot.frame_subframe = scene.frame_current, scene.frame_subframe
        self._frame = StripFrame(shot, [angle], self._view)
        take = StripHistory(())
        with closing(take.processor):
            picture = self._frame.render_alone(angle, take)
        if picture:
            (pixels,) = picture.views.values()
            result: Any = target.begin_result(0, 0, *frame_size(scene))
            result.layers[0].passes[0].rect.foreach_set(pixels.reshape(-1))
            target.end_result(result)

    def note_evaluation(self, scene: Scene, depsgraph: Depsgraph) -> None:
        if self._frame and scene == self._frame.scene:
            try:
                self._frame.note_evaluation(depsgraph)
            except Exception as error:  # Blender would only print it
                self.errors.append(error)

    def _stand_in_for(self, strip: Any) -> None:
        shot = self._held.enter_context(scratch_copy(strip.scene))
        own = shot.render.resolution_percentage
        percent = max(1, round(own * self._percent / 100))
        assign(shot.render, _PLAIN | {"resolution_percentage": percent, "use_sequencer": False})
        shot.render.use_crop_to_border = False
        if strip.scene_camera:
            shot.timeline_markers.clear()
        self._lower_quality(shot)
        double = self._held.enter_context(scratch_scene(f"shot {len(self._shots)}"))
        sizes = ("resolution_x", "resolution_y", "resolution_percentage", "fps", "fps_base")
        assign(double.render, {name: getattr(shot.render, name) for name in sizes})
        double.render.engine = self._engine
        temp_data.set_range(double, shot.frame_start, shot.frame_end)
        double.camera = strip.scene_camera or shot.camera
        self._shots[double.name] = (shot, Angle.of(strip))
        strip.scene = double
        strip.transform.scale_x *= own / percent
        strip.transform.scale_y *= own / percent
        assign(strip.crop, {x: round(getattr(strip.crop, x) * percent / own) for x in _CROPS})

    def _lower_quality(self, shot: Any) -> None:
        shading = self._edit.render.sequencer_gl_preview
        if shading == "MATERIAL":
            shot.render.engine, shot.eevee.taa_render_samples = compat.EEVEE, _EEVEE_SAMPLES
        elif shading != "RENDERED":
            shot.render.engine, shot.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
        if shading != "RENDERED":
            assign(shot.render, {"use_compositing": False, "use_freestyle": False})


def draft(
    edit: Scene, height: int, hidden: Names = frozenset(), below: PixelArray | None = None
) -> RawFrame:
    """Render the current frame without the edit's own effects, about `height` pixels tall.

    It leaves out the `hidden` strips, and lays the others over `below`.
    """
    percent = min(100, max(1, round(100 * height / edit.render.resolution_y)))
    with ExitStack() as held:
        held.enter_context(stub_engine.unnoticed())
        held.enter_context(render_result.last_slot_chosen())
        temp_data.hold()
        held.callback(temp_data.release)
        made = _Draft(edit, percent, held)
        handlers.listed("frame_change_post").append(lambda x, y: made.note_evaluation(x, y))
        copy = made.copy_of(edit)
        copy.render.resolution_percentage = percent
        raw = render_strips_over(copy, hidden, below)
        if made.errors:
            raise made.errors[0]
        return raw
