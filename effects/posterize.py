"""Posterize: quantizes to a few levels or to a palette, with ordered dither."""

from functools import cache

import numpy as np

from ..pipeline import (
    Category,
    Choice,
    Color,
    Effect,
    Float,
    Image,
    Int,
    Passes,
    Picture,
    Space,
    Table,
    Unit,
    Values,
)

_MAX_COLORS = 64
_PALETTES = {
    "pico_8": "000000 1d2b53 7e2553 008751 ab5236 5f574f c2c3c7 fff1e8 "
    "ff004d ffa300 ffec27 00e436 29adff 83769c ff77a8 ffccaa",
    "c64": "000000 ffffff 68372b 70a4b2 6f3d86 588d43 352879 b8c76f "
    "6f4f25 433900 9a6759 444444 6c6c6c 9ad284 6c5eb5 959595",
    "ega": "000000 0000aa 00aa00 00aaaa aa0000 aa00aa aa5500 aaaaaa "
    "555555 5555ff 55ff55 55ffff ff5555 ff55ff ffff55 ffffff",
    "cga": "000000 55ffff ff55ff ffffff",
}


@cache
def _palette(name: str) -> Table:
    colors = [(*bytes.fromhex(color), 255) for color in _PALETTES[name].split()]
    return Table(np.array([colors], dtype=np.float32) / np.float32(255))


def run(fx: Passes, image: Image, p: Values) -> Image:
    if p.palette == "image" and p.image is None:
        return image
    threshold = fx.draw("posterize_threshold")
    if p.palette == "image":
        count = min(p.image.width, _MAX_COLORS)
        colors = fx.draw("posterize_read_palette", (count, 1), source=p.image)
    elif p.palette in _PALETTES:
        colors = _palette(p.palette)
    else:
        return fx.draw(f"posterize_{p.palette}", color=image, threshold=threshold)
    return fx.draw("posterize_palette", color=image, threshold=threshold, colors=colors)


def _is_duotone(p: Values) -> bool:
    return p.palette == "duotone"


EFFECT = Effect(
    type="posterize",
    label="Posterize",
    description="Reduce the picture to a few levels or to a palette, with ordered dither",
    category=Category.STYLE,
    space=Space.DISPLAY,
    params=(
        Choice(
            "palette",
            "channels",
            "The colors that the picture is reduced to",
            options={
                "channels": ("Channels", "A few levels each of red, green and blue"),
                "bands": ("Bands", "A few levels of brightness, with hues kept: cel shading"),
                "duotone": ("Duotone", "A few steps from a dark color to a light one"),
                "pico_8": ("PICO-8", "The fantasy console's 16 colors"),
                "c64": ("Commodore 64", "The home computer's 16 muted colors"),
                "ega": ("EGA", "The 16 colors of early PC games"),
                "cga": ("CGA", "Black, cyan, magenta and white"),
                "image": ("Image", "Your own colors"),
            },
        ),
        Int(
            "levels",
            5,
            "How many steps there are from dark to light",
            limits=(2, 256),
            soft=(2, 32),
            shown=lambda p: p.palette in ("channels", "bands", "duotone"),
        ),
        Color("dark", (0.06, 0.22, 0.06), "What black becomes", limits=(0, 1), shown=_is_duotone),
        Color("light", (0.7, 0.8, 0.25), "What white becomes", limits=(0, 1), shown=_is_duotone),
        Picture(
            "image",
            None,
            f"Colors side by side. Up to {_MAX_COLORS} are read, evenly along its middle row",
            shown=lambda p: p.palette == "image",
        ),
        Float(
            "softness",
            0.0,
            "Share of each band that fades into the next, so that noise leaves no blotches",
            limits=(0, 1),
            unit=Unit.FACTOR,
            shown=lambda p: p.palette == "bands",
        ),
        Float(
            "dither",
            0.5,
            "How much of the way between two colors is a pattern of both; 0 gives flat areas",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Choice(
            "pattern",
            "bayer_4",
            "The dither's pattern",
            options={
                "bayer_2": ("Bayer 2×2", "Coarse, with 3 mixtures between two colors"),
                "bayer_4": ("Bayer 4×4", "The classic cross-hatch, with 15 mixtures"),
                "bayer_8": ("Bayer 8×8", "Fine, with 63 mixtures"),
                "noise": ("Noise", "Evenly scattered dots"),
            },
        ),
        Float(
            "dither_size",
            4.0,
            "The size of one dot of the pattern. After Pixelate, give it that effect's size",
            limits=(0, 1024),
            soft=(1, 32),
            unit=Unit.PIXELS,
        ),
    ),
    run=run,
    neutral=lambda p: p.palette == "image" and p.image is None,
    per_pixel=True,
    quantizes=True,
    main=("palette", "levels", "dark", "light", "image", "dither"),
    keywords=("toon", "cel", "dither", "palette"),
    presets={
        "Cel": {"palette": "bands", "levels": 4, "softness": 0.3, "dither": 0},
        "Handheld": {"palette": "duotone", "levels": 4},
        "One Bit": {
            "palette": "duotone",
            "levels": 2,
            "dark": (0, 0, 0),
            "light": (1, 1, 1),
            "dither": 1,
        },
    },
)
