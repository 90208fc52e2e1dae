"""The blur of Iterated Blur and Threshold Bloom: rounds of five taps, ever further apart."""

from __future__ import annotations

from ...pipeline import Float, Image, Int, Passes, Values
from .resample import across_and_up, downsample, spaced_taps, upsample, whole_factors

_ITERATED_WEIGHTS = (0.4026, 0.2442, 0.0545)

ITERATED_PARAMS = (
    Int("iterations", 3, "Rounds of blur, each vertical and then horizontal", limits=(0, 4)),
    Float("spread", 0.6, "How much further apart each round's samples are", limits=(0.2, 3)),
    Int("downsample", 2, "Blur at a resolution that is this many times lower", limits=(1, 8)),
)


def iterated_blur(fx: Passes, image: Image, p: Values) -> Image:
    """The blur that `ITERATED_PARAMS` describe."""
    return blur_and_upsample(fx, downsample(fx, image, iterated_factor(fx, p)), p)


def iterated_factor(fx: Passes, p: Values) -> tuple[int, int]:
    """How many times smaller the blurred picture is, across and up."""
    return whole_factors(fx, p.downsample * fx.scale)


def blur_and_upsample(fx: Passes, small: Image, p: Values) -> Image:
    """`iterated_blur` for a picture that is already downsampled by `iterated_factor`."""
    texel, factor = p.downsample * fx.scale, iterated_factor(fx, p)
    for iteration in range(p.iterations):
        spacing = (1 + iteration * p.spread) * texel
        spacings = [spacing * texels for texels in across_and_up(fx, factor).values()]
        small = spaced_taps(fx, small, _ITERATED_WEIGHTS, spacings)
    return upsample(fx, small, factor)


def iterated_reach(p: Values) -> float:
    return p.downsample * (3 + sum(2 * (1 + i * p.spread) + 1 for i in range(p.iterations)))
