"""Draws the depth of what is seen through clear panes.

Most panes are simply left out. One that bends rays, such as a single face in Cycles, shows a view
of its own, which lib/panes.glsl looks up along each refracted ray.
"""

from __future__ import annotations

import math
from collections.abc import Hashable

from gpu.types import GPUTexture

from ...pipeline import Input, Size
from ...pipeline.execute.blit import Blit
from ...pipeline.execute.target_pool import PersistentTarget
from ...pipeline.graph.formats import Format
from ...pipeline.graph.frame import Camera, Rect, pack_frame_uniforms
from ..extract.shapes import Instances, Mesh, is_pane
from .cube_faces import CubeFaces
from .pane_planes import planes_in_view
from .raster import GeometryPass

_MARGIN = 0.08  # of the frame, by which a pane's own view is wider on each side
_DEPTH = (Input.DEPTH,)


class ThroughPanes:
    """Draws the depth behind panes. Each result is valid until the next draw."""

    def __init__(self) -> None:
        self._scene: list[Instances] = []
        self._solid: list[Instances] = []
        self._bending: list[Instances] = []
        self._passes = [GeometryPass() for _ in range(3)]
        self._targets = [PersistentTarget(Format.RG32F) for _ in range(2)]
        self._cube = CubeFaces()
        self._start = Blit("lib/panes", "pane_surfaces")
        self._refract = Blit("lib/panes", "pane_refracted")

    def draw(
        self,
        scene: list[Instances],
        camera: Camera,
        size: Size,
        rect: Rect,
        engine_depth: GPUTexture | None = None,
    ) -> GPUTexture:
        """Draw the depth, into R. `engine_depth` shows the cut-outs that we can't evaluate."""
        if scene is not self._scene:
            self._scene, self._solid = scene, [x for x in scene if not is_pane(x)]
            panes = filter(is_pane, scene)
            self._bending = [x for x in panes if isinstance(x.shape, Mesh) and x.shape.bending]

        def face(camera: Camera, size: Size, rect: Rect) -> dict[Hashable, GPUTexture]:
            return {Input.DEPTH: self._draw_flat(camera, size, rect)}

        if camera.panorama:
            return self._cube.draw(face, camera, size, rect)[Input.DEPTH]
        return self._draw_flat(camera, size, rect, engine_depth)

    def free(self) -> None:
        self._scene, self._solid, self._bending = [], [], []
        for each in self._passes:
            each.free()
        for target in self._targets:
            target.free()
        self._cube.free()

    def _draw_flat(
        self, camera: Camera, size: Size, rect: Rect, engine_depth: GPUTexture | None = None
    ) -> GPUTexture:
        straight, surfaces, behind = self._passes
        depth = straight.draw(self._solid, _DEPTH, camera, size, rect, engine_depth)[Input.DEPTH]
        planes = planes_in_view(self._bending, camera) if self._bending else []
        if not planes:
            return depth
        panes = surfaces.draw(self._bending, _DEPTH, camera, size, rect)[Input.DEPTH]
        depth = self._start.into(self._targets[0].sized(size), solid=depth, panes=panes)

        margin = math.ceil(_MARGIN * max(rect[2:]))
        wider = (size[0] + 2 * margin, size[1] + 2 * margin)
        # Each jitter of the frame shifts that view by another part of a pixel, so that its stair
        # steps average out.
        origin = (margin + 8 * rect[0] % 1, margin + 8 * rect[1] % 1)
        within = (rect[0] + origin[0], rect[1] + origin[1], *rect[2:])
        for index, plane in enumerate(planes, start=1):
            view = behind.draw(self._solid, _DEPTH, plane.view_behind(camera), wider, within)
            depth = self._refract.into(
                self._targets[index % 2].sized(size),
                pack_frame_uniforms(camera, rect, size),
                so_far=depth,
                behind=view[Input.DEPTH],
                origin=origin,
                plane=(*plane.normal, plane.distance),
                tolerance=float(plane.tolerance),
                ior=plane.ior,
                is_sphere=plane.is_sphere,
                squash=plane.squash(camera),
            )
        return depth


class PaneRemover:
    """Takes the panes out of a viewport's depth. It draws the scene only after a change."""

    def __init__(self) -> None:
        self._through, self._panes = ThroughPanes(), GeometryPass()
        self._target = PersistentTarget(Format.R32F)
        self._clear = Blit("lib/panes", "pane_cleared")
        self._drawn_for: object = None
        self._drawn: dict[str, GPUTexture] = {}

    def remove(
        self, depth: GPUTexture, scene: list[Instances], camera: Camera, size: Size, rect: Rect
    ) -> GPUTexture:
        view = (camera, size, rect)
        if self._drawn_for != (scene, view):
            panes = self._panes.draw(list(filter(is_pane, scene)), _DEPTH, *view)[Input.DEPTH]
            self._drawn = {"panes": panes, "clear": self._through.draw(scene, *view)}
            self._drawn_for = (scene, view)
        uniforms = pack_frame_uniforms(camera, rect, size)
        return self._clear.into(self._target.sized(size), uniforms, depth=depth, **self._drawn)

    def free(self) -> None:
        self._drawn_for, self._drawn = None, {}
        for part in (self._through, self._panes, self._target):
            part.free()
