"""Vignette: darkens the image toward its corners."""

import math
from collections.abc import Iterator

from ..pipeline import Category, Color, Effect, Float, Image, Passes, Unit, Values, Vector
from ..pipeline.graph.gizmo_shapes import Handle, Line, length, oval, place_of, point


def run(fx: Passes, image: Image, p: Values) -> Image:
    x, y, width, height = fx.frame_rect
    across, up, power = _shape(p.roundness, complex(fx.frame_extent[0] / height, 1))
    return fx.draw(
        "vignette",
        picture=image,
        middle=((x + p.center[0] * width) / fx.size[0], (y + p.center[1] * height) / fx.size[1]),
        scale=(2 * across * fx.size[0] / width, 2 * up * fx.size[1] / height),
        is_oval=power == 2,
        power=power,
        least_fade=2 / height,
    )


def _shape(roundness: float, frame: complex) -> tuple[float, float, float]:
    """How much distances across and up count, and the power of the superellipse."""
    circle = (math.sqrt(2) * side / abs(frame) for side in (frame.real, 1))
    across, up = (1 + (part - 1) * max(roundness, 0) for part in circle)
    return across, up, 2 + 6 * max(-roundness, 0)


def handles(p: Values, frame: complex) -> Iterator[Handle | Line]:
    """The lines where the shader's `vignette_distance` is `size`, and where the fade starts."""
    center, (across, up, power) = place_of(p.center, frame), _shape(p.roundness, frame)
    radii = complex(frame.real / across, 1 / up) * 2 ** (1 / power) / 2
    for size, is_faint in ((p.size, False), (p.size * (1 - p.softness), True)):
        yield Line([center + size * place for place in oval(radii, power)], is_faint)
    yield point(p, "center", frame)
    # Toward a corner, where the line crosses the frame at the default size.
    corner = complex(frame.real / across, -1 / up) / 2
    yield length("size", p.size, center, corner)
    yield length("softness", p.softness, center - p.size * corner, p.size * corner)


EFFECT = Effect(
    type="vignette",
    label="Vignette",
    description="Darken the picture toward its corners, to draw the eye inwards",
    category=Category.LENS,
    params=(
        Float(
            "intensity", 0.75, "How much light the vignette takes away at full strength",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "size", 1.0, "Distance at which it reaches full strength; 1 is the frame's corners",
            limits=(0.01, 10), soft=(0.2, 2),
        ),
        Float(
            "softness", 0.75, "Share of the way to the center over which it fades out",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "roundness", 0.3, "1 is a circle, 0 the frame's oval, and -1 a rounded rectangle",
            limits=(-1, 1),
        ),
        Vector("center", (0.5, 0.5), "Position in the frame", soft=(0, 1)),
        Color("color", (0.0, 0.0, 0.0), "Color that the corners are tinted with"),
    ),
    run=run,
    has_middle=True,
    per_pixel=True,
    neutral=lambda p: p.intensity == 0,
    main=("intensity", "size", "softness"),
    keywords=("dark corners",),
    presets={
        "Subtle": {"intensity": 0.4, "size": 1.1, "softness": 0.9},
        "Spotlight": {"intensity": 0.95, "size": 0.7, "roundness": 1},
        "Old Frame": {"intensity": 1, "size": 0.95, "softness": 0.2, "roundness": -0.8},
    },
    handles=handles,
)  # fmt: skip
