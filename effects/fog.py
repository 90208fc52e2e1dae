"""Fog by distance and height, integrated exactly along each ray."""

from ..pipeline import (
    Bool,
    Category,
    Choice,
    Color,
    Effect,
    Float,
    Image,
    Input,
    Passes,
    Unit,
    Values,
)


def run(fx: Passes, image: Image, p: Values) -> Image:
    return fx.draw("fog", source=image, **fx.outlines)


def _is_air(p: Values) -> bool:
    return p.model == "air"


EFFECT = Effect(
    type="fog",
    label="Fog",
    description="Haze that thickens with distance, or mist that lies on the ground",
    category=Category.SCENE,
    params=(
        Choice(
            "model",
            "air",
            "How the fog thickens",
            options={
                "air": ("Air", "By all the fog that a ray passes through"),
                "godot": ("Godot Exponential", "By a surface's distance, or else by its height"),
                "godot_depth": ("Godot Depth", "The same, from Start to End"),
            },
        ),
        Color("color", (0.32, 0.4, 0.5), "The color of fog that hides everything"),
        Float(
            "distance",
            30.0,
            "The distance through fog that hides half of what is behind it",
            limits=(0.001, 1e6),
            soft=(1, 300),
            unit=Unit.DISTANCE,
            shown=lambda p: p.model != "godot_depth",
        ),
        Float(
            "start",
            3.0,
            "The air is clear up to this distance from the camera",
            limits=(0, 1e6),
            soft=(0, 100),
            unit=Unit.DISTANCE,
            shown=lambda p: p.model != "godot",
        ),
        Float(
            "end",
            100.0,
            "Godot's depth fog is at full strength from this distance on",
            limits=(0, 1e6),
            soft=(0, 1000),
            unit=Unit.DISTANCE,
            shown=lambda p: p.model == "godot_depth",
        ),
        Float(
            "curve",
            1.0,
            "Exponent of the rise from Start to End",
            limits=(0.001, 1000),
            soft=(0.1, 8),
            shown=lambda p: p.model == "godot_depth",
        ),
        Bool(
            "use_height", True, "Thin the fog out above a height", label="Ground Fog", shown=_is_air
        ),
        Float(
            "height",
            0.0,
            "The fog has its full density below this world Z",
            soft=(-20, 20),
            unit=Unit.DISTANCE,
            shown=lambda p: p.use_height or not _is_air(p),
        ),
        Float(
            "height_density",
            0.0,
            "How fast Godot's fog thickens below the height; if negative, above it",
            limits=(-1000, 1000),
            soft=(-4, 4),
            shown=lambda p: not _is_air(p),
        ),
        Float(
            "falloff",
            1.5,
            "Above the height, the density halves with each rise of this much",
            limits=(0.001, 1e6),
            soft=(0.05, 50),
            unit=Unit.DISTANCE,
            shown=lambda p: p.use_height and _is_air(p),
        ),
        Float(
            "opacity",
            1.0,
            "The most that fog hides, however far",
            label="Max Opacity",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Float(
            "background",
            1.0,
            "How much of the fog shows on the world. Transparent film stays transparent",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
    ),
    run=run,
    reach=lambda p: 0,
    neutral=lambda p: p.opacity <= 0 and _is_air(p),
    needs=(Input.DEPTH,),
    main=("model", "color", "distance", "start", "end", "use_height", "height"),
    keywords=("mist", "haze", "atmosphere"),
    presets={
        "Haze": {"distance": 150, "use_height": False, "background": 0.3},
        "Ground Mist": {"color": (0.6, 0.65, 0.7), "distance": 8, "falloff": 0.4},
        "Dense": {"distance": 6, "start": 0, "use_height": False},
    },
    why_unseen="Nothing in this view is in the fog. See its Start and Height",
)
