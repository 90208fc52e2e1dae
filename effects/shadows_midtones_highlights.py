"""Three-Way Color: a color filter each for shadows, midtones and highlights.

Where a gain falls faster than the light grows, tones would swap places. So from the midtones
outward, a gain may fall no faster than light^-0.75, which leaves a quarter of the contrast. It then
reaches its wheel's value beyond the end of its range. Milder settings never meet that limit.
"""

import numpy as np

from ..host.arrays import PixelArray
from ..pipeline import Category, Color, Effect, Float, Image, Passes, Values

_WHITE = (1.0, 1.0, 1.0)
_OFFSET, _POWER = 0.055, 0.75 * 2.4  # light^0.75 from an sRGB value, up to a factor
# The shares of a range at which knees are looked for. Those of strong wheels lie near its ends.
_SHARES = np.sin(np.linspace(0, np.pi / 2, 129)) ** 2
_KNEES = (1, 2)  # below and above the midtones: each range can cause one, and both may lie above


def run(fx: Passes, image: Image, p: Values) -> Image:
    starts = np.array([p.shadows_start, p.highlights_start])
    widths = np.maximum(np.array([p.shadows_end, p.highlights_end]) - starts, 1e-4)
    pivot = min(starts[0] + widths[0], starts[1])
    tones = np.unique(starts + widths * _SHARES[:, None])
    t = ((tones[:, None] - starts) / widths).clip(0, 1)
    to_midtones, to_highlights = (t * t * (3 - 2 * t)).T[..., None]
    gains = p.shadows + to_midtones * np.subtract(p.midtones, p.shadows)
    gains += to_highlights * (p.highlights - gains)
    levels = gains * (tones[:, None] + _OFFSET) ** _POWER  # within the limit, these never fall

    below, above = tones <= pivot, tones >= pivot
    troughs = _knees(tones[below][::-1], -levels[below][::-1], _KNEES[0]) * [[1], [-1]]
    knees = np.concatenate([troughs, _knees(tones[above], levels[above], _KNEES[1])])
    limits = {"knees": knees[:, 0].T, "levels": knees[:, 1].T, "curve": (_OFFSET, _POWER)}
    ranges = {"starts": tuple(starts), "widths": tuple(widths)}
    return fx.draw("shadows_midtones_highlights", color=image, **ranges, **limits)


def _knees(tones: PixelArray, levels: PixelArray, count: int) -> PixelArray:
    """The tone and level of each channel's first peaks, as (count, 2, channel).

    A peak is a level that is the highest so far, and is followed by a lower one. Where there are
    too few, the rest are at tone -1, which the shader takes for none.
    """
    is_peak = (levels == np.maximum.accumulate(levels))[:-1] & (np.diff(levels, axis=0) < 0)
    knees = np.full((count, 2, 3), -1.0)
    for channel in range(3):
        for knee, index in zip(knees, np.flatnonzero(is_peak[:, channel]), strict=False):
            knee[:, channel] = tones[index], levels[index, channel]
    return knees


def _wheel(name: str, tones: str) -> Color:
    return Color(name, _WHITE, f"Multiplies the light of {tones}", limits=(0, 100), wheel=True)


def _edge(name: str, default: float, what: str) -> Float:
    description = f"The brightness, as an sRGB value, at which {what}"
    label = name.replace("s_", " ").title()
    return Float(name, default, description, label=label, limits=(0, 16), soft=(0, 1.5))


EFFECT = Effect(
    type="shadows_midtones_highlights",
    label="Three-Way Color",
    description="Tint and brighten the dark, middle and bright parts separately",
    category=Category.COLOR,
    params=(
        _wheel("shadows", "the dark parts"),
        _wheel("midtones", "what is neither shadow nor highlight"),
        _wheel("highlights", "the bright parts"),
        _edge("shadows_start", 0.1, "shadows start to give way to midtones"),
        _edge("shadows_end", 0.45, "no shadow is left"),
        _edge("highlights_start", 0.5, "midtones start to give way to highlights"),
        _edge("highlights_end", 1.0, "all is highlight"),
    ),
    run=run,
    neutral=lambda p: p.shadows == p.midtones == p.highlights == _WHITE,
    per_pixel=True,
    color_only=True,
    example={"shadows": [0.5, 0.95, 1.3], "highlights": [1.5, 1.1, 0.65]},
    main=("shadows", "midtones", "highlights"),
    keywords=("shadows", "midtones", "highlights"),
    presets={
        "Cool Shadows": {"shadows": (0.75, 0.95, 1.25)},
        "Warm Highlights": {"highlights": (1.25, 1.05, 0.8)},
    },
)
