"""Makes a render's depth agree with its picture: behind clear panes, and under EEVEE's blur."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..geometry.depth_layers import from_lens, from_panes
from ..geometry.depth_layers.from_lens import Blur
from ..geometry.extract.collect import ShapeCache
from ..geometry.extract.motion import Motion, may_deform, may_move, motion_between
from ..geometry.extract.shapes import Instances, is_pane
from ..host.arrays import PixelArray
from ..pipeline import Input
from ..pipeline.graph.frame import Camera, Rect
from ..scene.sampling import Sampling, sampling_of
from .frame_state import Shot, active_camera, read_cameras
from .raw import RawFrame, update_rendered

_INSTANT = 1e-3  # of a frame: an engine's times are off by less


@dataclass(frozen=True)
class _Moment:
    time: float  # in frames after the rendered one
    shot: Shot
    shapes: list[Instances]


class SeenDepth:
    """Follows the evaluations of one frame, and then corrects its depth.

    With motion blur, an engine evaluates the scene where the shutter opens and in its middle, and
    those two give the motion. With neither panes nor EEVEE's blur, only glass objects are read.
    """

    def __init__(self, scene: Scene, camera: Object | None = None) -> None:
        """`camera` replaces the scene's own."""
        self._scene, self._camera = scene, camera
        self._cache = ShapeCache()
        self._frame: float | None = None
        self._sampling: Sampling | None = None  # None if there is nothing to correct
        self._has_panes = False
        self._opening: _Moment | None = None
        self._middle: _Moment | None = None

    def note_evaluation(self, depsgraph: Depsgraph) -> None:
        """Read what is needed of this moment. The first one is the frame itself."""
        evaluated = depsgraph.scene_eval
        now = evaluated.frame_current + evaluated.frame_subframe
        if self._frame is None:
            self._frame = now
            self._begin(depsgraph)
        if self._sampling is None:
            return
        time, middle = now - self._frame, self._sampling.middle
        is_opening = time < (self._opening.time if self._opening else middle) - _INSTANT
        is_middle = (
            not self._middle or abs(time - middle) < abs(self._middle.time - middle) - _INSTANT
        )
        if is_opening or is_middle:
            shot = read_cameras(self._scene, depsgraph, self._camera)
            moment = _Moment(time, shot, self._shapes(depsgraph, is_middle))
            self._opening = moment if is_opening else self._opening
            self._middle = moment if is_middle else self._middle

    def evaluate(self, depsgraph: Depsgraph, set_frame: Callable[[int, float], object]) -> None:
        """Evaluate the frame and its shutter times, if the render itself was not followed."""
        frame = depsgraph.scene_eval.frame_current
        self.note_evaluation(depsgraph)
        if not (self._sampling and self._sampling.shutter):
            return
        try:
            for time in (self._sampling.middle, self._sampling.opens):
                whole, part = divmod(frame + time, 1)
                set_frame(int(whole), part)
                self.note_evaluation(depsgraph)
        finally:
            set_frame(frame, 0.0)

    def correct(self, frame: RawFrame) -> None:
        """Correct each view's depth, and its depth layers if it has any."""
        sampling, middle, opening = self._sampling, self._middle, self._opening
        if not (sampling and middle) or frame.lacking({Input.DEPTH}):
            return
        motion = motion_between(opening.shapes, middle.shapes, 1) if opening else Motion([], 1)
        for name, view in frame.views.items():
            camera = middle.shot.camera(name)
            if earlier := opening and opening.shot.camera(name):
                camera = replace(camera, previous=earlier.projection @ earlier.view)
            is_still = camera.previous in (None, camera.projection @ camera.view)
            is_blurred = sampling.widest_bokeh or motion.movers or not is_still
            aperture = sampling.aperture(camera.lens)
            blur = Blur(aperture, sampling.widest_bokeh, motion) if is_blurred else None
            update_rendered(view, partial(_corrected, sampling, middle.shapes, blur, camera))

    def _begin(self, depsgraph: Depsgraph) -> None:
        self._camera = self._camera or active_camera(self._scene)
        camera = self._camera and self._camera.evaluated_get(depsgraph)
        sampling = sampling_of(self._scene, depsgraph.view_layer, camera)
        glass = self._cache.collect_glass(depsgraph, like=self._scene) if sampling else []
        self._has_panes = any(map(is_pane, glass))
        if sampling and (self._has_panes or sampling.adds_blur):
            self._sampling = sampling

    def _shapes(self, depsgraph: Depsgraph, is_middle: bool) -> list[Instances]:
        """All shapes if they are to be drawn behind panes, and else those that may move."""
        assert self._sampling
        if self._middle:
            self._cache.outdate({x.name_full for x in depsgraph.objects if may_deform(x)})
        if self._has_panes and is_middle:
            return self._collect(depsgraph, lambda *_: True)
        objects = (x for x in depsgraph.objects if x.type not in ("CAMERA", "LIGHT"))
        if not (self._sampling.shutter and any(map(may_move, objects))):
            return []
        return self._collect(depsgraph, lambda shown, owner: may_move(shown) or may_move(owner))

    def _collect(self, depsgraph: Depsgraph, where: Callable[[Any, Any], bool]) -> list[Instances]:
        def is_chosen(shown: Any, owner: Any) -> bool:  # a viewport's graph has what renders hide
            return not owner.hide_render and where(shown, owner)

        return self._cache.collect(depsgraph, frozenset(), like=self._scene, where=is_chosen)


def may_correct(scene: Scene) -> bool:
    """Whether the scene's settings leave anything to correct. It evaluates nothing."""
    found = (sampling_of(scene, layer, active_camera(scene)) for layer in scene.view_layers)
    return any(x and (x.adds_blur or ShapeCache().has_glass()) for x in found)


def _corrected(
    sampling: Sampling,
    shapes: list[Instances],
    blur: Blur | None,
    camera: Camera,
    inputs: Mapping[Hashable, PixelArray],
    rect: Rect,
) -> dict[Hashable, PixelArray]:
    found = {}
    if any(map(is_pane, shapes)):
        in_passes = blur if sampling.blurs_passes else None
        found = from_panes.find(inputs, shapes, camera, rect, sampling.filter_width, in_passes)
    if blur and not sampling.blurs_passes and Input.LAYERS in inputs:
        found |= from_lens.find({**inputs, **found}, blur, camera, rect, inputs[Input.DEPTH])
        found[Input.BLUR] = np.maximum(found[Input.BLUR], inputs.get(Input.BLUR, 0))
    return found
