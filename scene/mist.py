"""How a render's Mist pass encodes distance, and the settings that suit depth layers best."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..pipeline.graph.frame import BACKGROUND_DEPTH
from .camera import camera_data
from .engines import Engine, engine_of

_EXPONENTS = {"QUADRATIC": 2.0, "LINEAR": 1.0, "INVERSE_QUADRATIC": 0.5}
_DEEPEST = 10_000.0  # any deeper, and near things would drown in the rounding of Cycles' sums


@dataclass(frozen=True)
class Mist:
    """Each sample adds ((distance - `start`) / `depth`) ^ `exponent`, kept within 0 and 1."""

    start: float
    depth: float
    exponent: float
    is_blurred: bool  # by depth of field or motion blur; or a volume ends samples at random
    sky: float = BACKGROUND_DEPTH  # the depth that the sky counts as; EEVEE's is the clipping plane


def mist_of(scene: Scene, camera: Object | None) -> Mist | None:
    """The Mist pass as the scene's engine renders it now. None if it has no such pass."""
    engine, lens = engine_of(scene), camera_data(camera)
    if engine not in (Engine.CYCLES, Engine.EEVEE) or lens is None:
        return None
    is_blurred = scene.render.use_motion_blur or lens.dof.use_dof
    is_blurred = is_blurred or (engine is Engine.CYCLES and _has_volumes(scene))
    if scene.world:
        mist = scene.world.mist_settings
        curve = (mist.start, max(mist.depth, 1e-6), _EXPONENTS[mist.falloff])
    elif engine is Engine.CYCLES:
        curve = (0.0, 100.0, 1.0)
    else:
        curve = (lens.clip_start, lens.clip_end - lens.clip_start, 1.0)
    return Mist(*curve, is_blurred, lens.clip_end if engine is Engine.EEVEE else BACKGROUND_DEPTH)


def full_range_settings(camera: Object | None) -> dict[str, Any]:
    """Mist settings that span the camera's clipping range, with most precision near the camera."""
    lens = camera_data(camera)
    depth = min(lens.clip_end, _DEEPEST) if lens else _DEEPEST
    return {"start": 0.0, "depth": depth, "falloff": "INVERSE_QUADRATIC"}


def _has_volumes(scene: Scene) -> bool:
    """Whether the world or a material in use has a volume, which ends samples at random."""
    owners: Any = (scene.world, *bpy.data.materials)
    trees = (x.node_tree for x in owners if x and _is_used(x) and x.node_tree)
    outputs = filter(None, (tree.get_output_node("CYCLES") for tree in trees))
    has_material = any(x.inputs["Volume"].is_linked for x in outputs)
    return has_material or any(map(_is_used, bpy.data.volumes))


def _is_used(block: Any) -> bool:
    return bool(block.users > block.use_fake_user)
