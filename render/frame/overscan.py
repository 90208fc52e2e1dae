"""Overscan: a render region that is saved is rendered with the margin that the effects read.

Up to 8K the render keeps the whole frame's size, so that every pyramid and grid falls where it does
there.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Scene

from ...frames import memory_check
from ...frames.frame_state import active_views, border_of, possible_stack
from ...frames.tile import Tile
from ...host import compat
from ...host.console import say
from ...host.errors import PostFXError
from ...pipeline.graph.frame import Box
from ...pipeline.record.effect import Layer, Stack
from ...scene import fcurves
from ...scene.camera import frame_size
from ...scene.panoramas import is_all_around
from .temp_settings import TempSettings

_GRID = 64  # pixels; most pyramids of a cropped render start on the whole frame's texels


def tile_of(scene: Scene) -> Tile | None:
    """The render region with its margin; None where it needs none, or can have none."""
    border, frame = border_of(scene), frame_size(scene)
    if not border:
        return None
    stack, views = possible_stack(scene), len(active_views(scene)) or 1
    reaches = _reaches(scene, stack)
    if not (reach := sum(each for each, _ in reaches)):
        return None
    is_in_frame = memory_check.is_easy(stack, frame, views)
    rendered = _widened(border, frame, reach, 1 if is_in_frame else _GRID)
    if is_all_around(scene) and (rendered[0] == 0 or rendered[0] + rendered[2] == frame[0]):
        rendered = (0, rendered[1], frame[0], rendered[3])
    if rendered == border:
        return None
    if _has_file_outputs(scene):
        say("PostFX: this border gets no margin, since File Output nodes would save that too")
        return None
    if not is_in_frame:
        try:
            memory_check.check(stack, rendered[2:], views)
        except PostFXError as error:
            cause = f"That is the border with the margin that {max(reaches)[1]} reaches"
            raise PostFXError(f"{error}. {cause}") from error
    return Tile(frame, border, scene.render.use_crop_to_border, rendered, is_in_frame)


def widen(tile: Tile, overrides: TempSettings) -> None:
    x, y, width, height = tile.rendered
    edges = {"min_x": x, "min_y": y, "max_x": x + width, "max_y": y + height}
    for name, edge in edges.items():
        length = tile.frame[name.endswith("y")]
        share = min((edge + 0.5) / length, 1.0) if edge else 0.0  # Blender rounds down
        overrides.set("render", "", f"border_{name}", _as_stored(share))
    overrides.set("render", "", "use_crop_to_border", not tile.is_in_frame)


def _reaches(scene: Scene, stack: Stack) -> list[tuple[float, str]]:
    """Each effect's reach in pixels, with its name.

    Blender reads the border once for all frames, so a size that may change counts as infinite.
    """
    changing, render = _changing(scene), scene.render
    aspect = render.pixel_aspect_x / render.pixel_aspect_y

    def reach_of(layer: Layer) -> float:
        alone = replace(stack, layers=(layer,))
        is_spatial = any(not x.effect.is_per_pixel or x.effect.needs for x in alone.flattened)
        if layer.uid in changing and (is_spatial or layer.mask.type != "none"):
            return math.inf
        return alone.reach(frame_size(scene)[1], aspect)

    return [(reach_of(layer), layer.name) for layer in stack.layers]


def _changing(scene: Scene) -> set[str]:
    """The uids of the effects that a keyframe, a driver, a volume or a camera has a say in."""
    animated = set(map(fcurves.index_in, fcurves.animated_paths(scene)))
    items = (x for index, x in enumerate(scene.postfx.effects) if index in animated)
    overridden = (x for owner in scene.objects for x in owner.postfx.effects)
    return {x.uid or x.path_from_id() for x in (*items, *overridden)}


def _widened(border: Box, frame: tuple[int, int], reach: float, grid: int) -> Box:
    margin = math.ceil(min(reach, max(frame)))
    x, y = (max(start - margin, 0) // grid * grid for start in border[:2])
    right, top = (min(border[i] + border[i + 2] + margin, frame[i]) for i in (0, 1))
    return (x, y, right - x, top - y)


def _has_file_outputs(scene: Scene) -> bool:
    nodes = (node for tree in compat.compositor_trees(scene) for node in tree.nodes)
    return any(node.type == "OUTPUT_FILE" and not node.mute for node in nodes)


def _as_stored(share: float) -> float:
    """Round as Blender stores it. A setting is put back only if it still has our value."""
    return float(np.float32(share))
