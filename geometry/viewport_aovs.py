"""Depth, normals, masks and motion vectors (AOVs) for a viewport.

Depth is the engine's, repaired, where it has one. The geometry pass draws the rest: only for
effects that read it, and only after the view or an object has changed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from bpy.types import Depsgraph, SpaceView3D
from gpu.types import GPUTexture

from ..pipeline import Input
from ..pipeline.graph.frame import Box, Camera, Rect, pack_frame_uniforms
from ..pipeline.graph.params import Selection
from ..scene.engines import Engine, engine_of
from ..scene.selections import members, screen_grab_members
from .depth_repair import eevee_keep_depth, eevee_pixel_size, skipped_bounds
from .depth_repair.budget import affordable
from .depth_repair.overlay_depth import to_draw_beside
from .depth_repair.repair import DepthBuffer, DepthKind, DepthRepair
from .extract.collect import ShapeCache
from .extract.engine_rules import rules_of
from .extract.motion import Motion, motion_between, without_jumps
from .extract.shapes import Instances, is_pane
from .raster.raster import GeometryPass
from .raster.through_panes import PaneRemover, ThroughPanes

_Cached = TypeVar("_Cached")


@dataclass(frozen=True)
class SceneState:
    """A scene as a 3D view shows it now."""

    depsgraph: Depsgraph
    space: SpaceView3D
    shapes: ShapeCache
    revision: Hashable  # differs after any change to what is seen
    number: int
    depth_kind: DepthKind  # of the view's buffer
    is_cut: bool = False  # nothing has moved here from an earlier frame
    is_at_rest: bool = True  # there is time to draw a heavy scene

    @property
    def pace(self) -> str:
        return "at rest" if self.is_at_rest else "in motion"


@dataclass(frozen=True)
class ViewRect:
    """The part of a viewport that gets effects, and its camera."""

    camera: Camera
    box: Box  # of the view's buffers
    rect: Rect  # the camera frame, relative to the box


class ViewInputs:
    """Gives one view the inputs that its stack needs, and caches them between redraws."""

    def __init__(self) -> None:
        self._repair = DepthRepair()
        self._pass, self._guide = GeometryPass(), GeometryPass()
        self._through_panes, self._pane_remover = ThroughPanes(), PaneRemover()
        self._cache: dict[str, tuple[object, Any]] = {}
        self._scene: list[Instances] = []
        self._number: int | None = None
        self._motion: Motion | None = None
        self._depth: GPUTexture | None = None
        self.wants_eevees_depth = False  # EEVEE keeps none now, and a material needs it
        self.wants_full_pixels = False  # a material needs EEVEE's depth, and so a Pixel Size of 1
        self.wants_rest = False  # a redraw at rest would afford more objects

    def get(
        self,
        needs: set[Hashable],
        state: SceneState,
        view_rect: ViewRect,
        buffer: Callable[[], DepthBuffer] | None,
        is_held: bool = False,
    ) -> dict[Hashable, GPUTexture]:
        """The textures for `needs`.

        `buffer` fetches the view's depth buffer, if that is of any use. With `is_held`, the depth
        from last time is kept, as `EeveeHold` keeps the color.
        """
        self.wants_full_pixels = self._needs_full_pixels(state)
        is_eevee = state.depth_kind is DepthKind.SLOPE_BIASED
        lacks_depth = bool(buffer) and is_eevee and not state.space.overlay.show_overlays
        lacks_depth = lacks_depth and not eevee_keep_depth.is_kept(state.depsgraph)
        buffer = None if lacks_depth else buffer
        if state.depth_kind is DepthKind.OVERLAY and not self._can_use_overlay_depth(needs, state):
            buffer = None
        drawn_needs = needs - {Input.VELOCITY} - ({Input.DEPTH} if buffer else set())
        if drawn_needs or Input.VELOCITY in needs:
            self.follow(needs, state)
        else:
            self._number = None
        # Where a material's holes are known only from the engine's depth, each sample changes them.
        asks_engine = bool(drawn_needs) and any(x.shape.opacity.asks_depth for x in self._scene)
        self.wants_eevees_depth = lacks_depth and any(
            x.shape.opacity.takes_engine for x in self._scene
        )
        if not (buffer and (Input.DEPTH in needs or asks_engine)):
            self._depth, self.wants_rest = None, False
        elif not (is_held and self._depth):
            self._depth = self._from_buffer(buffer(), needs, state, view_rect)
        camera, size, rect = view_rect.camera, view_rect.box[2:], view_rect.rect

        inputs: dict[Hashable, GPUTexture] = {}
        if drawn_needs:
            chosen = [members(need) for need in needs if isinstance(need, Selection)]
            key = (
                object()
                if asks_engine and buffer
                else (self._scene, drawn_needs, chosen, view_rect)
            )
            inputs |= self._cached("drawn", key, lambda: self._draw(drawn_needs, view_rect))
        if self._depth:
            inputs[Input.DEPTH] = self._without_panes(self._depth, needs, state, view_rect)
        if Input.VELOCITY in needs and self._motion and self._motion.movers and not camera.panorama:
            depth = inputs[Input.DEPTH]
            inputs[Input.VELOCITY] = self._pass.velocity(self._motion, camera, size, rect, depth)
        return inputs

    def follow(self, needs: set[Hashable], state: SceneState) -> None:
        """Collect the scene's shapes, and find their motion since the frame before."""
        screen_grabs = screen_grab_members(needs)
        scene = self._cached(
            "scene",
            (state.revision, screen_grabs),
            lambda: state.shapes.collect(state.depsgraph, screen_grabs, state.space),
        )
        last, number = self._scene, self._number
        self._scene, self._number = scene, state.number
        if Input.VELOCITY not in needs or number is None or state.is_cut:
            self._motion = None
        elif state.number > number:
            motion = motion_between(last, scene, state.number - number)
            self._motion = without_jumps(motion, state.depsgraph, state.number)
        elif state.number < number or (
            scene is not last and self._motion and motion_between(last, scene, 1).movers
        ):
            self._motion = None  # an edit is no motion

    def free(self) -> None:
        if not self._cache:
            return
        for part in (
            self._repair,
            self._pass,
            self._guide,
            self._through_panes,
            self._pane_remover,
        ):
            part.free()
        self._cache.clear()
        self.wants_eevees_depth = self.wants_full_pixels = self.wants_rest = False
        self._scene, self._number, self._motion, self._depth = [], None, None, None

    def _needs_full_pixels(self, state: SceneState) -> bool:
        depsgraph = state.depsgraph
        is_eevee = engine_of(depsgraph.scene, state.space.shading) is Engine.EEVEE
        if not (is_eevee and eevee_pixel_size.is_coarse(depsgraph.scene)):
            return False
        return self._cached(
            "full pixels",
            state.revision,
            lambda: eevee_pixel_size.is_needed(depsgraph, state.shapes),
        )

    def _without_panes(
        self, depth: GPUTexture, needs: set[Hashable], state: SceneState, view_rect: ViewRect
    ) -> GPUTexture:
        """EEVEE's depth, with what is behind its clear panes in their place."""
        if state.depth_kind is not DepthKind.SLOPE_BIASED or Input.DEPTH not in needs:
            return depth
        depsgraph, space, shapes = state.depsgraph, state.space, state.shapes
        glass = self._cached(
            "glass", state.revision, lambda: shapes.collect_glass(depsgraph, space)
        )
        if not any(map(is_pane, glass)):
            return depth
        scene = self._cached(
            "behind panes", state.revision, lambda: shapes.collect(depsgraph, frozenset(), space)
        )
        camera, size, rect = view_rect.camera, view_rect.box[2:], view_rect.rect
        return self._pane_remover.remove(depth, scene, camera, size, rect)

    def _draw(self, needs: set[Hashable], view_rect: ViewRect) -> dict[Hashable, GPUTexture]:
        view = (view_rect.camera, view_rect.box[2:], view_rect.rect)
        if Input.DEPTH not in needs or not any(map(is_pane, self._scene)):
            return self._pass.draw(self._scene, needs, *view, self._depth)
        others = self._pass.draw(self._scene, needs - {Input.DEPTH}, *view, self._depth)
        return others | {Input.DEPTH: self._through_panes.draw(self._scene, *view)}

    def _can_use_overlay_depth(self, needs: set[Hashable], state: SceneState) -> bool:
        """Whether it would save drawing the scene, which masks and normals need anyway."""
        if state.is_at_rest or not needs <= {Input.DEPTH, Input.VELOCITY}:
            return False
        return self._to_draw(state) is not None

    def _to_draw(self, state: SceneState) -> frozenset[str] | None:
        """The objects that the geometry pass draws to guide the repair; None for all."""
        depsgraph, overlay = state.depsgraph, state.space.overlay
        has_grid = overlay.show_overlays and overlay.show_floor

        def choose() -> frozenset[str] | None:
            if state.depth_kind is DepthKind.OVERLAY:
                is_traced = rules_of(depsgraph.scene, state.space).is_traced
                return to_draw_beside(depsgraph, state.shapes, has_grid, is_traced)
            return affordable(depsgraph, state.is_at_rest, has_grid)

        key = (state.revision, state.depth_kind, has_grid)
        return self._cached(f"budget {state.pace}", key, choose)

    def _from_buffer(
        self, buffer: DepthBuffer, needs: set[Hashable], state: SceneState, view_rect: ViewRect
    ) -> GPUTexture:
        """Repair the buffer's depth, guided by the affordable shapes that we can draw exactly."""
        depsgraph, space, screen_grabs = state.depsgraph, state.space, screen_grab_members(needs)
        camera, size, rect = view_rect.camera, view_rect.box[2:], view_rect.rect
        only, kind = self._to_draw(state), state.depth_kind
        self.wants_rest = only is not None and not state.is_at_rest

        def collect() -> tuple[list[Instances], Any]:
            scene = state.shapes.collect(depsgraph, screen_grabs, space, only)
            exact = [
                x for x in scene if kind is DepthKind.OVERLAY or not x.shape.opacity.takes_engine
            ]
            if len(exact) < len(scene):
                return exact, None
            if only is None:
                return exact, skipped_bounds.NO_CORNERS
            return exact, skipped_bounds.corners_of(depsgraph, only)

        key = (state.revision, screen_grabs, kind, only)
        scene, corners = self._cached("all" if only is None else state.pace, key, collect)
        drawn = self._cached(
            "guide",
            (scene, view_rect),
            lambda: self._guide.guide(scene, camera, size, rect),
        )
        frame_uniforms = pack_frame_uniforms(camera, rect, size)
        bounds = skipped_bounds.screen_bounds(corners, camera, rect)
        return self._repair.repair(buffer, kind, view_rect.box, frame_uniforms, drawn, bounds)

    def _cached(self, name: str, key: object, make: Callable[[], _Cached]) -> _Cached:
        """What `make` gives, cached under `name` for as long as `key` is the same."""
        if name not in self._cache or self._cache[name][0] != key:
            self._cache[name] = (key, make())
        return self._cache[name][1]
