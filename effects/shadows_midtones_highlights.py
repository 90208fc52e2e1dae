"""Three-Way Color: a color filter each for shadows, midtones and highlights."""

from ..pipeline import Category, Color, Effect, Float

_WHITE = (1.0, 1.0, 1.0)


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
    neutral=lambda p: p.shadows == p.midtones == p.highlights == _WHITE,
    color_only=True,
    example={"shadows": [0.5, 0.95, 1.3], "highlights": [1.5, 1.1, 0.65]},
    keywords=("shadows", "midtones", "highlights"),
    presets={
        "Cool Shadows": {"shadows": (0.75, 0.95, 1.25)},
        "Warm Highlights": {"highlights": (1.25, 1.05, 0.8)},
    },
)
