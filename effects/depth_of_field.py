"""Depth of Field: a thin lens, by scatter-as-gather on a pyramid of depth layers.

Every pixel spreads into its own circle of confusion (CoC), in the pyramid level where that is a few
texels wide. Every texel there is counted, so no sample is random, and a wide CoC costs no more than
a narrow one. A wider CoC is also further from the plane of focus, so the levels are depth layers,
and occlude each other as such.
"""

from __future__ import annotations

import math
from dataclasses import replace

from ..pipeline import (
    Bool,
    Category,
    Choice,
    Effect,
    Float,
    Image,
    Input,
    Int,
    Lens,
    Passes,
    Phase,
    Unit,
    Values,
    Vector,
)
from ..pipeline.record.gaussian import half
from .algorithms.aperture import RATIOS, ratio_of
from .algorithms.dof_layers import Level, backdrop, blur_level

_BARREL = 1.0  # at a full Cat's Eye, a corner's bokeh is √2 - 1 as wide as it is long
_FRINGE = 0.2  # at full Fringes, the share of the radius that is colored
_WIDEST = 500.0  # real pixels; the backdrop's levels reach no further
_HALVING_VARIANCE = 4.5  # in texels squared, for a CoC of a level's full reach
# The widest CoC, in texels, of the half-size level and of the cheaper levels above it.
_REACH = {"low": (4, 7), "medium": (10, 12), "high": (14, 18)}


def run(fx: Passes, image: Image, p: Values) -> Image:
    lens = _lens(fx, p)
    ratio = ratio_of(lens) * fx.pixel_aspect
    widest = min(p.max_radius / min(fx.pixel_aspect, 1), _WIDEST)
    far, near, shapes, radii, splits, sharp = fx.draw_several(
        "dof_collect",
        half(fx.size),
        source=image,
        focus=lens.focus_distance,
        gain=_coc_radius_gain(lens, fx.frame_extent[0]) / min(ratio, 1),
        is_parallel=bool(lens.ortho_width),
        widest=widest,
        **fx.outlines,
    )
    # Halved at once, so that the blur can take its render target.
    sharp = fx.draw("dof_backdrop_halve", half(sharp.size), finer=sharp)
    pixels = {"radii": fx.half(radii), "splits": fx.precise(splits)}
    fx.preview("focus", fx.draw("dof_show_focus", color=image, radii=radii))

    reaches = _reaches(p.quality, widest)
    bokeh = _aperture(fx, lens, ratio, max(reaches)) | _character(fx, p)
    level = Level(far, near, shapes)
    blurred = blur_level(fx, level, reaches, bokeh)
    hidden = backdrop(fx, sharp, radii, blurred, widest)
    return fx.draw("dof_combine", source=image, **pixels, **blurred._asdict(), **hidden)


def _lens(fx: Passes, p: Values) -> Lens:
    if p.use_camera and not p.use_ranges:
        return fx.lens
    return replace(
        fx.lens,
        focus_distance=p.focus_distance,
        focal_length=p.focal_length,
        f_stop=p.f_stop,
        blades=p.blades,
        blade_rotation=p.rotation,
        blade_ratio=p.ratio,
        ortho_width=0.0,
    )


def _coc_radius_gain(lens: Lens, frame_width: float) -> float:
    """The factor k in the CoC radius k (1 - S/z), in pixels, for focus distance S and depth z.

    For an orthographic camera the radius is k (z/S - 1).
    """
    f_stop = max(lens.f_stop, 1e-3)
    if lens.ortho_width:  # Cycles gives this camera an aperture 1/N scene units wide
        return 0.5 / f_stop * frame_width / lens.ortho_width
    beyond_lens = max(lens.focus_distance * 1000 - lens.focal_length, 1.0)
    diameter = lens.focal_length**2 / (f_stop * beyond_lens)
    return 0.5 * diameter * frame_width / lens.sensor_width


def _reaches(quality: str, widest: float) -> list[int]:
    """The largest CoC radius of each pyramid level, in its own texels."""
    first, other = _REACH[quality]
    reaches = [first]
    while reaches[-1] * 2 ** len(reaches) < widest:
        reaches.append(other)
    return reaches


def _aperture(fx: Passes, lens: Lens, ratio: float, reach: int) -> dict[str, object]:
    """The bokeh's shape as a table of distances, and its area at radius 1."""
    blades = lens.blades if lens.blades >= 3 else 0
    # Downsampling widens the bokeh evenly, and its radius is cut to suit the longer axis alone.
    spare = _HALVING_VARIANCE / reach**2
    x, y = (max(x * x - spare * (1 - x * x), x * x / 2) for x in (min(1 / ratio, 1), min(ratio, 1)))
    extent = (math.sqrt(x), math.sqrt(y))
    area = blades / 2 * math.sin(math.tau / blades) if blades else math.pi
    is_round = not blades and ratio == 1
    shape = {"area": area * extent[0] * extent[1], "extent": extent, "is_round": is_round}
    if is_round:
        return shape
    middle = reach + 2  # the middle of a block may lie past the widest CoC
    form = {"blades": blades, "rotation": lens.blade_rotation, "extent": extent}
    table = fx.draw("lib/dof_gather:dof_aperture", (2 * middle + 1,) * 2, middle=middle, **form)
    return shape | {"aperture": table}


