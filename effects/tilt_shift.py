"""Tilt-Shift: a band of focus, with a circle of confusion that grows away from it."""

import cmath
from collections.abc import Iterator

from ..pipeline import Category, Effect, Float, Image, Passes, Phase, Unit, Values, Vector
from ..pipeline.graph.gizmo_shapes import Handle, Line, chord, length, place_of, point, turn
from .algorithms.resample import downsample, upsample, whole_factor

# Each disc of taps is about as wide as the gaps between the taps of the next.
_MAIN_RINGS, _MAIN_GAP = 3, 0.19
_FILL_RINGS, _FILL_GAP = 1, 0.42
_SMALLEST_DISC = 0.8  # texels; bilinear taps close narrower gaps


def run(fx: Passes, image: Image, p: Values) -> Image:
    factor = max(whole_factor(2 * fx.scale), 2)
    discs, share = [(1.0, _MAIN_RINGS)], _MAIN_GAP
    while share * p.radius / (factor * min(fx.pixel_aspect, 1)) > _SMALLEST_DISC:
        discs.append((share, _FILL_RINGS))
        share *= _FILL_GAP
    # Variances add, so the discs together are as wide as the one that was asked for.
    width = sum(share**2 for share, _ in discs) ** 0.5

    small = downsample(fx, image, factor)
    for share, rings in reversed(discs):
        coc = fx.draw("tilt_shift_coc", small.size, factor=factor)
        small = fx.draw(
            "tilt_shift_disc",
            coc=coc,
            source=small,
            factor=factor,
            share=share / width,
            rings=rings,
        )
    coc = fx.draw("tilt_shift_coc", factor=1)
    fx.preview("focus", fx.draw("tilt_shift_focus", color=image, coc=coc))
    blurred = upsample(fx, small, factor)
    return fx.draw("tilt_shift", color=image, blurred=blurred, coc=coc, factor=factor)


def handles(p: Values, frame: complex) -> Iterator[Handle | Line]:
    center, along = place_of(p.center, frame), cmath.rect(1, p.angle)
    up = along * 1j
    for away, is_faint in ((p.width / 2, False), (p.width / 2 + p.falloff, True)):
        for side in (up, -up):
            yield Line(chord(center + away * side, along, frame), is_faint)
    yield point(p, "center", frame)
    yield length("width", p.width, center - 0.25 * along, -up / 2)
    yield length("falloff", p.falloff, center + up * p.width / 2, up)
    yield turn("angle", p.angle, center, 0.25)


EFFECT = Effect(
    type="tilt_shift",
    label="Tilt-Shift",
    description="Keep a band sharp and blur the rest, so that the scene looks like a miniature",
    category=Category.LENS,
    phase=Phase.CAMERA,
    params=(
        Float(
            "radius", 18.0, "Radius of the blur where it is strongest",
            limits=(0, 256), soft=(0, 64), unit=Unit.PIXELS,
        ),
        Vector("center", (0.5, 0.45), "A point in the middle of the sharp band", soft=(0, 1)),
        Float("angle", 0.0, "Rotation of the band", soft=(-1.5708, 1.5708), unit=Unit.ANGLE),
        Float(
            "width", 0.12, "Width of the sharp band, as a share of the frame's height",
            limits=(0, 10), soft=(0, 1),
        ),
        Float(
            "falloff", 0.4, "Distance over which the blur grows, as a share of the frame's height",
            limits=(0.01, 10), soft=(0.05, 1),
        ),
    ),
    run=run,
    reach=lambda p: 1.5 * p.radius + 6,
    has_middle=lambda p: p.angle != 0,
    neutral=lambda p: p.radius == 0,
    spreads_light=True,
    previews={"focus": "Sharp Band"},
    keywords=("miniature", "diorama"),
    presets={
        "Subtle": {"radius": 8, "width": 0.3},
        "Toy Town": {"radius": 30, "width": 0.06, "falloff": 0.3},
    },
    handles=handles,
)  # fmt: skip
