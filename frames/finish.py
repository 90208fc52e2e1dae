"""The one way from a raw frame to a finished one."""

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
    """A finished frame, in linear light of the working space."""

    views: dict[str, PixelArray]
    colors: ViewSettings  # the view transform that is still to come; Standard after a tone map
    metadata: dict[str, str]


@dataclass(frozen=True)
class Destination:
    """What a frame's finish depends on, beside the stack."""

    colors: ViewSettings
    fps: float = 24.0
    straight_alpha: bool = False  # as in a PNG with alpha
    stamp: RenderSettings | None = None  # of Burn Into Image

    @staticmethod
    def of(scene: Scene, colors: ViewSettings | None = None) -> Destination:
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
    colors = destination.colors
    views, is_displayed = processor.process(
        raw, stack, colors, destination.fps, destination.straight_alpha
    )
    picture = FinishedFrame(views, colors, raw.metadata)
    if is_displayed:
        views = {x: color_spaces.from_display(views[x], colors.display) for x in views}
        picture = FinishedFrame(views, colors.standard, raw.metadata)
    if destination.stamp:
        picture = replace(picture, views=burn_in.burn_in(views, raw.metadata, destination.stamp))
    return picture


def has_straight_alpha(settings: ImageFormatSettings) -> bool:
    return settings.color_mode == "RGBA" and not settings.has_linear_colorspace
