"""Draws collected shapes into depth, normals, motion and anti-aliased object masks."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from functools import partial
from typing import Any

import numpy as np
from gpu.types import GPUTexture, GPUUniformBuf
from mathutils import Matrix

from ...host.arrays import PixelArray
from ...pipeline import Input, Size
from ...pipeline.execute import pass_stats
from ...pipeline.execute.blit import Blit
from ...pipeline.execute.runner import plain_state, set_state
from ...pipeline.execute.target_pool import PersistentSceneTarget
from ...pipeline.execute.transfer import bound, clear, read_texture
from ...pipeline.graph.formats import Format
from ...pipeline.graph.frame import BACKGROUND_DEPTH, Camera, Rect, pack_frame_uniforms
from ...pipeline.graph.params import Selection
from ...scene.selections import members
from ..extract.motion import Motion
from ..extract.shapes import Instances, by_shape
from .cube_faces import CubeFaces
from .draw import Placements, SubSample

# N-rooks sampling: no two samples share a row or a column. Each has its own opacity threshold,
# so that a half-transparent surface covers half of them.
_SAMPLES = [
    ((x + 0.5) / 8 - 0.5, (y + 0.5) / 8 - 0.5, (x * 3 % 8 + 0.5) / 8)
    for x, y in enumerate((3, 6, 1, 4, 7, 2, 5, 0))
]
_CENTER = (0.0, 0.0, 0.5)
_MOVERS = "movers"


class GeometryPass:
    """Rasterizes collected shapes. Each texture that it gives is valid until it is drawn again."""

    def __init__(self) -> None:
        self._targets: dict[Hashable, PersistentSceneTarget] = {}
        self._cameras: list[GPUUniformBuf] = []
        self._placements: Placements | None = None
        self._movers: Placements | None = None
        self._masks: dict[Hashable, tuple[object, Placements, list[Instances]]] = {}
        self._cube = CubeFaces()
        self._depth = Blit("lib/surface", "surface_depth")
        self._velocity = Blit("lib/surface", "surface_velocity")

    def draw(
        self,
        scene: list[Instances],
        needs: Collection[Hashable],
        camera: Camera,
        size: Size,
        rect: Rect,
        engine_depth: GPUTexture | None = None,
    ) -> dict[Hashable, GPUTexture]:
        """Draw the depth, normals and masks that are among `needs`."""
        if camera.panorama:
            return self._cube.draw(partial(self.draw, scene, needs), camera, size, rect)
        for key in self._targets.keys() - {*needs, Input.NORMAL, Input.VELOCITY, _MOVERS}:
            self._targets.pop(key).free()
            self._masks.pop(key, None)
        *samples, center = self._sub_samples(camera, size, rect, engine_depth)
        inputs: dict[Hashable, GPUTexture] = {}
        if Input.DEPTH in needs or Input.NORMAL in needs:
            surface = self._surface(Input.NORMAL, self._placed(scene), center, size)
            inputs[Input.NORMAL] = surface
            if Input.DEPTH in needs:
                depth = self._target(Input.DEPTH).sized(size)
                inputs[Input.DEPTH] = self._depth.into(depth, surface=surface)
        for need in needs:
            if isinstance(need, Selection):
                inputs[need] = self._coverage(scene, need, samples, size)
        return inputs

    def guide(self, scene: list[Instances], camera: Camera, size: Size, rect: Rect) -> GPUTexture:
        """Draw depth for `DepthRepair`. It is left in alpha, which saves a pass."""
        center = self._sub_samples(camera, size, rect, None)[-1]
        return self._surface(Input.NORMAL, self._placed(scene), center, size, BACKGROUND_DEPTH)

    def velocity(
        self, motion: Motion, camera: Camera, size: Size, rect: Rect, depth: GPUTexture
    ) -> GPUTexture:
        """Draw the motion vector of each pixel of `depth`. Only what moves is rasterized."""
        if self._movers is None or motion is not self._movers.motion:
            self._movers = Placements([mover.group for mover in motion.movers], motion)
        sub_sample = self._sub_samples(camera, size, rect, depth, motion.frames)[-1]
        movers = self._surface(_MOVERS, self._movers, sub_sample, size)
        target = self._target(Input.VELOCITY).sized(size)
        return self._velocity.into(
            target, pack_frame_uniforms(camera, rect, size), movers=movers, depth=depth
        )

    def free(self) -> None:
        self._placements = self._movers = None
        self._masks.clear()
        self._cube.free()
        for target in self._targets.values():
            target.free()

    def _placed(self, scene: list[Instances]) -> Placements:
        if self._placements is None or scene is not self._placements.scene:
            self._placements = Placements(scene)
        return self._placements

    def _surface(
        self,
        key: Hashable,
        placements: Placements,
        sub_sample: SubSample,
        size: Size,
        empty: float = 0.0,
    ) -> GPUTexture:
        """Draw normals and depth, or motion. `empty` is the alpha where nothing is."""
        surface = self._target(key).sized(size)
        with bound(surface), plain_state():
            clear(color=(0, 0, 0, empty), depth=1.0)
            set_state("LESS_EQUAL", "NONE", write_depth=True)
            solid = (x for x in placements.scene if x.is_seen and x.shape.opacity.is_in_depth)
            placements.draw(solid, sub_sample)
        pass_stats.note_pass("the scene's shapes", size, 16, ())
        return surface.texture

    def _coverage(
        self, scene: list[Instances], selection: Selection, samples: list[SubSample], size: Size
    ) -> GPUTexture:
        placements, chosen = self._for_mask(scene, selection)
        mask = self._target(selection, precise=False).sized(size)
        with bound(mask), plain_state():
            clear(color=(0, 0, 0, 0))
            for sub_sample in samples if chosen else ():
                set_state("LESS", "ADDITIVE_PREMULT", write_depth=True)
                clear(depth=1.0)
                placements.draw(placements.scene, sub_sample, coverage=0.0)
                # Depth is settled; now count the samples at which a chosen surface won.
                set_state("EQUAL", "ADDITIVE_PREMULT", write_depth=False)
                placements.draw(chosen, sub_sample, coverage=1 / len(samples))
                pass_stats.note_pass("a sample of an object mask", size, 8, ())
        return mask.texture

    def _for_mask(
        self, scene: list[Instances], selection: Selection
    ) -> tuple[Placements, list[Instances]]:
        """All that a mask draws, and the chosen part of that."""
        names = members(selection)
        if selection not in self._masks or self._masks[selection][0] != (scene, names):
            own = (group for group in scene if not names.isdisjoint(group.names))
            chosen = by_shape(group for group in own if group.is_seen or selection.is_screen_grab)
            hiding = (x for x in scene if x.is_seen and not x.shape.opacity.is_guessed)
            others = by_shape(x for x in hiding if names.isdisjoint(x.names))
            self._masks[selection] = ((scene, names), Placements(chosen + others), chosen)
        return self._masks[selection][1:]

    def _target(self, key: Hashable, precise: bool = True) -> PersistentSceneTarget:
        return self._targets.setdefault(key, PersistentSceneTarget(Format.of_frame(precise)))

    def _sub_samples(
        self, camera: Camera, size: Size, rect: Rect, depth: GPUTexture | None, frames: int = 1
    ) -> list[SubSample]:
        """A camera for each of `_SAMPLES`, and a last one for the pixel's center."""
        earlier = camera.previous or camera.projection @ camera.view
        for index, (*jitter, least_opacity) in enumerate([*_SAMPLES, _CENTER]):
            to_buffer = Matrix.Identity(4)
            for axis in (0, 1):
                start, length = rect[axis] + jitter[axis], rect[axis + 2]
                to_buffer[axis][axis] = length / size[axis]
                to_buffer[axis][3] = (2 * start + length) / size[axis] - 1
            matrices = (camera.view, to_buffer @ camera.projection, to_buffer @ earlier)
            columns = np.array(matrices, dtype=np.float32).transpose(0, 2, 1)
            measures = np.array((*size, least_opacity, 1 / frames), dtype=np.float32)
            data: Any = columns.tobytes() + measures.tobytes()
            if index == len(self._cameras):
                self._cameras.append(GPUUniformBuf(data))
            self._cameras[index].update(data)
        return [SubSample(buffer, depth) for buffer in self._cameras]


def read_input(key: Hashable, texture: GPUTexture) -> PixelArray:
    """Read a pass back as a raw frame holds it: four floats a pixel for vectors, and else one."""
    pixels = read_texture(texture)
    return pixels if key in (Input.NORMAL, Input.VELOCITY) else pixels[..., 0].copy()
