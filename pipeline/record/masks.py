"""The mask that every effect has: its settings, and the passes that draw it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ...host.errors import PostFXError
from ..graph.gizmo_shapes import Handle, Line, shape
from ..graph.inputs import mask_needs
from ..graph.nodes import Image
from ..graph.params import Bool, Choice, Float, Objects, Picture, Selection, Unit, Values, Vector
from .gaussian import gaussian
from .recorder import Recorder

SHAPES = ("rectangle", "ellipse")


def _when(*types: str) -> Callable[[Values], bool]:
    return lambda mask: mask.type in types


TYPE = Choice(
    "type",
    "none",
    "What limits the effect",
    options={
        "none": ("None", "The whole frame"),
        "objects": ("Objects", "Where chosen objects are seen"),
        "screen_grab": ("Screen Grab", "What is behind chosen objects, which are not seen"),
        "background": ("Background", "Where no object is"),
        "foreground": ("Foreground", "Where any object is"),
        "depth": ("Depth Range", "What lies between two distances from the camera"),
        "luminance": ("Luminance Range", "What lies between two brightnesses"),
        "rectangle": ("Rectangle", "A rectangle in the frame"),
        "ellipse": ("Ellipse", "An ellipse in the frame"),
        "image": ("Image", "Where an image, stretched over the frame, is bright"),
    },
)

PARAMS = (
    TYPE,
    Objects(
        "objects", Selection(), "The objects, with their children",
        shown=_when("objects", "screen_grab"),
    ),
    Float(
        "near", 0.0, "Where the range starts",
        limits=(0, 1e8), soft=(0, 100), unit=Unit.DISTANCE, shown=_when("depth"),
    ),
    Float(
        "far", 10.0, "Where the range ends",
        limits=(0, 1e8), soft=(0, 100), unit=Unit.DISTANCE, shown=_when("depth"),
    ),
    Float(
        "falloff", 1.0, "Distance beyond each end over which the mask fades out",
        limits=(0, 1e8), soft=(0, 20), unit=Unit.DISTANCE, shown=_when("depth"),
    ),
    Float(
        "low", 1.0, "The darkest linear luminance in the range",
        limits=(0, 1e6), soft=(0, 4), shown=_when("luminance"),
    ),
    Float(
        "high", 1000.0, "The brightest linear luminance in the range",
        limits=(0, 1e6), soft=(0, 1000), shown=_when("luminance"),
    ),
    # A grade of two stops needs a fade of 3.2 stops, or it darkens faster than the light grows.
    Float(
        "softness", 4.0, "How far beyond each end the mask fades out. A short fade under a strong "
        "grade reverses tones",
        limits=(0, 1e6), soft=(0, 8), shown=_when("luminance"),
    ),
    Choice(
        "softness_unit", "stops", "What Softness counts",
        label="Softness In", shown=_when("luminance"),
        options={
            "stops": ("Stops", "Halvings and doublings of the light, which look even"),
            "luminance": ("Luminance", "Linear luminance, as Low and High do"),
        },
    ),
    Vector("center", (0.5, 0.5), "Position in the frame", soft=(0, 1), shown=_when(*SHAPES)),
    Vector(
        "size", (0.5, 0.5), "Width and height, as shares of the frame's",
        limits=(0, 100), soft=(0, 1.5), shown=_when(*SHAPES),
    ),
    Float("rotation", 0.0, "Turn about the center", unit=Unit.ANGLE, shown=_when(*SHAPES)),
    Picture("image", None, "The image; white lets the effect through", shown=_when("image")),
    Float(
        "feather", 0.0, "Width of the soft edge",
        limits=(0, 4096), soft=(0, 400), unit=Unit.PIXELS, shown=lambda mask: mask.type != "none",
    ),
    Bool("invert", False, "Swap inside and outside", shown=lambda mask: mask.type != "none"),
)  # fmt: skip

NO_MASK = Values({param.name: param.default for param in PARAMS})


def handles(mask: Values, frame: complex) -> Iterable[Handle | Line]:
    """The gizmo of a rectangle or ellipse mask."""
    return shape(mask, frame, is_round=mask.type == "ellipse") if mask.type in SHAPES else ()


def record(fx: Recorder, mask: Values, image: Image) -> Image:
    """Record the mask's weight, in R. A luminance range is taken from `image`."""
    if mask.type in SHAPES:
        place = {name: mask[name] for name in ("center", "size", "rotation", "feather")}
        weight = fx.draw(f"lib/masks:mask_{mask.type}", **place)
    else:
        weight = _unfeathered(fx, mask, image)
        if mask.feather > 0:
            # Four sigmas take an edge from 2 % to 98 %.
            weight = gaussian(fx, weight, mask.feather / 4)
    return fx.draw("lib/masks:mask_invert", weight=weight, invert=mask.invert)


def _unfeathered(fx: Recorder, mask: Values, image: Image) -> Image:
    if mask.type in ("objects", "screen_grab"):
        return fx.supplied(mask_needs(mask)[0], "the scene's objects for its mask")
    if mask.type == "luminance":
        limits = (mask.low, mask.high, mask.softness)
        in_stops = mask.softness_unit == "stops"
        return fx.draw("lib/masks:mask_luminance", color=image, limits=limits, in_stops=in_stops)
    if mask.type == "image":
        if mask.image is None:
            raise PostFXError(f"{fx.name}: its mask has no image. Open one, or choose another mask")
        return fx.draw("lib/masks:mask_image", picture=mask.image)
    # The frame before any effect has its silhouettes where the depth has them.
    layers = fx.depth_layers or fx.draw(
        "lib/masks:mask_estimated_layers", source=fx.color, **fx.rendered_outlines
    )
    if mask.type == "depth":
        limits = (mask.near, mask.far, mask.falloff)
        return fx.draw("lib/masks:mask_depth", stored=layers, limits=limits)
    return fx.draw("lib/masks:mask_background", stored=layers, flip=mask.type == "foreground")
