"""Radial Blur: zoom and spin. Both are one complex factor, so a few passes compose evenly."""

import math
from collections.abc import Iterator

from ..pipeline import Category, Effect, Float, Image, Passes, Unit, Values, Vector
from ..pipeline.graph.gizmo_shapes import Handle, Line, length, oval, place_of, point
from .algorithms.path_blur import TAPS, tap_spacings


def run(fx: Passes, image: Image, p: Values) -> Image:
    width, height = fx.frame_extent
    across, up = (max(part, 1 - part) for part in p.center)
    longest = math.hypot(across * width, up * height) * math.hypot(p.zoom, p.spin)
    for spacing in tap_spacings(longest / min(fx.pixel_aspect, 1)):
        image = fx.draw("radial_blur", source=image, taps=TAPS, spacing=spacing)
    return image


def handles(p: Values, frame: complex) -> Iterator[Handle | Line]:
    center = place_of(p.center, frame)
    yield Line([center + place for place in oval(p.clear_radius * (1 + 1j))])
    yield point(p, "center", frame)
    yield length("clear_radius", p.clear_radius, center, 1)


EFFECT = Effect(
    type="radial_blur",
    label="Radial Blur",
    description="Smear the picture away from a point or around it, for speed and dizziness",
    category=Category.BLUR,
    params=(
        Float(
            "zoom", 0.12, "Length of the streaks, as a share of their distance from the clear area",
            limits=(0, 2), soft=(0, 0.6),
        ),
        Float(
            "spin", 0.0, "Angle that the arcs cover; with Zoom they are spirals",
            limits=(-6.2832, 6.2832), soft=(-0.7854, 0.7854), unit=Unit.ANGLE,
        ),
        Vector("center", (0.5, 0.5), "Position in the frame", limits=(-10, 10), soft=(0, 1)),
        Float(
            "clear_radius", 0.15, "Radius that stays sharp, as a share of the frame's height",
            limits=(0, 10), soft=(0, 1),
        ),
    ),
    run=run,
    has_middle=True,
    neutral=lambda p: p.zoom == p.spin == 0,
    spreads_light=True,
    keywords=("zoom", "spin", "speed"),
    presets={
        "Speed": {"zoom": 0.3, "clear_radius": 0.25},
        "Spin": {"zoom": 0, "spin": 0.2},
        "Vortex": {"zoom": 0.25, "spin": 0.3},
    },
    handles=handles,
)  # fmt: skip
