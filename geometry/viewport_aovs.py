"""Depth, normals, masks and motion for a 3D view: the engine's where it has them, else drawn."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from bpy.types import Depsgraph, SpaceView3D
from gpu.types import GPUTexture

from ..pipeline import Input
from ..pipeline.graph.frame import Box, Camera, Rect, frame_uniforms
from ..pipeline.graph.params import Selection
from ..scene.selections import members, screen_grab_members
from .depth_repair import eevee_keep_depth, skipped_bounds
from .depth_repair.budget import affordable
from .depth_repair.cycles_overlay_depth import to_draw_beside
from .depth_repair.repair import DepthBuffer, DepthKind, EngineDepth
from .extract.collect import ShapeCache
from .extract.motion import Motion, motion_between, without_jumps
from .extract.shapes import Instances
from .raster.raster import GeometryPass

_Kept = TypeVar("_Kept")


@dataclass(frozen=True)
class SceneState:
    """A scene as a 3D view shows it now."""

    depsgraph: Depsgraph
    space: SpaceView3D
    shapes: ShapeCache
    revision: Hashable  # differs after any change to what is seen
    number: int
    depth_kind: DepthKind  # of the view's buffer, if it is of any use
    is_cut: bool = False  # nothing has moved here from an earlier frame
    is_at_rest: bool = True  # there is time to draw a heavy scene

    @property
    def pace(self) -> str:
        return "at rest" if self.is_at_rest else "in motion"


@dataclass(frozen=True)
class ViewRect:
    camera: Camera
    box: Box  # of the view's buffers
    rect: Rect  # the camera frame, relative to the box


class ViewInputs:
    """Collects and draws only what the needs call for, and only after it has changed."""

    def __init__(self) -> None:
        self._engine_depth = EngineDepth()
        self._pass, self._guide = GeometryPass(), GeometryPass()
        self._kept: dict[str, tuple[object, Any]] = {}
        self._scene: list[Instances] = []
        self._number: int | None = None
        self._motion: Motion | None = None
        self._depth: GPUTexture | None = None
        self.wants_eevees_depth = False  # it keeps none now, and ours would be wrong
        self.wants_rest = False  # the depth would be better for a redraw at rest

    def get(
        self,
        needs: set[Hashable],
        moment: SceneState,
        framing: ViewRect,
        buffer: Callable[[], DepthBuffer] | None,
        is_held: bool = False,
    ) -> dict[Hashable, GPUTexture]:
        """`buffer` if it is of any use. `is_held`: its depth from last time is the better one."""
        is_eevee = moment.depth_kind is DepthKind.SLOPE_BIASED
        is_silent = bool(buffer) and is_eevee and not moment.space.overlay.show_overlays
        is_silent = is_silent and not eevee_keep_depth.is_kept(moment.depsgraph)
        buffer = None if is_silent else buffer
        if moment.depth_kind is DepthKind.PLAIN and not self._can_use_plain_meshes(needs, moment):
            buffer = None
        drawn_needs = needs - {Input.VELOCITY} - ({Input.DEPTH} if buffer else set())
        if drawn_needs or Input.VELOCITY in needs:
            self.follow(needs, moment)
        else:
            self._number = None
        # Where a material's holes are known only from the engine's depth, each sample changes them.
        asks_engine = bool(drawn_needs) and any(x.shape.opacity.asks_depth for x in self._scene)
        self.wants_eevees_depth = is_silent and any(
            x.shape.opacity.takes_engine for x in self._scene
        )
        if not (buffer and (Input.DEPTH in needs or asks_engine)):
            self._depth, self.wants_rest = None, False
        elif not (is_held and self._depth):
            self._depth = self._from_buffer(buffer(), needs, moment, framing)
        camera, size, rect = framing.camera, framing.box[2:], framing.rect

        inputs: dict[Hashable, GPUTexture] = {}
        if drawn_needs:
            chosen = [members(need) for need in needs if isinstance(need, Selection)]
            key = (
                object() if asks_engine and buffer else (self._scene, drawn_needs, chosen, framing)
            )
            inputs |= self._keep(
                "drawn",
                key,
                lambda: self._pass.draw(self._scene, drawn_needs, camera, size, rect, self._depth),
            )
        if self._depth:
            inputs[Input.DEPTH] = self._depth
        if Input.VELOCITY in needs and self._motion and self._motion.movers and not camera.panorama:
            depth = inputs[Input.DEPTH]
            inputs[Input.VELOCITY] = self._pass.velocity(self._motion, camera, size, rect, depth)
        return inputs

    def follow(self, needs: set[Hashable], moment: SceneState) -> None:
        """Collect the scene's shapes. Those of the frame before then give the motion."""
        unseen = screen_grab_members(needs)
        scene = self._keep(
            "scene",
            (moment.revision, unseen),
            lambda: moment.shapes.collect(moment.depsgraph, unseen, moment.space),
        )
        last, number = self._scene, self._number
        self._scene, self._number = scene, moment.number
        if Input.VELOCITY not in needs or number is None or moment.is_cut:
            self._motion = None
        elif moment.number > number:
            motion = motion_between(last, scene, moment.number - number)
            self._motion = without_jumps(motion, moment.depsgraph, moment.number)
        elif moment.number < number or (
            scene is not last and self._motion and motion_between(last, scene, 1).movers
        ):
            self._motion = None  # an edit is no motion

    def free(self) -> None:
        if not self._kept:
            return
        for part in (self._engine_depth, self._pass, self._guide):
            part.free()
        self._kept.clear()
        self.wants_eevees_depth = self.wants_rest = False
        self._scene, self._number, self._motion, self._depth = [], None, None, None

    def _can_use_plain_meshes(self, needs: set[Hashable], moment: SceneState) -> bool:
        """They only save drawing the scene, which masks and normals need anyway."""
        if moment.is_at_rest or not needs <= {Input.DEPTH, Input.VELOCITY}:
            return False
        return self._to_draw(moment) is not None

    def _to_draw(self, moment: SceneState) -> frozenset[str] | None:
        """The objects that guide the buffer; None for all."""
        depsgraph, overlay = moment.depsgraph, moment.space.overlay
        has_grid = overlay.show_overlays and overlay.show_floor

        def choose() -> frozenset[str] | None:
            if moment.depth_kind is DepthKind.PLAIN:
                return to_draw_beside(depsgraph, moment.shapes, has_grid)
            return affordable(depsgraph, moment.is_at_rest, has_grid)

        key = (moment.revision, moment.depth_kind, has_grid)
        return self._keep(f"budget {moment.pace}", key, choose)

    def _from_buffer(
        self, buffer: DepthBuffer, needs: set[Hashable], moment: SceneState, framing: ViewRect
    ) -> GPUTexture:
        """Guided by the shapes that we can draw exactly, or by the cheap ones among them."""
        depsgraph, space, unseen = moment.depsgraph, moment.space, screen_grab_members(needs)
        camera, size, rect = framing.camera, framing.box[2:], framing.rect
        only, kind = self._to_draw(moment), moment.depth_kind
        self.wants_rest = only is not None and not moment.is_at_rest

        def collect() -> tuple[list[Instances], Any]:
            scene = moment.shapes.collect(depsgraph, unseen, space, only)
            exact = [
                x for x in scene if kind is DepthKind.PLAIN or not x.shape.opacity.takes_engine
            ]
            if len(exact) < len(scene):
                return exact, None
            if only is None:
                return exact, skipped_bounds.NO_CORNERS
            return exact, skipped_bounds.corners_of(depsgraph, only)

        key = (moment.revision, unseen, kind, only)
        scene, corners = self._keep("all" if only is None else moment.pace, key, collect)
        drawn = self._keep(
            "guide",
            (scene, framing),
            lambda: self._guide.guide(scene, camera, size, rect),
        )
        facts = frame_uniforms(camera, rect, size)
        extent = skipped_bounds.extent_of(corners, camera, rect)
        return self._engine_depth.of(buffer, kind, framing.box, facts, drawn, extent)

    def _keep(self, name: str, key: object, make: Callable[[], _Kept]) -> _Kept:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = (key, make())
        return self._kept[name][1]
