"""Replaces the depth of clear panes with that of what is seen through them.

The engines' passes stop at glass. So the scene is drawn twice, with solid panes and with clear
ones, and the second counts where it differs from the first. Elsewhere the engine knows better.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from gpu.types import GPUTexture

from ...host.arrays import PixelArray
from ...pipeline import Input
from ...pipeline.execute.runner import plain_state
from ...pipeline.execute.transfer import read_texture, upload
from ...pipeline.graph.frame import BACKGROUND_DEPTH, Camera, Rect
from ..extract.material_alpha import OPAQUE
from ..extract.motion import Motion
from ..extract.shapes import Instances, is_pane
from ..raster.raster import GeometryPass, read_input
from ..raster.through_panes import ThroughPanes
from . import from_lens
from .from_lens import Blur
from .layers import unmixed
from .passes import LayerPasses

Inputs = Mapping[Hashable, PixelArray]

# A Gaussian pixel filter of width 1, as N-rooks samples: no two share a row or a column.
_PLACES = [NormalDist(sigma=0.28).inv_cdf((i + 0.5) / 16) for i in range(16)]
_SAMPLES = [(x, _PLACES[(7 * i + 3) % 16]) for i, x in enumerate(_PLACES)]
_SAME_SURFACE = 1.1  # the largest ratio between the engine's depth of a pane and ours


def find(
    rendered: Inputs,
    scene: list[Instances],
    camera: Camera,
    rect: Rect,
    filter_width: float,
    blur: Blur | None = None,
) -> dict[Hashable, PixelArray]:
    """The `rendered` depth and any layers, seen through the panes.

    `blur` is the blur that the rendered passes already have.
    """
    depth = rendered[Input.DEPTH]
    size = (depth.shape[1], depth.shape[0])
    with ExitStack() as exits:
        exits.enter_context(plain_state())
        holes, opaque = upload(depth), [_opaque(x) if is_pane(x) else x for x in scene]
        geometry, through = GeometryPass(), ThroughPanes()
        passes = LayerPasses("lib/sampled_layers", camera, rect, size)
        for part in (geometry, through, passes.pool):
            exits.callback(part.free)

        def draw_solid(place: Rect) -> GPUTexture:
            return geometry.draw(opaque, (Input.DEPTH,), camera, size, place, holes)[Input.DEPTH]

        def draw_clear(place: Rect) -> GPUTexture:
            return through.draw(scene, camera, size, place, holes)

        solid, clear = (_sampled(passes, x, rect, filter_width) for x in (draw_solid, draw_clear))
    if blur and Input.LAYERS in rendered:
        behind = Motion([x for x in blur.motion.movers if not is_pane(x.group)], 1)
        solid |= from_lens.find(solid, blur, camera, rect)
        clear |= from_lens.find(clear, replace(blur, motion=behind), camera, rect)

    engines = rendered.get(Input.LAYERS)
    is_same = np.isclose(solid[Input.LAYERS], clear[Input.LAYERS], rtol=1e-3, atol=1e-3)
    is_taken = _widened(np.asarray(~is_same.all(axis=-1))) & _is_between(
        unmixed(depth) if engines is None else engines, solid[Input.LAYERS], clear[Input.LAYERS]
    )
    found = {key: rendered[key].copy() for key in clear.keys() & rendered.keys()}
    for key, values in found.items():
        values[is_taken] = clear[key][is_taken]
    return found


def _sampled(
    passes: LayerPasses, draw: Callable[[Rect], GPUTexture], rect: Rect, filter_width: float
) -> dict[Hashable, PixelArray]:
    """The depth at each pixel's center, and the layers from samples across the pixel filter."""
    depth = read_input(Input.DEPTH, draw(rect))
    center, sums = upload(depth), passes.zeros()
    for x, y in _SAMPLES:
        drawn = draw((rect[0] + filter_width * x, rect[1] + filter_width * y, *rect[2:]))
        given = {"depth": drawn, "center": center, "weight": 1 / len(_SAMPLES)}
        sums = passes.step("sampled_add", "sums", sums, **given)
    layers = passes.step("sampled_layers", "sums", sums, center=center)
    return {Input.DEPTH: depth, Input.LAYERS: read_texture(layers)}


def _widened(is_in: np.ndarray) -> np.ndarray:
    """A mask grown by a pixel, since the engine's samples reach further than ours."""
    padded = np.pad(is_in, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return np.asarray(rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:])


def _opaque(panes: Instances) -> Instances:
    """The panes without their alpha, which would leave them out of the drawing."""
    return replace(panes, shape=replace(panes.shape, opacity=OPAQUE))


def _is_between(engines: PixelArray, solid: PixelArray, clear: PixelArray) -> np.ndarray:
    """Whether the engine's layers reach into the range from the panes to what is behind them.

    They don't where the engine shows what we can't draw, such as a displaced surface.
    """
    backs = [np.where(x[..., 3] > 0, BACKGROUND_DEPTH, x[..., 1]) for x in (engines, solid, clear)]
    back = np.minimum(backs[0], np.maximum(*backs[1:]))
    return np.asarray(np.maximum(engines[..., 0], solid[..., 0]) <= _SAME_SURFACE * back)
