"""Flare Ghosts: reflections within a lens, on a line from each light through the center.

The highlights are blurred once into the aperture's shape. Each ghost is that image, scaled about
the center of the frame. The halo is the same with a ring for a shape.
"""

import math

from ..pipeline import Category, Color, Effect, Float, Image, Int, Passes, Phase, Unit, Values
from ..pipeline.record.fused_downsample import fused_downsample
from ..pipeline.record.gaussian import gaussian
from .algorithms.aperture import aperture, aperture_params
from .algorithms.bloom_pyramid import (
    BELOW_THRESHOLD,
    add_glow,
    highlights,
    soft_limit_param,
    soft_limited,
    threshold_param,
)
from .algorithms.resample import (
    downsample,
    reduced_size,
    spaced_taps,
    sum_texels,
    upsample,
    whole_factor,
)

_WIDEST_APERTURE = 14  # texels of radius; the picture is halved until the aperture is no wider
_CRISP_UP_TO = 10  # a wider one is blurred, until it is as soft as the next halving will make it
# That takes a variance of 3/2 texels, for the halving and for a rim and a tap twice as wide.
_SOFTENING_WEIGHTS, _SOFTENING_SPACING = (0.25, 0.375), 4 / 3
_HALO_RADIUS = 0.36  # in frame heights
_HALO_TEXELS = 12  # of radius, at most


def run(fx: Passes, image: Image, p: Values) -> Image:
    blades, rotation, ratio = aperture(fx, p)
    light, texel = highlights(fx, image), 1
    widest = p.size / min(fx.pixel_aspect, 1)  # in pixels, along the axis that has more of them
    while widest / texel > _WIDEST_APERTURE:
        halved = downsample(fx, light, 2) if texel > 1 else fused_downsample(fx, light, (2, 2))
        light, texel = fx.half(halved), texel * 2
    radius, side = widest / texel, 2 * _WIDEST_APERTURE + 1
    # A Gaussian of this sigma peaks as high as a disc of the same energy.
    around = gaussian(fx, light, p.size / texel / math.sqrt(2))
    light = fx.draw("flare_ghosts_fade", light=light, factor=texel)
    # All ghosts share one brightness limit, since they cross the whole frame and pile up.
    area = math.pi * (p.size / texel) ** 2 / fx.pixel_aspect
    level = fx.draw("flare_ghosts_level", around=around, sums=sum_texels(fx, light), area=area)
    light = soft_limited(fx, light, level)
    opening = {"blades": blades, "rotation": rotation, "ratio": ratio, "radius": radius}
    table = fx.draw("flare_ghosts_kernel", (side, side), **opening)
    given = {"source": light, "around": around, "table": table, "radius": radius, "factor": texel}
    shapes = fx.draw("flare_ghosts_aperture", **given)
    if radius > _CRISP_UP_TO:
        share = (radius - _CRISP_UP_TO) / (_WIDEST_APERTURE - _CRISP_UP_TO)
        shapes = spaced_taps(fx, shapes, _SOFTENING_WEIGHTS, [share * _SOFTENING_SPACING] * 2)
    factor = whole_factor(max(texel / 4, 2 * fx.scale))
    ghosts = fx.draw(
        "flare_ghosts_gather",
        reduced_size(fx.size, factor),
        shapes=shapes,
        shapes_factor=texel,
        factor=factor,
    )
    if p.halo:
        ghosts = fx.draw(
            "flare_ghosts_add_halo", ghosts=ghosts, factor=factor, **_halo(fx, light, texel)
        )
    return add_glow(fx, image, upsample(fx, fx.half(ghosts), factor))


def _halo(fx: Passes, light: Image, texel: int) -> dict[str, object]:
    """The halo's arguments: a ring around each light, and that image's texel size."""
    radius = _HALO_RADIUS * fx.frame_extent[1] / texel
    radii = (radius / fx.pixel_aspect, radius)
    x, y = (math.ceil(part / _HALO_TEXELS) for part in radii)
    small = downsample(fx, light, (x, y))
    radii = (max(radii[0] / x, 1), max(radii[1] / y, 1))
    rings = fx.draw("flare_ghosts_rings", small.size, source=small, radii=radii)
    return {"rings": rings, "rings_factor": (texel * x, texel * y)}


EFFECT = Effect(
    type="flare_ghosts",
    label="Flare Ghosts",
    description="Colored images of the aperture, on a line from each light through the center",
    category=Category.LENS,
    phase=Phase.GLARE,
    params=(
        Float(
            "intensity", 0.025, "Brightness of the ghosts, against the light above the threshold",
            limits=(0, 100), soft=(0, 0.5),
        ),
        threshold_param(8.0),
        soft_limit_param(0.8, "ghosts stay see-through"),
        Int("count", 6, "How many ghosts each light has", limits=(1, 8)),
        Float(
            "size", 80.0, "Radius of a point's ghost; each ghost is scaled with its distance",
            limits=(16, 512), soft=(32, 240), unit=Unit.PIXELS,
        ),
        Float("spread", 1.0, "Stretches the line of ghosts", limits=(0.25, 4), soft=(0.5, 2)),
        *aperture_params("Sides of the aperture; under 3 it is round", True),
        Float(
            "rim", 0.6, "How much brighter a ghost's rim is than its inside",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "barrel", 0.6, "How much the barrel cuts off the ghosts of a light near the edge",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float("halo", 1.0, "Brightness of a wide rainbow ring", limits=(0, 100), soft=(0, 4)),
        Float(
            "coating", 0.8, "How strongly each ghost has a color of its own",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Float(
            "dispersion", 0.25, "Color fringes around the ghosts",
            limits=(0, 1), unit=Unit.FACTOR,
        ),
        Color("tint", (1.0, 1.0, 1.0), "Multiplies the ghosts"),
    ),
    run=run,
    has_middle=True,
    neutral=lambda p: p.intensity == 0,
    spreads_light=True,
    adds_light=True,
    example={"intensity": 0.3},
    main=("intensity", "threshold", "count", "size"),
    keywords=("lens flare", "glare"),
    presets={
        "Subtle": {"intensity": 0.012, "count": 4},
        "Vintage": {"intensity": 0.12, "threshold": 4, "count": 8, "size": 160},
        "Round": {"use_camera": False, "blades": 0, "coating": 0.4},
        "Hexagons": {"use_camera": False, "blades": 6},
    },
    why_unseen=BELOW_THRESHOLD,
)  # fmt: skip
