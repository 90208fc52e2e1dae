"""Frosted Glass: the blurred, tinted backdrop of a game's menu."""

from ..pipeline import Category, Choice, Color, Effect, Float, Image, Passes, Unit, Values, Vector
from ..pipeline.graph.gizmo_shapes import shape
from ..pipeline.record.gaussian import gaussian
from .algorithms.resample import across_and_up, downsample, spaced_taps, upsample, whole_factors

_WEIGHTS = (0.40, 0.15, 0.10, 0.05)
_SIGMA = 42**0.5  # of those taps' three rounds, at an amount of 1
_LEAST_AMOUNT = 0.01


def run(fx: Passes, image: Image, p: Values) -> Image:
    blurred = _round(fx, image, p) if p.kernel == "round" else _seven_taps(fx, image, p)
    fade = min((max(p.amount) / fx.scale - _LEAST_AMOUNT) / (1 - _LEAST_AMOUNT), 1.0)
    cover = fx.draw("frosted_glass_panel") if _is_panel(p) else 1.0
    return fx.draw("frosted_glass", color=image, blurred=blurred, fade=fade, cover=cover)


def _round(fx: Passes, image: Image, p: Values) -> Image:
    across, up = (_SIGMA * amount for amount in p.amount)
    return gaussian(fx, image, up, across)


def _seven_taps(fx: Passes, image: Image, p: Values) -> Image:
    factor = whole_factors(fx, 2 * fx.scale)
    small = downsample(fx, image, factor)
    steps = [a * b for a, b in zip(p.amount, across_and_up(fx, factor).values(), strict=True)]
    for spacing in (1, 2, 4):
        small = spaced_taps(fx, small, _WEIGHTS, [spacing * step for step in steps])
    return upsample(fx, small, factor)


def _is_panel(p: Values) -> bool:
    return bool(p.region == "rectangle")


EFFECT = Effect(
    type="frosted_glass",
    label="Frosted Glass",
    description="The blurred, tinted backdrop of a game's menu",
    category=Category.BLUR,
    params=(
        Vector(
            "amount", (3.0, 3.0), "Blur in X and Y; from 0 to 1 the whole effect fades in",
            limits=(0, 256), soft=(0, 8), unit=Unit.PIXELS,
        ),
        Choice(
            "kernel", "round", "The shape that a point of light is blurred into",
            options={
                "round": ("Round", "A smooth Gaussian blur"),
                "taps": ("Seven Taps", "As games do it; a bright light turns into a square grid"),
            },
        ),
        Color("tint", (1.0, 1.0, 1.0), "Multiplies what is seen through the glass"),
        Choice(
            "region", "frame", "Where the glass is",
            options={
                "frame": ("Frame or Mask", "The whole frame, or the effect's mask if it has one"),
                "rectangle": ("Rectangle", "A panel with round corners"),
            },
        ),
        Vector("center", (0.5, 0.5), "Position in the frame", soft=(0, 1), shown=_is_panel),
        Vector(
            "size", (0.5, 0.6), "Width and height, as shares of the frame's",
            limits=(0, 100), soft=(0, 1), shown=_is_panel,
        ),
        Float(
            "corner_radius", 32.0, "Radius of the panel's corners",
            limits=(0, 8192), soft=(0, 300), unit=Unit.PIXELS, shown=_is_panel,
        ),
        Float(
            "feather", 0.0, "Width of the panel's soft edge",
            limits=(0, 4096), soft=(0, 300), unit=Unit.PIXELS, shown=_is_panel,
        ),
    ),
    run=run,
    reach=lambda p: (30 if p.kernel == "round" else 21) * max(p.amount) + 12,
    neutral=lambda p: max(p.amount) <= _LEAST_AMOUNT,
    spreads_light=True,
    example={"kernel": "round"},
    main=("amount", "tint", "region", "center", "size"),
    keywords=("menu", "backdrop", "UI blur"),
    presets={
        "Dark Menu": {"amount": (5, 5), "tint": (0.35, 0.35, 0.4)},
        "Panel": {"region": "rectangle", "amount": (6, 6)},
    },
    handles=lambda p, frame: shape(p, frame) if _is_panel(p) else [],
)  # fmt: skip
