"""A one-pass blur of thirteen taps in a cross."""

from ..pipeline import Category, Effect, Float, Image, Passes, Phase, Unit, Values


def run(fx: Passes, image: Image, p: Values) -> Image:
    return fx.draw("cross_blur", source=image, spacing=p.step)


EFFECT = Effect(
    type="cross_blur",
    label="Cross Blur",
    description="A slight blur in one pass, from three samples each way along both axes",
    category=Category.GAME_ENGINES,
    phase=Phase.LENS,
    params=(
        Float("step", 1.0, "Sample spacing", limits=(0, 256), soft=(0, 8), unit=Unit.PIXELS),
        Float(
            "base", 1.0, "Sum of all the weights; higher leaves more to the center and blurs less",
            limits=(0.1, 1000), soft=(1, 10),
        ),
    ),
    run=run,
    reach=lambda p: 3 * p.step,
    neutral=lambda p: p.step == 0,
    spreads_light=True,
    keywords=("soften", "one pass"),
    presets={
        "Faint": {"base": 3},
        "Wide": {"step": 3},
    },
)  # fmt: skip
