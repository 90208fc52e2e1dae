"""Halftone: prints the image with screens of dots or lines."""

import math

from ..pipeline import Category, Choice, Color, Effect, Float, Space, Unit

EFFECT = Effect(
    type="halftone",
    label="Halftone",
    description="Print the picture in dots or lines of ink, as a comic or a newspaper does",
    category=Category.STYLE,
    space=Space.DISPLAY,
    params=(
        Choice(
            "inks",
            "cmyk",
            "What it is printed with",
            options={
                "cmyk": ("CMYK", "Cyan, magenta, yellow and the ink, each at its own angle"),
                "single": ("Single", "The ink alone"),
                "shading": ("Shading", "The ink over flat color, as in a comic"),
            },
        ),
        Choice(
            "shape",
            "dots",
            "The screen's shape",
            options={
                "dots": ("Dots", "Round dots that grow until they merge"),
                "lines": ("Lines", "Lines that thicken, as in an engraving"),
            },
        ),
        Float(
            "size",
            10.0,
            "From one dot or line to the next. Under 3 real pixels the screen fades to flat tone",
            limits=(0, 1024),
            soft=(4, 64),
            unit=Unit.PIXELS,
        ),
        Float(
            "angle",
            math.pi / 4,
            "The angle of the ink's screen; the other screens turn with it",
            limits=(-math.tau, math.tau),
            soft=(0, math.pi),
            unit=Unit.ANGLE,
        ),
        Float(
            "contrast",
            1.5,
            "Clears light tones of ink and fills dark ones, so that shapes read through the screen",
            limits=(0, 16),
            soft=(1, 4),
        ),
        Color("ink", (0.06, 0.05, 0.08), "The color of the darkest ink", limits=(0, 1)),
        Color("paper", (1.0, 0.98, 0.93), "The color where there is no ink", limits=(0, 1)),
    ),
    main=("inks", "shape", "size"),
    keywords=("comic", "dots", "print", "manga"),
    presets={
        "Newspaper": {"inks": "single", "size": 7, "paper": (0.9, 0.87, 0.8)},
        "Comic": {"inks": "shading"},
        "Engraving": {"inks": "single", "shape": "lines", "size": 8},
    },
)
