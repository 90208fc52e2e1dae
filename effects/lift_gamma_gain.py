"""Lift, Gamma, Gain: the three color wheels of grading."""

from ..pipeline import Category, Color, Effect, Space

_WHITE = (1.0, 1.0, 1.0)

EFFECT = Effect(
    type="lift_gamma_gain",
    label="Lift, Gamma, Gain",
    description="Set the color and level of black, of the middle tones and of white",
    category=Category.COLOR,
    space=Space.GAMMA,
    params=(
        Color("lift", _WHITE, "Moves black and leaves white in place", limits=(0, 2), wheel=True),
        Color(
            "gamma",
            _WHITE,
            "Bends the middle tones and leaves black and white in place",
            limits=(0, 10),
            wheel=True,
        ),
        Color("gain", _WHITE, "Moves white and leaves black in place", limits=(0, 10), wheel=True),
    ),
    neutral=lambda p: p.lift == p.gamma == p.gain == _WHITE,
    color_only=True,
    example={"lift": [0.97, 1.02, 1.07], "gamma": [1.05, 1.0, 0.95], "gain": [1.15, 1.03, 0.88]},
    keywords=("color balance", "wheels", "grade"),
    presets={
        "Teal and Orange": {"lift": (0.97, 1.01, 1.04), "gain": (1.1, 1.0, 0.88)},
        "Faded": {"lift": (1.08, 1.08, 1.08), "gain": (0.95, 0.95, 0.95)},
        "Night": {"gamma": (0.8, 0.85, 0.95), "gain": (0.6, 0.72, 0.95)},
    },
)
