"""Film grain that keeps the picture's brightness and its blacks."""

from ..pipeline import Bool, Category, Effect, Float, Int, Phase, Unit

EFFECT = Effect(
    type="film_grain",
    label="Film Grain",
    description="The fine, moving texture of film; black stays black",
    category=Category.STYLE,
    phase=Phase.FILM,
    params=(
        Float(
            "intensity", 0.08, "How much a mid-gray's light varies, as a standard deviation",
            limits=(0, 1), soft=(0, 0.4),
        ),
        Float(
            "size", 1.8, "Distance from grain to grain",
            limits=(0.1, 64), soft=(1, 6), unit=Unit.PIXELS,
        ),
        Float(
            "saturation", 0.3, "At 0 the grain is gray; at 1 each channel has its own",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "shadows", 0.6, "How much grainier the shadows are than the highlights",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Bool("animated", True, "New grain on every frame"),
        Int("seed", 0, "Picks another pattern", limits=(0, 9999)),
    ),
    neutral=lambda p: p.intensity == 0,
    main=("intensity", "size", "saturation"),
    keywords=("noise", "ISO"),
    presets={
        "35 mm": {"intensity": 0.05, "size": 1.4},
        "16 mm": {"intensity": 0.12, "size": 2.4},
        "Super 8": {"intensity": 0.2, "size": 3.6},
        "Sensor Noise": {"size": 1, "saturation": 1, "shadows": 1},
    },
)  # fmt: skip
