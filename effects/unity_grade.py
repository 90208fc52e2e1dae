"""Unity's color grading, with its settings, in the order of each of its pipelines."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..color.colorimetry import REC_709, Matrix, to_xyz
from ..color.log_spaces import LOG_SPACES
from ..pipeline import (
    Bool,
    Category,
    Choice,
    Color,
    Effect,
    Float,
    Image,
    Passes,
    Phase,
    Table,
    Values,
)
from ..pipeline.graph.curve_param import Curves, CurveSet, Point, evaluate
from .algorithms.lut_1d import lut_1d_table
from .unity_bloom import LUMA, to_linear

CHANNELS = ("red", "green", "blue")
RANGES = ("shadows", "midtones", "highlights")
WHEELS = ("lift", "gamma", "gain")
VERSUS = ("hue_vs_hue", "hue_vs_sat", "sat_vs_sat", "lum_vs_sat")
LEVEL = CurveSet(combined=(Point(0.0, 0.5), Point(1.0, 0.5)), extrapolate=False)

_ENTRIES = 257  # UNITY_GRADE_ENTRIES in the shader
_TO_CONES = np.array(
    [[0.7328, 0.4296, -0.1624], [-0.7036, 1.6975, 0.0061], [0.0030, 0.0136, 0.9834]]
)  # CAT02
_TO_AP1 = LOG_SPACES["acescct"].from_scene
_AP1_LUMA = (0.272229, 0.674082, 0.053689)
_AP1_TO_AP0 = np.array(
    [
        [0.695452, 0.140679, 0.163869],
        [0.044795, 0.859671, 0.095534],
        [-0.005526, 0.004025, 1.001501],
    ]
)
_SAME = np.eye(3)


def run(fx: Passes, image: Image, p: Values) -> Image:
    is_aces = p.aces and p.pipeline.endswith("hdr")
    balance, tint = _balance(p), np.diag(p.filter)
    mixer = np.array([[p[f"{a}_from_{b}"] / 100 for b in CHANNELS] for a in CHANNELS])
    luma = _AP1_LUMA if is_aces and _is_urp(p) else LUMA
    if _is_urp(p):
        image = _contrast(fx, _times(fx, image, balance), p, is_aces)
        image = fx.draw("unity_grade_split", color=_times(fx, image, tint), weights=luma)
        filters = [np.maximum(_linear(p[x]) + _range_offset(p[f"{x}_offset"]), 0) for x in RANGES]
        image = _times(fx, image, mixer)
        image = fx.draw("unity_grade_ranges", color=image, filters=np.ravel(filters), weights=luma)
    else:
        image = _times(fx, _contrast(fx, image, p, is_aces), mixer @ tint @ balance)
    image = fx.draw("unity_grade_wheels", color=image, **_wheels(p))
    tables = [_versus_table(*(p[name] for name in names)) for names in (VERSUS[1:], VERSUS[:1] * 3)]
    image = fx.draw(
        "unity_grade_hues", color=image, scales=tables[0], turns=tables[1], weights=luma
    )
    if p.pipeline != "v2_hdr":
        table, is_hdr = _curves_table(p.curves), p.pipeline == "hdr"
        image = fx.draw("unity_grade_curves", color=image, table=table, is_hdr=is_hdr)
    image = fx.draw("unity_grade_floor", color=image)
    if p.pipeline == "v2_ldr":
        return fx.draw("lib/core:srgb_to_linear", color=image)
    return _times(fx, image, np.linalg.inv(_TO_AP1)) if is_aces else image


def _times(fx: Passes, image: Image, matrix: Matrix) -> Image:
    return fx.draw("unity_grade_times", color=image, weights=matrix)


def _contrast(fx: Passes, image: Image, p: Values, is_aces: bool) -> Image:
    """Applies contrast about middle gray. For ACES it works in AP0, and returns AP1."""
    slope = 1 + p.contrast / 100
    if p.pipeline == "v2_ldr":  # all of this grade works on sRGB values
        image = fx.draw("lib/core:linear_to_srgb", color=image)
        image = _times(fx, image, _SAME * (1 + p.brightness / 100))
        return fx.draw("unity_grade_line", color=image, slope=slope)
    if not is_aces:
        return fx.draw("unity_grade_log_c", color=image, slope=slope)
    image = _times(fx, image, _AP1_TO_AP0 @ _TO_AP1)
    image = fx.draw("unity_grade_aces_cc", color=image, slope=slope)
    return _times(fx, image, np.linalg.inv(_AP1_TO_AP0))


def _balance(p: Values) -> Matrix:
    """Von Kries's adaptation, from a white on the daylight curve to D65."""

    def cones(warmth: float, tint: float) -> Matrix:
        x = 0.31271 - warmth / 65 * (0.1 if warmth < 0 else 0.05)
        y = 2.87 * x - 3 * x * x - 0.27509507 + tint / 65 * 0.05
        return _TO_CONES @ (x / y, 1, (1 - x - y) / y)

    to_cones = _TO_CONES @ to_xyz(REC_709)
    return np.linalg.solve(to_cones, np.diag(cones(0, 0) / cones(p.temperature, p.tint)) @ to_cones)


