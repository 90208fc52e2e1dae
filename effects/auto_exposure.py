"""Auto Exposure: eye adaptation to the frame's geometric mean luminance."""

import math

from ..pipeline import Category, Choice, Effect, Float, Image, Passes, Phase, Unit, Values
from .algorithms.resample import reduced_size, sum_texels

_BLOCK = 8  # METER_BLOCK in the shader


def run(fx: Passes, image: Image, p: Values) -> Image:
    blocks = fx.precise(fx.draw("meter_read", reduced_size(image.size, _BLOCK), source=image))
    stops = fx.draw("meter_stops", sums=sum_texels(fx, blocks))
    history = fx.history()
    if history.previous:
        seconds = history.frames / fx.fps
        lags = [_lag(seconds, time) for time in (p.brighten_time, p.darken_time)]
        stops = fx.draw("meter_adapt", wanted=stops, previous=history.previous, lags=lags)
    return fx.draw("auto_exposure", color=image, stops=history.keep(fx.precise(stops)))


def _lag(seconds: float, half_life: float) -> float:
    return 0.5 ** (seconds / half_life) if half_life > 0 else 0.0


def memory(p: Values, fps: float) -> float:
    """The frames until the widest swing of exposure has decayed to a factor of 1 + 1/255."""
    swing = (p.max_brighten + p.max_darken) / math.log2(1 + 1 / 255)
    return math.ceil(math.log2(max(swing, 1)) * max(p.brighten_time, p.darken_time) * fps)


EFFECT = Effect(
    type="auto_exposure",
    label="Auto Exposure",
    description="Adapt to the picture's brightness over time, as an eye or a video camera does",
    category=Category.COLOR,
    phase=Phase.CAMERA,
    params=(
        Float(
            "compensation",
            0.0,
            "Target for the picture's average brightness, in stops above 18 % gray",
            limits=(-16, 16),
            soft=(-4, 4),
        ),
        Choice(
            "metering",
            "center",
            "Which part of the frame sets the exposure. Empty pixels never do",
            options={
                "average": ("Average", "The whole frame equally"),
                "center": ("Center Weighted", "The middle more than the border"),
                "spot": ("Spot", "Only the middle"),
                "mean": ("Godot", "The plain mean of the brightest channel, black included"),
            },
        ),
        Float("max_brighten", 4.0, "The most that it brightens, in stops", limits=(0, 20)),
        Float("max_darken", 6.0, "The most that it darkens, in stops", limits=(0, 20)),
        Float(
            "brighten_time",
            0.6,
            "Time to adapt halfway to a darker view. The first frame, and a cut, adapt at once",
            limits=(0, 30),
            soft=(0, 3),
            unit=Unit.SECONDS,
        ),
        Float(
            "darken_time",
            0.25,
            "Time to adapt halfway to a brighter view",
            limits=(0, 30),
            soft=(0, 3),
            unit=Unit.SECONDS,
        ),
    ),
    run=run,
    neutral=lambda p: p.max_brighten <= 0 and p.max_darken <= 0,
    memory=memory,
    main=("compensation", "brighten_time", "darken_time"),
    keywords=("eye adaptation", "metering"),
    presets={
        "Eye": {"brighten_time": 1.5, "darken_time": 0.4},
        "Camcorder": {"metering": "average", "brighten_time": 0.25, "darken_time": 0.25},
        "Gentle": {"max_brighten": 1, "max_darken": 1},
    },
)
