"""Color Adjust: brightness, saturation and contrast, in that order."""

from ..pipeline import Category, Choice, Effect, Float, Space

EFFECT = Effect(
    type="color_adjust",
    label="Color Adjust",
    description="Brightness, saturation and contrast, as in a game's settings",
    category=Category.COLOR,
    space=Space.GAMMA,
    params=(
        Float("brightness", 1.0, "Multiplies the color", limits=(0, 100), soft=(0, 3)),
        Float(
            "saturation", 1.0, "0 is gray; above 1 is more vivid", limits=(-100, 100), soft=(0, 3)
        ),
        Float(
            "contrast", 1.0, "Scales the distance from mid-gray", limits=(-100, 100), soft=(0, 3)
        ),
        Choice(
            "method",
            "usual",
            "Which formulas it uses",
            options={
                "usual": ("Usual", "All on sRGB values, and gray has the color's luma"),
                "godot": (
                    "Godot",
                    "Brightness scales light, gray is the mean of R, G and B; ends at white",
                ),
            },
        ),
    ),
    neutral=lambda p: p.brightness == p.saturation == p.contrast == 1 and p.method == "usual",
    color_only=True,
    reverses_tones=lambda p: p.contrast < 0,  # a negative
    example={"brightness": 1.1, "saturation": 1.3, "contrast": 1.1},
    keywords=("brightness", "contrast", "saturation"),
    presets={
        "Punchy": {"saturation": 1.25, "contrast": 1.15},
        "Faded": {"saturation": 0.7, "contrast": 0.85},
        "Black and White": {"saturation": 0, "contrast": 1.1},
    },
)
