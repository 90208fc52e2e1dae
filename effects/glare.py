"""Glare: diffraction spikes, at right angles to each blade of the aperture, or an image kernel.

Alpha goes through the same convolution, and comes out as the share of a pixel's star that lies
within the image. Only that share is taken from the pixel, so light is conserved at the border too.
"""

import cmath
import math
from functools import partial
from typing import Any

import numpy as np

from ..pipeline import Category, Effect, Float, Image, Passes, Picture, Unit, Values
from .algorithms.aperture import aperture, aperture_params
from .algorithms.bloom_pyramid import BELOW_THRESHOLD, highlights, threshold_param
from .algorithms.fft_convolution import convolve_with_image
from .algorithms.resample import downsample_exactly, upsample
from .algorithms.star_streaks import star_streaks

# The grid is the same at every resolution, since a short star is hardly larger than its steps.
_TEXEL = 2  # reference pixels
_STRIDE = 4  # texels, along a spike
_LEAST_STRIDE = 2  # a small camera frame in a large viewport would cost too much with less
# Along a spike, in shares of its length: the light up to there, and its first moment.
_PLACES = np.linspace(0, 1, 257) ** 2
_MIDDLES = (_PLACES[1:] + _PLACES[:-1]) / 2
_DENSITY = np.diff(_PLACES) * (1 - _MIDDLES) ** 2 / (_MIDDLES + 0.04) ** 1.5
_LIGHT, _MOMENT = (np.cumsum([0, *x]) / _DENSITY.sum() for x in (_DENSITY, _DENSITY * _MIDDLES))
# The pattern grows with the wavelength, so red's bands lie further out than green's and blue's.
_PHASES = np.array([0.62, 0.31, 0.0])
_BANDS = np.cos(math.tau * (np.log2(_MIDDLES)[:, None] / 2 - _PHASES))
_BANDS *= np.minimum(_MIDDLES / 0.12, 1)[:, None]


def run(fx: Passes, image: Image, p: Values) -> Image:
    light = highlights(fx, image)
    if p.image:
        taken, spread = convolve_with_image(fx, light, p.image, p.length)
    else:
        taken, spread = light, _star(fx, light, p)
    fx.preview("glare", fx.draw("glare_preview", spread=spread))
    return fx.draw("glare", color=image, taken=taken, spread=spread)


def _star(fx: Passes, light: Image, p: Values) -> Image:
    blades, rotation, ratio = aperture(fx, p)
    count = blades if blades % 2 else blades // 2  # opposite edges share a line
    small, factor = downsample_exactly(fx, light, _TEXEL * fx.scale)
    stride = min(max(_STRIDE * _TEXEL * fx.scale, _LEAST_STRIDE), _STRIDE)
    ways = []
    for edge in range(count):
        way = cmath.rect(1, rotation + edge * math.tau / blades)
        way = complex(way.real * ratio, way.imag) / max(ratio, 1)  # a tall opening, a wide star
        ways.append(complex(way.real / (fx.pixel_aspect * factor[0]), way.imag / factor[1]))
    profile = partial(_profile, p.length, p.fringes)
    return upsample(fx, star_streaks(fx, fx.half(small), ways, p.length, profile, stride), factor)


def _profile(length: float, fringes: float, distances: Any) -> tuple[Any, Any]:
    """A spike's brightness between `distances`: each stretch's centroid, and its RGBA weight."""

    def between(running: Any) -> Any:
        return np.diff(np.interp(distances / length, _PLACES, running))

    colors = np.cumsum(_DENSITY[:, None] * (1 + fringes * _BANDS), axis=0)
    rgb = np.transpose([between([0, *channel / channel[-1]]) for channel in colors.T])
    middles = length * between(_MOMENT) / np.maximum(between(_LIGHT), 1e-12)
    return middles, np.column_stack([rgb, rgb.mean(axis=1)])


def _is_star(p: Values) -> bool:
    return p.image is None


EFFECT = Effect(
    type="glare",
    label="Glare",
    description="The star that the aperture's blades draw around a light. It moves light, and adds "
    "none",
    category=Category.LIGHT,
    params=(
        Float(
            "intensity", 0.1, "Share of the light above the threshold that moves into the star",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        threshold_param(4.0),
        Float(
            "length", 300.0, "How far a spike reaches, or the image from its middle",
            limits=(8, 2048), soft=(20, 1000), unit=Unit.PIXELS,
        ),
        *aperture_params("Six give six spikes; an odd number gives twice as many", False, _is_star),
        Float(
            "fringes", 0.6, "Bands of spectral color along the spikes",
            limits=(0, 1), unit=Unit.FACTOR, shown=_is_star,
        ),
        Picture("image", None, "What a point of light becomes, in place of the star; best in HDR"),
    ),
    run=run,
    reach=lambda p: 2.5 * p.length + 32,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    previews={"glare": "Glare Alone"},
    example={"intensity": 0.3},
    main=("intensity", "threshold", "length"),
    keywords=("star", "starburst", "diffraction spikes", "convolution bloom", "FFT", "lens flare"),
    presets={
        "Subtle": {"intensity": 0.04, "length": 200},
        "Sunstar": {"use_camera": False, "blades": 7, "intensity": 0.2, "length": 400},
        "Cross Filter": {
            "use_camera": False, "blades": 4, "rotation": 0.785, "intensity": 0.35, "length": 500,
            "fringes": 1,
        },
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