def _wheels(p: Values) -> dict[str, Matrix]:
    """The terms of lift, gamma and gain. A wheel gives only a hue, and its offset the level."""
    scales = {"v2_hdr": (0.2, 0.8, 0.8), "v2_ldr": (1, 1, 1)}.get(p.pipeline, (0.15, 0.8, 0.8))
    moves = []
    for name, scale in zip(WHEELS, scales, strict=True):
        color = scale * (_linear(p[name]) if _is_urp(p) else np.array(p[name]))
        moves.append(color - color @ LUMA + p[f"{name}_offset"] * (1 if _is_urp(p) else scale))
    return {"add": moves[0], "power": 1 / np.maximum(1 + moves[1], 1e-3), "times": 1 + moves[2]}


def _linear(color: tuple[float, ...]) -> Matrix:
    return np.array([to_linear(part) for part in color])


def _range_offset(offset: float) -> float:
    return offset * (1 if offset < 0 else 4)


@lru_cache(maxsize=32)
def _versus_table(*curves: CurveSet) -> Table:
    x = np.linspace(0, 1, _ENTRIES)
    columns = [evaluate(each.combined, x, each.extrapolate) for each in curves]
    return lut_1d_table(np.stack(columns, axis=-1).clip(0, 1))


@lru_cache(maxsize=32)
def _curves_table(curves: CurveSet) -> Table:
    return lut_1d_table(curves.evaluate(np.linspace(0, 1, _ENTRIES)).clip(0, 1))


def _is_urp(p: Values) -> bool:
    return p.pipeline in ("hdr", "ldr")


def _on(page: str, *pipelines: str) -> Callable[[Values], bool]:
    return lambda p: p.page == page and (not pipelines or p.pipeline in pipelines)


def _percent(name: str, description: str, *pipelines: str) -> Float:
    return Float(name, 0.0, description, limits=(-100, 100), shown=_on("basic", *pipelines))


def _wheel(name: str, what: str, shown: Callable[[Values], bool]) -> tuple[Color, Float]:
    return (
        Color(
            name, (1.0, 1.0, 1.0), f"The color of {what}", limits=(0, 16), wheel=True, shown=shown
        ),
        Float(
            f"{name}_offset", 0.0, f"The level of {what}", limits=(-4, 4), soft=(-1, 1), shown=shown
        ),
    )


def _edge(name: str, default: float, what: str) -> Float:
    description = f"The luminance at which {what}"
    return Float(name, default, description, limits=(0, 100), soft=(0, 2), shown=_RANGES_SHOWN)


def _mixer(result: str, source: str) -> Float:
    return Float(
        f"{result}_from_{source}",
        100.0 * (result == source),
        f"How many percent of the picture's {source} go into the result's {result}",
        label=f"{result.title()} from {source.title()}",
        limits=(-200, 200),
        shown=_on("mixer"),
    )


def _versus(name: str, description: str) -> Curves:
    return Curves(
        name, LEVEL, f"{description}; 0.5 changes nothing", is_single=True, shown=_on(name)
    )


_RANGES_SHOWN = _on("ranges", "hdr", "ldr")
_SPLIT_SHOWN = _on("split", "hdr", "ldr")
_GRAY = (0.5, 0.5, 0.5)
_RARELY_SET = (
    *("filter", "hue_shift"),
    *("shadows_start", "shadows_end", "highlights_start", "highlights_end"),
)

