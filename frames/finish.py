"""Finishes a raw frame: runs the stack, returns to the working space, and burns in the stamp.

Renders, playblasts, the image editor, `postfx apply`, `api` and Export LUT call this. Thumbnails
and dry runs need only the `FrameProcessor`. The doctor and the export to game engines run a
`Pipeline` on a test picture or a lattice of their own.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from bpy.types import ImageFormatSettings, RenderSettings, Scene

from ..color.pixel_math import FAINT_LIGHT
from ..host.arrays import PixelArray
from ..pipeline.record.effect import Stack
from ..scene.camera import frame_rate
from ..scene.view_transform import ViewSettings
from . import burn_in, color_spaces
from .dither import dither_for, dither_intensity
from .processor import FrameProcessor
from .raw import RawFrame

_NO_ALPHA = 1e-4  # less than one sample of 4096


@dataclass(frozen=True)
class FinishedFrame:
    """A frame after the stack, in linear light of the working space."""

    views: dict[str, PixelArray]
    colors: ViewSettings  # the view transform that is still to come; Standard after a tone map
    metadata: dict[str, str]
    may_be_quantized: bool = False  # by an effect; see output/flat_colors.py
    is_dithered: bool = False  # and so good only for the image that it was finished for


@dataclass(frozen=True)
class Destination:
    """The output settings that a finished frame depends on, beside the stack."""

    colors: ViewSettings
    fps: float = 24.0
    straight_alpha: bool = False  # as in a PNG with alpha
    stamp: RenderSettings | None = None  # of Burn Into Image
    dither: float = 0.0  # the intensity that the stack may add; see `only_saved_with`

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

    def only_saved_with(self, render: RenderSettings) -> Destination:
        """This destination with the dither of these settings, for a frame that is never shown.

        A grayscale image is dithered later, after its conversion.
        """
        is_gray = render.image_settings.color_mode == "BW"
        return replace(self, dither=0.0 if is_gray else dither_intensity(render))


def finish(
    raw: RawFrame, stack: Stack, processor: FrameProcessor, destination: Destination
) -> FinishedFrame:
    """Run the stack on each view of `raw`. The `processor` carries history from frame to frame."""
    stack = replace(stack, starts_display_referred=True) if raw.is_displayed else stack
    given = destination.colors
    straight_alpha = destination.straight_alpha and _has_light_to_show(raw, stack)
    is_display_referred = stack.is_display_referred or straight_alpha
    colors, dither = given.standard if is_display_referred else given, None
    is_converted = is_display_referred and not color_spaces.is_like_working_space(given.display)
    if destination.dither and not (is_converted or destination.stamp) and _is_run_as_saved(raw):
        dither = dither_for(colors, destination.dither, destination.straight_alpha, stack.quantizes)
    views = processor.process(raw, stack, given, destination.fps, straight_alpha, dither)
    if is_converted:
        views = {x: color_spaces.from_display(views[x], given.display) for x in views}
    picture = FinishedFrame(views, colors, raw.metadata, stack.quantizes, dither is not None)
    if destination.stamp:
        picture = replace(picture, views=burn_in.burn_in(views, raw.metadata, destination.stamp))
    return picture


def has_straight_alpha(settings: ImageFormatSettings) -> bool:
    """Whether such a file has alpha and is display-referred, as a PNG in RGBA is."""
    return settings.color_mode == "RGBA" and not settings.has_linear_colorspace


def _is_run_as_saved(raw: RawFrame) -> bool:
    """Whether the stack runs on just the saved pixels, whose places decide the dither's pattern."""
    return not (raw.tile or any(view.box or view.camera.wraps for view in raw.views.values()))


def _has_light_to_show(raw: RawFrame, stack: Stack) -> bool:
    """Whether the result may have light with no alpha. Any other picture keeps its alpha as it is.

    A stack that changes nothing leaves the file as Blender would save it.
    """
    if all(layer.is_neutral for layer in stack.flattened):
        return False
    pictures = [view.rendered for view in raw.views.values()]
    if stack.adds_light:
        return any(x[..., 3].min() < 0.999 for x in pictures)
    # Fainter light may be only what a denoiser has smeared past an edge.
    return any((x[x[..., 3] < _NO_ALPHA, :3] > FAINT_LIGHT).any() for x in pictures)
