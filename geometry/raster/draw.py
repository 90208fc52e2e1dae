"""The shaders and GPU buffers with which shapes are drawn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, cast
from weakref import WeakKeyDictionary

import bpy
import gpu
import numpy as np
from gpu.types import GPUBatch, GPUShader, GPUTexture, GPUUniformBuf
from mathutils import Matrix

from ...host.datablocks import find
from ...pipeline.execute.transfer import upload
from ...pipeline.graph import glsl_source
from ..extract.motion import Motion
from ..extract.shapes import Instances, Mesh, Shape, Strands
from .billboards import WRITES_DEPTH, billboard

_ROW = 4096  # texels of a list, in a texture

_uploaded: WeakKeyDictionary[Shape, tuple[GPUBatch, GPUTexture | None]] = WeakKeyDictionary()


@dataclass(frozen=True)
class SubSample:
    """The camera for one sub-pixel sample of every pixel."""

    camera: GPUUniformBuf  # an FxCamera
    engine_depth: GPUTexture | None  # decides on the materials that only the engine understands


class Placements:
    """The matrices of a whole scene in one texture, so that a change to it costs one upload."""

    def __init__(self, scene: list[Instances], motion: Motion | None = None) -> None:
        self.scene, self.motion = scene, motion
        counts = [len(group.matrices) for group in scene]
        self._firsts = dict(zip(scene, accumulate(counts, initial=0), strict=False))
        matrices = [matrix for group in scene for matrix in group.matrices]
        self._count = len(matrices)
        self._earlier: dict[Instances, GPUTexture] = {}
        for mover in motion.movers if motion else ():
            matrices += mover.earlier_matrices
            if mover.earlier_positions is not None:
                self._earlier[mover.group] = _as_texture(mover.earlier_positions)
        columns = np.array(matrices or [Matrix()], dtype=np.float32).transpose(0, 2, 1)
        self._texture = _as_texture(columns.reshape(-1, 4))

    def draw(
        self, groups: Iterable[Instances], sub_sample: SubSample, coverage: float = -1.0
    ) -> None:
        """Draw some of the groups: that `coverage` if it is given, else their surface or motion."""
        for group in groups:
            shape, opacity = group.shape, group.shape.opacity
            image = find(bpy.data.images, opacity.image)
            engine_depth = sub_sample.engine_depth if opacity.asks_depth else None
            batch, points = _uploaded.get(shape) or _uploaded.setdefault(shape, _upload(shape))
            textures: dict[str, Any] = {
                "placements": self._texture,
                "points": points,
                "earlier_points": self._earlier.get(group),
                "cut_out": image and gpu.texture.from_image(image),
                "engine_depth": engine_depth,
            }
            textures = {name: texture for name, texture in textures.items() if texture}
            is_faint = bool(image) or (opacity.is_constant and opacity.bias < 1)
            has_motion = self.motion is not None
            shader = _shader(tuple(textures), is_faint, opacity.is_one_sided, has_motion)
            shader.bind()
            shader.uniform_block("camera", sub_sample.camera)
            for name, texture in textures.items():
                shader.uniform_sampler(name, texture)
            each, profile = 1, 0
            if isinstance(shape, Strands):
                each, profile = len(shape.positions), shape.profile
            shader.uniform_int("counts", (self._firsts[group], self._count, each, profile))
            if image:
                shader.uniform_float("opacity_weights", opacity.weights)
            if is_faint:
                shader.uniform_float("opacity_bias", opacity.bias)
            if self.motion is None:
                shader.uniform_float("coverage", coverage)
            batch.draw_instanced(shader, instance_count=each * len(group.matrices))


def free_everything() -> None:
    _uploaded.clear()
    _shader.cache_clear()


def _as_texture(rows: np.ndarray) -> GPUTexture:
    width = min(len(rows), _ROW)
    texels = np.zeros((-(-len(rows) // width) * width, 4), dtype=np.float32)
    texels[: len(rows), : rows.shape[1]] = rows
    return upload(texels.reshape(-1, width, 4))


def _upload(shape: Shape) -> tuple[GPUBatch, GPUTexture | None]:
    if isinstance(shape, Strands):
        corners, triangles = billboard(shape.profile)
        return _batch({"corner": corners}, triangles), _as_texture(shape.positions)
    return _mesh_batch(shape), None


def _mesh_batch(mesh: Mesh) -> GPUBatch:
    columns = {"position": mesh.positions, "normal": mesh.normals}
    if mesh.uvs is not None:
        columns["uv"] = mesh.uvs
    return _batch(columns, mesh.triangles)


def _batch(columns: dict[str, np.ndarray], triangles: np.ndarray) -> GPUBatch:
    types: Any = gpu.types
    layout = types.GPUVertFormat()
    for name, values in columns.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    vertices = types.GPUVertBuf(layout, len(next(iter(columns.values()))))
    for name, values in columns.items():
        vertices.attr_fill(name, values)
    return types.GPUBatch(
        type="TRIS", buf=vertices, elem=types.GPUIndexBuf(type="TRIS", seq=triangles)
    )


@cache
def _shader(
    samplers: tuple[str, ...], is_faint: bool, is_one_sided: bool, has_motion: bool
) -> GPUShader:
    """A variant of geometry_pass.vert and .frag. A plain mesh pays for no sampler that it lacks."""
    varying = cast(Any, gpu.types.GPUStageInterfaceInfo)("postfx_geometry")
    varying.smooth("VEC3", "view_point")
    varying.smooth("VEC3", "view_normal")
    varying.smooth("VEC2", "on_surface")
    varying.smooth("VEC4", "earlier_clip")
    varying.flat("VEC3", "segment")
    if is_one_sided:
        varying.flat("FLOAT", "handedness")  # negative in a mirrored object
    info = gpu.types.GPUShaderCreateInfo()
    info.typedef_source(
        "struct FxCamera { mat4 view; mat4 projection; mat4 earlier; vec4 measures; };"
    )
    info.uniform_buf(0, "FxCamera", "camera")
    info.push_constant("IVEC4", "counts")
    info.push_constant("VEC4", "opacity_weights")
    info.push_constant("FLOAT", "opacity_bias")
    info.push_constant("FLOAT", "coverage")
    for slot, name in enumerate(samplers):
        info.sampler(slot, "FLOAT_2D", name)
    if "points" in samplers:
        info.vertex_in(0, "VEC3", "corner")
        if WRITES_DEPTH:
            cast(Any, info).depth_write("ANY")
    else:
        info.vertex_in(0, "VEC3", "position")
        info.vertex_in(1, "VEC3", "normal")
        if "cut_out" in samplers:
            info.vertex_in(2, "VEC2", "uv")
    info.vertex_out(varying)
    info.fragment_out(0, "VEC4", "surface")
    options = {"opacity": is_faint, "motion": has_motion, "culling": is_one_sided}
    options["depth_write"] = WRITES_DEPTH
    switches = [*samplers, *(name for name, is_on in options.items() if is_on)]
    head = "".join(f"#define WITH_{name.upper()}\n" for name in switches)
    for source, suffix in ((info.vertex_source, "vert"), (info.fragment_source, "frag")):
        source(head + (glsl_source.SHADERS / f"geometry_pass.{suffix}").read_text(encoding="utf-8"))
    return gpu.shader.create_from_info(info)