SETTINGS = (
    _percent("temperature", "Above 0 the picture gets warmer"),
    _percent("tint", "Above 0 it turns magenta, below 0 green"),
    _percent("brightness", "Percent more light", "v2_ldr"),
    _percent("contrast", "Percent more contrast"),
    Color("filter", (1.0, 1.0, 1.0), "Multiplies the picture", shown=_on("basic")),
    Float("hue_shift", 0.0, "Turns the hues, in degrees", limits=(-180, 180), shown=_on("basic")),
    _percent("saturation", "Percent more saturation"),
    Color("split_shadows", _GRAY, "The shadows' tone", limits=(0, 1), shown=_SPLIT_SHOWN),
    Color("split_highlights", _GRAY, "The highlights' tone", limits=(0, 1), shown=_SPLIT_SHOWN),
    Float(
        "balance", 0.0, "Above 0 more counts as highlight", limits=(-100, 100), shown=_SPLIT_SHOWN
    ),
    *(_mixer(result, source) for result in CHANNELS for source in CHANNELS),
    *(param for name in RANGES for param in _wheel(name, f"the {name}", _RANGES_SHOWN)),
    _edge("shadows_start", 0.0, "shadows start to give way to midtones"),
    _edge("shadows_end", 0.3, "no shadow is left"),
    _edge("highlights_start", 0.55, "midtones start to give way to highlights"),
    _edge("highlights_end", 1.0, "all is highlight"),
    *_wheel("lift", "the lift", _on("wheels")),
    *_wheel("gamma", "the middle tones", _on("wheels")),
    *_wheel("gain", "the gain", _on("wheels")),
    Curves(
        "curves",
        CurveSet(extrapolate=False),
        "Master, red, green and blue, from 0 to 1",
        shown=_on("curves", "hdr", "ldr", "v2_ldr"),
    ),
    _versus("hue_vs_hue", "From a hue to how far it turns"),
    _versus("hue_vs_sat", "From a hue to its saturation"),
    _versus("sat_vs_sat", "From a saturation to a new one"),
    _versus("lum_vs_sat", "From a luminance to its saturation"),
)

EFFECT = Effect(
    type="unity_grade",
    label="Unity Grade",
    description="All of Unity's color grading, with its settings and in its order",
    category=Category.GAME_ENGINES,
    phase=Phase.GRADE,
    params=(
        Choice(
            "pipeline",
            "hdr",
            "Which of Unity's modes it matches. HDR goes before the tone map, and LDR after it",
            options={
                "hdr": ("HDR", "HDRP, and URP in its High Dynamic Range mode"),
                "ldr": ("LDR", "URP in its Low Dynamic Range mode"),
                "v2_hdr": ("v2 HDR", "Post Processing v2 in its High Definition Range mode"),
                "v2_ldr": ("v2 LDR", "Post Processing v2 in its Low Definition Range mode"),
            },
        ),
        Bool(
            "aces",
            False,
            "Grade in the spaces of ACES, as Unity does before that tone mapper",
            label="ACES",
            shown=lambda p: p.pipeline.endswith("hdr"),
        ),
        Choice(
            "page",
            "basic",
            "Which settings the panel shows. All of them apply",
            label="Show",
            is_tab=True,
            options={
                "basic": ("Color Adjustments", "White balance, contrast, filter, hue, saturation"),
                "split": ("Split Toning", "Not in Post Processing v2"),
                "mixer": ("Channel Mixer", "Each channel from all three"),
                "ranges": ("Shadows Midtones Highlights", "Not in Post Processing v2"),
                "wheels": ("Lift Gamma Gain", "The three wheels"),
                "curves": ("Curves", "Not in the HDR mode of Post Processing v2"),
                **{name: (name.title().replace("_", " "), "One curve") for name in VERSUS},
            },
        ),
        *SETTINGS,
    ),
    run=run,
    in_rec_709=True,
    neutral=lambda p: all(p[x.name] == x.default for x in SETTINGS),
    per_pixel=True,
    color_only=True,
    reverses_tones=lambda p: True,  # where Unity does, since it must match the game
    example={"temperature": 20, "contrast": 15, "split_shadows": [0.35, 0.5, 0.6]},
    main=("page", *(x.name for x in SETTINGS if x.name not in _RARELY_SET)),
    keywords=("color adjustments", "URP", "HDRP", "hue vs sat", "game"),
    presets={
        "Warm": {"temperature": 25, "saturation": 10},
        "Bleak": {"contrast": 20, "saturation": -45, "temperature": -15},
    },
)
