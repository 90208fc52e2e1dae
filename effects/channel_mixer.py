"""Channel Mixer: each channel as a weighted sum of all three."""

from collections.abc import Callable

from ..pipeline import Category, Choice, Effect, Float, Image, Passes, Values

_CHANNELS = ("red", "green", "blue")
_OUTPUT = Choice(
    "output",
    "red",
    "Which channel's settings the panel shows. All of them apply",
    is_tab=True,
    options={channel: (channel.title(), "") for channel in _CHANNELS},
)


def _is_output(channel: str) -> Callable[[Values], bool]:
    return lambda p: p.output == channel


_WEIGHTS = tuple(
    Float(
        f"{result}_from_{source}",
        float(result == source),
        f"How much of the picture's {source} goes into the result's {result}",
        label=f"{result.title()} from {source[0].upper()}",
        limits=(-10, 10),
        soft=(-2, 2),
        shown=_is_output(result),
    )
    for result in _CHANNELS
    for source in _CHANNELS
)


def run(fx: Passes, image: Image, p: Values) -> Image:
    rows = [[p[f"{result}_from_{source}"] for source in _CHANNELS] for result in _CHANNELS]
    return fx.draw("channel_mixer", color=image, weights=rows)


def _toned(*tone: float) -> dict[str, float]:
    """The weights that give the luminance times the color `tone`."""
    shares = (gain * part for gain in tone for part in (0.2126, 0.7152, 0.0722))
    return {weight.name: share for weight, share in zip(_WEIGHTS, shares, strict=True)}


EFFECT = Effect(
    type="channel_mixer",
    label="Channel Mixer",
    description="Mix each of red, green and blue from all three",
    category=Category.COLOR,
    params=(*_WEIGHTS, _OUTPUT),
    run=run,
    neutral=lambda p: all(p[weight.name] == weight.default for weight in _WEIGHTS),
    per_pixel=True,
    color_only=True,
    example={  # two-strip film: only red and cyan
        "green_from_green": 0.6,
        "green_from_blue": 0.4,
        "blue_from_green": 0.6,
        "blue_from_blue": 0.4,
    },
    main=("output", *(weight.name for weight in _WEIGHTS)),
    keywords=("RGB", "monochrome", "sepia", "swap"),
    presets={
        "Monochrome": _toned(1, 1, 1),
        "Sepia": _toned(1.25, 0.97, 0.6),
        "Swap Red and Blue": {
            "red_from_red": 0,
            "red_from_blue": 1,
            "blue_from_red": 1,
            "blue_from_blue": 0,
        },
    },
)
