"""Trails: mixes each frame with the result of the one before."""

import math

from ..pipeline import CEILING, Category, Effect, Float, Image, Passes, Phase, Unit, Values

_FAINTEST = 1 / 255 / 12.92  # the first 8-bit sRGB step, in linear light


def run(fx: Passes, image: Image, p: Values) -> Image:
    history = fx.history()
    previous = history.previous or image
    kept = p.persistence**history.frames if history.previous else 0.0
    # Half floats would round a slow fade's last steps away, and leave a ghost.
    return history.keep(fx.precise(fx.draw("trails", color=image, previous=previous, kept=kept)))


def memory(p: Values, fps: float) -> float:
    """The frames until the brightest light has faded below the first 8-bit step."""
    return math.log(_FAINTEST / CEILING, p.persistence) if p.persistence > 0 else 0.0


EFFECT = Effect(
    type="trails",
    label="Trails",
    description="Moving things leave a fading trail; it shows while the animation plays",
    category=Category.STYLE,
    phase=Phase.CAMERA,
    params=(
        Float(
            "persistence",
            0.8,
            "Share of the last frame that stays in this one",
            limits=(0, 0.999),
            soft=(0, 0.98),
            unit=Unit.FACTOR,
        ),
    ),
    run=run,
    reach=lambda p: 0,
    neutral=lambda p: p.persistence == 0,
    spreads_light=True,
    memory=memory,
    keywords=("echo", "ghosting", "feedback"),
    presets={
        "Short": {"persistence": 0.5},
        "Long": {"persistence": 0.95},
    },
    why_unseen="It shows while the animation plays and something moves",
)
