"""CRT: a cathode-ray tube. The beam, the phosphors and the glass all work on linear light."""

from ..pipeline import (
    Bool,
    Category,
    Choice,
    Effect,
    Float,
    Image,
    Int,
    Passes,
    Phase,
    Space,
    Unit,
    Values,
)
from ..pipeline.record.gaussian import MARGIN, gaussian, reduced_gaussian

_GLOW_SIGMA = 0.012  # of the frame's height


def run(fx: Passes, image: Image, p: Values) -> Image:
    height = fx.frame_rect[3]
    signal = gaussian(fx, fx.decoded(image), p.blur * height / p.lines)
    halo, factor = reduced_gaussian(fx, signal, _GLOW_SIGMA * height)
    layout = {"halo_factor": factor, "halo_margin": MARGIN if factor > 1 else 0}
    return fx.encoded(fx.draw("crt", signal=signal, halo=halo, **layout))


def _factor(name: str, default: float, description: str) -> Float:
    return Float(name, default, description, limits=(0, 1), unit=Unit.FACTOR)


EFFECT = Effect(
    type="crt",
    label="CRT",
    description="Show the picture on an old television: scanlines, phosphors and curved glass",
    category=Category.STYLE,
    phase=Phase.SCREEN,
    space=Space.DISPLAY,
    params=(
        Int(
            "lines",
            180,
            "Scanlines from top to bottom",
            limits=(16, 2160),
            soft=(60, 540),
        ),
        _factor("scanlines", 0.8, "How dark the gaps between lines are. Bright lines fill them"),
        Bool(
            "keep_visible",
            True,
            "In a small picture, draw fewer lines. Otherwise lines under 3 real pixels fade away",
            label="Keep Lines Visible",
        ),
        _factor("blur", 0.3, "How far the beam blurs the picture, in lines"),
        Choice(
            "grille",
            "stripes",
            "How the red, green and blue phosphors are laid out",
            options={
                "stripes": ("Stripes", "An aperture grille, as on a studio monitor"),
                "dots": ("Dots", "A shadow mask, with every other line shifted"),
            },
        ),
        _factor("phosphors", 0.35, "How strongly the phosphors' pattern shows"),
        _factor("glow", 0.2, "How much light scatters in the glass; half of it at 1"),
        _factor("fringe", 0.3, "How far red and blue miss green, in lines"),
        _factor("curvature", 0.3, "How much the glass bulges"),
        _factor("corners", 0.3, "How round and dark the tube's corners are"),
    ),
    run=run,
    has_middle=True,
    main=("lines", "scanlines", "phosphors", "curvature"),
    example={"lines": 72},
    keywords=("TV", "scanlines", "monitor", "retro"),
    presets={
        "Arcade": {"lines": 224, "scanlines": 1, "glow": 0.35},
        "Studio Monitor": {"lines": 270, "fringe": 0.05, "curvature": 0.05, "corners": 0.1},
        "Old Television": {
            "grille": "dots",
            "glow": 0.5,
            "fringe": 0.7,
            "curvature": 0.7,
            "corners": 0.7,
        },
    },
)
