"""A look-up table from a text file or a picture. See docs/luts.md."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..color.log_spaces import LOG_SPACES, UNITY_LOG
from ..files.luts import formats, lut_images
from ..files.luts.lut import HalfCurves, MatrixStage, Stage
from ..host.errors import PostFXError
from ..pipeline import (
    Category,
    Choice,
    Effect,
    File,
    FileData,
    Float,
    Image,
    Int,
    Passes,
    Space,
    Table,
    Unit,
    Values,
)
from .algorithms.lut_1d import lut_1d_table

Drawing = tuple[str, dict[str, Any]]  # a function of lut.glsl, and its arguments


@lru_cache(maxsize=16)
def load(
    file: FileData, layout: str, row: int, correction: int
) -> tuple[tuple[Stage, Drawing], ...]:
    """Parses a LUT file into its stages, each with the call that draws it."""
    try:
        stages = formats.parse(file.name, file.content, layout, row, correction)
    except PostFXError as error:
        raise PostFXError(f"{file.name}: {error}") from error
    return tuple((stage, _drawing(stage)) for stage in stages)


def _drawing(stage: Stage) -> Drawing:
    if isinstance(stage, MatrixStage):
        return "lut_matrix", vars(stage)
    if isinstance(stage, HalfCurves):
        return "lut_half_curves", {"table": lut_1d_table(stage.entries)}
    scale = (stage.size - 1) / np.subtract(stage.high, stage.low)
    domain = {"size": stage.size, "low": stage.low, "scale": scale}
    if not stage.is_cube:
        return "lut_curves", {"table": lut_1d_table(stage.entries), **domain}
    table = Table(np.insert(stage.entries, 3, 1.0, axis=-1))
    return "lut_trilinear_cube" if stage.is_trilinear else "lut_cube", {"table": table, **domain}


def run(fx: Passes, image: Image, p: Values) -> Image:
    if p.file is None:
        return image
    image = before = _encode(fx, image, p.input_space)
    for _, (function, arguments) in load(p.file, p.layout, p.row, p.correction):
        image = fx.draw(function, color=image, **arguments)
    if p.input_space == "display":
        return _decode(fx, fx.draw("lut_weakened", before=before, after=image), "display")
    if p.input_space == "unity":
        return fx.draw("lut_clip", color=image)
    if p.output_space == "display":
        signal = 0 if _is_camera_log(p) else int(fx.display.signal)
        return fx.draw(
            "lib/display:light_of", value=fx.draw("lut_clip", color=image), signal=signal
        )
    return _decode(fx, image, p.input_space)


def _encode(fx: Passes, image: Image, space: str) -> Image:
    if log := UNITY_LOG if space == "unity" else LOG_SPACES.get(space):
        return fx.draw("lut_to_log", color=image, primaries=log.from_scene, **log.curve.terms)
    if space == "display" and fx.display.signal:
        return fx.draw("lib/display:srgb_to_signal", color=image, signal=int(fx.display.signal))
    return fx.draw("lib/core:linear_to_srgb", color=image) if space == "gamma" else image


def _decode(fx: Passes, image: Image, space: str) -> Image:
    if log := LOG_SPACES.get(space):
        return fx.draw("lut_from_log", color=image, primaries=log.to_scene, **log.curve.terms)
    if space == "display" and fx.display.signal:
        return fx.draw("lib/display:signal_to_srgb", color=image, signal=int(fx.display.signal))
    return fx.draw("lib/core:srgb_to_linear", color=image) if space == "gamma" else image


def _is_camera_log(p: Values) -> bool:
    """Whether the input is a camera's log space, whose LUTs give sRGB."""
    return p.input_space in LOG_SPACES and LOG_SPACES[p.input_space].is_camera_log


@cache
def _scene_referred(tone_maps: bool, in_rec_709: bool) -> Effect:
    return replace(EFFECT, space=Space.LINEAR, tone_maps=tone_maps, in_rec_709=in_rec_709)


def specialize(p: Values) -> Effect:
    """The declaration for these settings: the LUT's input and output decide its color space."""
    if p.file:
        load(p.file, p.layout, p.row, p.correction)  # raises if they do not fit the file
    if p.input_space == "display":
        return EFFECT
    if p.input_space == "unity":
        return _scene_referred(True, True)
    return _scene_referred(p.output_space == "display", _is_camera_log(p))


def _has_layout(group: Values) -> bool:
    return lut_images.is_picture(group.file)


EFFECT = Effect(
    type="lut",
    label="LUT",
    description="Grade with a look-up table from another program. The .blend keeps a copy of it",
    category=Category.COLOR,
    space=Space.DISPLAY,
    params=(
        File(
            "file",
            None,
            "A .cube, .3dl, .clf, .csp, .spi1d, .spi3d or .cdl file, or a LUT in a picture",
            max_bytes=64 * 2**20,
            check=lambda file: load(file, "auto", 1, 1),
        ),
        Choice(
            "layout",
            "auto",
            "How the table is laid out in a picture",
            options={
                "auto": ("Automatic", "Tell by the picture's shape and content"),
                "grid": ("Slices, Green Down", "A strip or grid of Unreal, Godot, OBS or ReShade"),
                "grid_up": ("Slices, Green Up", "A strip of Unity"),
                "hald": ("Hald", "A Hald image, of ImageMagick, G'MIC or RawTherapee"),
                "atlas": ("Atlas", "Strips below one another, as in ReShade's MultiLUT"),
            },
            shown=_has_layout,
        ),
        Int(
            "row",
            1,
            "Which strip of an atlas, counted from the top",
            label="Atlas Row",
            limits=(1, 4096),
            soft=(1, 32),
            shown=lambda p: _has_layout(p) and p.layout in ("auto", "atlas"),
        ),
        Int(
            "correction",
            1,
            "Which of the corrections in a CDL file, counted from the top",
            limits=(1, 65536),
            soft=(1, 32),
            shown=lambda p: formats.is_cdl(p.file),
        ),
        Choice(
            "input_space",
            "display",
            "What the table was made to receive",
            label="Input",
            options={
                "display": ("Display", "The picture as the screen shows it, as most LUTs expect"),
                "gamma": ("Scene sRGB", "Scene light through the sRGB curve"),
                "linear": ("Scene Linear", "Scene light as it is"),
                **{name: (space.label, space.description) for name, space in LOG_SPACES.items()},
                "unity": (UNITY_LOG.label, UNITY_LOG.description),
            },
        ),
        Choice(
            "output_space",
            "display",
            "What the table gives back",
            label="Output",
            options={
                "display": ("Display", "A picture for the screen, in place of the view transform"),
                "same": ("Same as Input", "Scene light again; the view transform follows"),
            },
            shown=lambda p: p.input_space not in ("display", "unity"),
        ),
        Float(
            "strength",
            1.0,
            "Fades the LUT in display values, as other programs do. Mix fades in linear light",
            limits=(0, 1),
            unit=Unit.FACTOR,
            shown=lambda p: p.input_space == "display",
        ),
    ),
    run=run,
    neutral=lambda p: p.file is None,
    per_pixel=True,
    color_only=True,
    reverses_tones=lambda p: True,  # it does what its file says
    specialize=specialize,
    main=("file", "input_space", "output_space", "strength"),
    keywords=("cube", "3dl", "CLF", "CDL", "Hald", "look-up table", "grade"),
)
