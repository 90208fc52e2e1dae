"""Finds a rendered frame's depth layers from its Depth and Mist passes, on the GPU."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import ExitStack

import numpy as np
from gpu.types import GPUTexture

from ...host.arrays import PixelArray
from ...pipeline import Input
from ...pipeline.execute.runner import plain_state
from ...pipeline.execute.transfer import read_texture, upload
from ...pipeline.graph.frame import Camera, Rect
from ...scene.mist import Mist
from ..raster.raster import read_input
from .passes import LayerPasses

# The strides of the à-trous filters. Each filter reaches as many pixels as their sum.
_VOTES = (1, 2, 4)
_VEILS = (4, 2, 1)
_LAYERS = (1, 2, 4, 8, 16, 4, 1)
_SMOOTHING = (1, 2, 4, 1)


def find(
    depth: PixelArray, mist: PixelArray, settings: Mist, camera: Camera, rect: Rect
) -> dict[Hashable, PixelArray]:
    """The steady depth, the layers and, if the engine may have blurred them, that blur's radius."""
    with ExitStack() as exits:
        exits.enter_context(plain_state())
        passes = LayerPasses("lib/mist_layers", camera, rect, (depth.shape[1], depth.shape[0]))
        exits.callback(passes.pool.free)
        curve = (settings.start, settings.depth, settings.exponent, settings.sky)
        samples = passes.draw("mist_samples", depth=upload(depth), mist=upload(mist), curve=curve)

        votes = (
            _votes(passes, samples) if settings.is_blurred else upload(np.zeros((1, 1), np.float32))
        )
        veils = passes.draw("veil_insides", samples=samples, votes=votes)
        veils = passes.filter("spread_veils", _VEILS, "veils", veils, samples=samples)
        samples = passes.step("unveiled_samples", "samples", samples, veils=veils)
        passes.release(veils)

        layers = passes.draw("first_layers", samples=samples)
        given = {"samples": samples, "votes": votes}
        layers = passes.filter("refine_layers", _LAYERS, "layers", layers, curve=curve, **given)
        steady = passes.draw("steady_depth", layers=layers, **given)

        found: dict[Hashable, PixelArray] = {}
        if settings.is_blurred:
            steady = passes.filter("smooth_depth", _SMOOTHING, "depth", steady, votes=votes)
            settled = passes.draw("with_variance", samples=samples, layers=layers, curve=curve)
            passes.release(samples, votes)
            blur = passes.draw("edge_blur", votes=_votes(passes, settled))
            found[Input.BLUR] = read_input(Input.BLUR, blur)
        found[Input.DEPTH] = read_input(Input.DEPTH, steady)
        found[Input.LAYERS] = read_texture(layers)
        return found


def _votes(passes: LayerPasses, samples: GPUTexture) -> GPUTexture:
    """The votes on the blur's radius, from the pixels around each."""
    votes = passes.draw("blur_votes", samples=samples)
    return passes.filter("spread_votes", _VOTES, "votes", votes)
