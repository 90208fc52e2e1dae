"""Blurs sharp depth layers as a lens and a shutter would. lib/lens_layers.glsl has the method."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from ...host.arrays import PixelArray
from ...pipeline import Input
from ...pipeline.execute.runner import plain_state
from ...pipeline.execute.transfer import read_texture, upload
from ...pipeline.graph.frame import Camera, Rect
from ..extract.motion import Motion
from ..raster.raster import GeometryPass, read_input
from .passes import LayerPasses

_JUMPS = (128, 64, 32, 16, 8, 4, 2, 1)
_SMOOTHING = (1, 2, 4, 8)
_BATCHES = 6  # the samples are split over this many draws, to keep each one short
_WIDEST = 200.0  # the largest radius in pixels, within what the jumps reach


@dataclass(frozen=True)
class Blur:
    """A render's depth of field and motion blur.

    `motion`, like the camera's `previous`, spans the first half of the shutter time.
    """

    aperture: float  # its radius in scene units
    widest_bokeh: float  # the largest radius in pixels
    motion: Motion


def find(
    sharp: Mapping[Hashable, PixelArray],
    blur: Blur,
    camera: Camera,
    rect: Rect,
    blurred_as: PixelArray | None = None,
) -> dict[Hashable, PixelArray]:
    """The blurred layers and the blur's radius, from `sharp` depth and layers.

    `blurred_as` is another depth that decides the blur: EEVEE blurs what is behind a pane as it
    does the pane.
    """
    size = (sharp[Input.DEPTH].shape[1], sharp[Input.DEPTH].shape[0])
    with ExitStack() as exits:
        exits.enter_context(plain_state())
        passes, movers = LayerPasses("lib/lens_layers", camera, rect, size), GeometryPass()
        exits.callback(passes.pool.free)
        exits.callback(movers.free)
        depth, lens = upload(sharp[Input.DEPTH]), camera.lens
        deciding = depth if blurred_as is None else upload(blurred_as)
        motion = Motion([], 1) if camera.panorama else blur.motion
        strays = passes.draw(
            "lens_strays",
            depth=depth,
            deciding=deciding,
            velocity=movers.velocity(motion, camera, size, rect, deciding),
            aperture=blur.aperture,
            focus=lens.focus_distance,
            limits=(min(blur.widest_bokeh, _WIDEST), _WIDEST),
        )
        covers = passes.zeros()
        covers = passes.filter("lens_covers", _JUMPS, "covers", covers, strays=strays)
        given = {"sharp": upload(sharp[Input.LAYERS]), "strays": strays, "covers": covers}
        ratio = max(lens.blade_ratio, 0.01)
        shape = {"blades": lens.blades, "rotation": lens.blade_rotation, "ratio": ratio}
        sums = passes.zeros()
        for batch in range(_BATCHES):
            part = {"batch": batch, "batches": _BATCHES}
            sums = passes.step("lens_add", "sums", sums, **part, **given, **shape)
        layers = passes.step("lens_layers", "sums", sums, **given)
        radii = passes.draw("lens_radius", strays=strays, covers=covers)
        layers = passes.filter(
            "lens_smooth", _SMOOTHING, "layers", layers, strays=strays, radii=radii
        )
        return {Input.LAYERS: read_texture(layers), Input.BLUR: read_input(Input.BLUR, radii)}