def _character(fx: Passes, p: Values) -> dict[str, object]:
    """The arguments for Cat's Eye, Rim and Fringes. A panorama has no corners, so no cat's eye."""
    barrel = 0.0 if fx.panorama else _BARREL * p.cats_eye
    return {
        "barrel": barrel,
        "fringe": _FRINGE * p.fringes,
        "has_character": bool(barrel or p.rim or p.fringes),
    }


def _is_manual(p: Values) -> bool:
    return not p.use_camera and not p.use_ranges


def _has_own_bokeh(p: Values) -> bool:
    return p.use_ranges or not p.use_camera


EFFECT = Effect(
    type="depth_of_field",
    label="Depth of Field",
    description="Blur what is out of focus as a real lens does, and turn highlights into bokeh",
    category=Category.SCENE,
    phase=Phase.CAMERA,
    params=(
        Bool("use_ranges", False, "Blur by ranges of distance, as games do, in place of a lens"),
        Vector(
            "near_range",
            (1.0, 2.0),
            "The near blur is at full strength up to the first distance, and gone at the second",
            soft=(0, 20),
            shown=lambda p: p.use_ranges,
        ),
        Vector(
            "far_range",
            (10.0, 15.0),
            "The far blur starts at the first distance, and is at full strength at the second",
            soft=(0, 100),
            shown=lambda p: p.use_ranges,
        ),
        Vector(
            "range_blur",
            (1.0, 1.0),
            "Strength of the near and the far blur, as shares of Max Radius",
            limits=(0, 1),
            shown=lambda p: p.use_ranges,
        ),
        Bool(
            "use_camera",
            True,
            "Take the focus, focal length and aperture from the camera's depth of field settings",
            shown=lambda p: not p.use_ranges,
        ),
        Float(
            "focus_distance",
            10.0,
            "Distance from the camera to the plane that is sharp",
            label="Focus",
            limits=(0.001, 1e6),
            soft=(0.1, 100),
            unit=Unit.DISTANCE,
            shown=_is_manual,
        ),
        Float(
            "focal_length",
            50.0,
            "A longer lens blurs more. The framing does not change",
            limits=(1, 5000),
            soft=(10, 300),
            unit=Unit.MILLIMETERS,
            shown=_is_manual,
        ),
        Float(
            "f_stop",
            2.8,
            "Focal length over aperture: half the number gives twice the blur",
            label="F-Stop",
            limits=(0.01, 1000),
            soft=(0.1, 22),
            shown=_is_manual,
        ),
        Int(
            "blades",
            0,
            "Corners of the bokeh. Under 3, it is round",
            limits=(0, 16),
            shown=_has_own_bokeh,
        ),
        Float(
            "rotation",
            0.0,
            "Rotation of the bokeh's polygon",
            limits=(-math.tau, math.tau),
            soft=(-math.pi, math.pi),
            unit=Unit.ANGLE,
            shown=lambda p: _has_own_bokeh(p) and p.blades >= 3,
        ),
        Float(
            "ratio",
            1.0,
            "The bokeh's height over its width; 2 for an anamorphic lens",
            limits=RATIOS,
            shown=_has_own_bokeh,
        ),
        Float(
            "cats_eye",
            0.0,
            "How far the lens's barrel cuts the bokeh toward the corners, which makes it swirl",
            label="Cat's Eye",
            limits=(0, 1),
            unit=Unit.FACTOR,
        ),
        Float(
            "rim",
            0.0,
            "Above 0 the bokeh has a bright rim, as a soap bubble; below 0 it fades out softly",
            limits=(-1, 1),
        ),
        Float(
            "fringes",
            0.0,
            "Green rims behind the focus and magenta ones in front of it; below 0, the reverse",
            limits=(-1, 1),
        ),
        Float(
            "max_radius",
            96.0,
            f"Largest radius of the blur (circle of confusion); at most {_WIDEST:.0f} real pixels",
            limits=(0, 500),
            soft=(0, 200),
            unit=Unit.PIXELS,
        ),
        Choice(
            "quality",
            "medium",
            "How crisp the rim of wide bokeh is",
            options={
                "low": ("Low", "Soft rims; the fastest"),
                "medium": ("Medium", "Clear discs and polygons"),
                "high": ("High", "The crispest rims; the slowest"),
            },
        ),
    ),
    run=run,
    reach=lambda p: 3 * p.max_radius,
    neutral=lambda p: p.max_radius <= 0,
    needs=(Input.DEPTH,),
    spreads_light=True,
    replaces_engine_dof=True,
    previews={"focus": "Focus Plane"},
    example={"use_camera": False, "focus_distance": 6.0, "focal_length": 85.0, "f_stop": 0.8},
    main=(
        "use_camera",
        "focus_distance",
        "f_stop",
        "focal_length",
        "near_range",
        "far_range",
        "range_blur",
    ),
    keywords=("DoF", "bokeh", "defocus", "focus"),
    presets={
        "From the Camera": {"use_camera": True},
        "Portrait": {"use_camera": False, "focal_length": 85, "f_stop": 1.4},
        "Hexagons": {"use_camera": False, "f_stop": 1.4, "blades": 6},
        "Anamorphic": {"use_camera": False, "f_stop": 1.4, "ratio": 2},
        "Swirl": {"cats_eye": 0.8, "rim": 0.3, "fringes": 0.3},
        "Soap Bubbles": {"rim": 1, "fringes": 0.2},
        "Creamy": {"rim": -0.8},
    },
    why_unseen="All of this view is in focus. A lower F-Stop blurs more",
)
