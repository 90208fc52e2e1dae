"""A true Gaussian, sized as Blender's Blur node: the radius is three sigmas."""

from ..pipeline import Category, Effect, Float, Image, Passes, Unit, Values
from ..pipeline.record.gaussian import gaussian


def run(fx: Passes, image: Image, p: Values) -> Image:
    return gaussian(fx, image, p.radius / 3)


EFFECT = Effect(
    type="gaussian_blur",
    label="Gaussian Blur",
    description="A smooth blur that costs the same at any radius",
    category=Category.BLUR,
    params=(
        Float(
            "radius",
            24.0,
            "How far the blur reaches; three standard deviations",
            limits=(0, 8192),
            soft=(0, 256),
            unit=Unit.PIXELS,
        ),
    ),
    run=run,
    reach=lambda p: 1.5 * p.radius,
    neutral=lambda p: p.radius <= 0,
    spreads_light=True,
    keywords=("soften",),
    presets={
        "Soften": {"radius": 4},
        "Backdrop": {"radius": 120},
    },
)
