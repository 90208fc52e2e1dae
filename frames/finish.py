"""Finishes a raw frame: runs the stack, returns to the working space, and burns in the stamp.

Renders, playblasts, the image editor, `postfx apply`, `api` and Export LUT call this. Thumbnails
and dry runs need only the `FrameProcessor`. The doctor and the export to game engines run a
`Pipeline` on a test picture or a lattice of their own.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from bpy.types import ImageFormatSettings, RenderSettings, Scene

from ..host.arrays import PixelArray
from ..pipeline.record.effect import Stack
from ..scene.camera import frame_rate
from ..scene.view_transform import ViewSettings
from . import burn_in, color_spaces
from .processor import FrameProcessor
from .raw import RawFrame


@dataclass(frozen=True)
class FinishedFrame:
    """A frame after the stack, in linear light of the working space."""

    views: dict[str, PixelArray]
    colors: ViewSettings  # the view transform that is still to come; Standard after a tone map
    metadata: dict[str, str]
    may_be_quantized: bool = False  # by an effect; see output/flat_colors.py


@dataclass(frozen=True)
class Destination:
    """The output settings that a finished frame depends on, beside the stack."""

    colors: ViewSettings
    fps: float = 24.0
    straight_alpha: bool = False  # as in a PNG with alpha
    stamp: RenderSettings | None = None  # of Burn Into Image

    @staticmethod
    def of(scene: Scene, colors: ViewSettings | None = None) -> Destination:
        """The scene's output settings, with other color management if `colors` is given."""
        render = scene.render
        return Destination(
            colors or ViewSettings.for_output(scene),
            frame_rate(scene),
            has_straight_alpha(render.image_settings),
            render if render.use_stamp else None,
        )


def finish(
    raw: RawFrame, stack: Stack, processor: FrameProcessor, destination: Destination
) -> FinishedFrame:
    """Run the stack on each view of `raw`. The `processor` carries history from frame to frame."""
    colors = destination.colors
    views, is_display_referred = processor.process(
        raw, stack, colors, destination.fps, destination.straight_alpha
    )
    picture = FinishedFrame(views, colors, raw.metadata, stack.quantizes)
    if is_display_referred:
        views = {x: color_spaces.from_display(views[x], colors.display) for x in views}
        picture = replace(picture, views=views, colors=colors.standard)
    if destination.stamp:
        picture = replace(picture, views=burn_in.burn_in(views, raw.metadata, destination.stamp))
    return picture


def has_straight_alpha(settings: ImageFormatSettings) -> bool:
    """Whether such a file has alpha and is display-referred, as a PNG in RGBA is."""
    return settings.color_mode == "RGBA" and not settings.has_linear_colorspace
