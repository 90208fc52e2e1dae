"""Reads the LUT formats that OpenColorIO parses for us, and turns its operators into stages.

A file is not baked into one cube. Its own tables and matrices are kept, so a shaper, a range above
1 and negative values come out as they do in OpenColorIO.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np

from ...host import temp_files
from ...host.bundled import open_color_io
from ...host.errors import PostFXError
from .lut import LARGEST, Entries, HalfCurves, Lut, LutStage, MatrixStage, Stage, half_floats

CDL_SUFFIXES = (".cdl", ".cc", ".ccc")
SUFFIXES = (".clf", ".csp", ".spi1d", ".spi3d", *CDL_SUFFIXES)
MAX_OPERATORS = 64

_CDL_LUMA = (0.2126, 0.7152, 0.0722)


def parse(content: bytes, suffix: str, correction: int = 1) -> Lut:
    """Reads a file of that suffix. `correction` chooses among those of a CDL, counted from 1."""
    ocio = open_color_io(f"A {suffix} file")
    text = _tidied(content, suffix)
    with temp_files.folder() as folder:  # OpenColorIO reads only from disk
        path = folder / f"lut{suffix}"
        path.write_bytes(text.encode())
        try:
            return tuple(_stages(_operators(path, correction)))
        except (ocio.Exception, ocio.ExceptionMissingFile, UnicodeDecodeError) as error:
            raise PostFXError(f"not a valid {suffix} file: {_cause(error, path)}") from error
        finally:
            ocio.ClearAllCaches()  # it would keep each file that it has read


def _tidied(content: bytes, suffix: str) -> str:
    """Returns the text with no byte-order mark, and no spaces around its lines."""
    file = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    text = "".join(f"{line.strip()}\n" for line in file)
    # With "3d", or anything after "3D", OpenColorIO silently reads the shaper and no table.
    if suffix == ".csp" and not re.match(r"\s*+.*+\n++[13]D\n", text):
        raise PostFXError('not a valid .csp file: the line after CSPLUTV100 must be "1D" or "3D"')
    if suffix in CDL_SUFFIXES:  # older versions of OpenColorIO skip the nodes under these names
        text = re.sub(
            r"(</?)ASC_SAT\b", r"\1SatNode", re.sub(r"(</?)ASC_SOP\b", r"\1SOPNode", text)
        )
    return text


def _operators(path: Path, correction: int) -> list[Any]:
    ocio = open_color_io()
    if path.suffix in CDL_SUFFIXES:
        listed = list(ocio.CDLTransform.CreateGroupFromFile(str(path)))
        if correction > len(listed):
            raise PostFXError(f"it has no correction {correction}, since it holds {len(listed)}")
        transform = listed[correction - 1]
    elif path.suffix == ".spi1d":  # it would warn that a curve has no tetrahedra
        transform = ocio.FileTransform(str(path))
    else:
        transform = ocio.FileTransform(str(path), interpolation=ocio.INTERP_TETRAHEDRAL)
    processor = _processor(transform)
    if len(processor.getProcessorMetadata().getFiles()) > 1:
        raise PostFXError("it refers to another file, of which the .blend would have no copy")
    operators = list(processor.createGroupTransform())
    if len(operators) > MAX_OPERATORS:
        raise PostFXError(f"{len(operators)} operators are more than the limit of {MAX_OPERATORS}")
    return operators


def _processor(transform: Any) -> Any:
    return open_color_io().Config.CreateRaw().getProcessor(transform)


def _stages(operators: list[Any]) -> Iterator[Stage]:
    for is_curve, run in groupby(operators, _is_curve):
        if is_curve:  # together, since values between them may be beyond any table
            yield _sampled(open_color_io().GroupTransform(list(run)))
        else:
            yield from chain.from_iterable(map(_exact, run))


def _is_curve(operator: Any) -> bool:
    """Whether it works on each channel alone, and has no stage of its own, as a logarithm."""
    ocio = open_color_io()
    if isinstance(operator, ocio.CDLTransform | ocio.MatrixTransform | ocio.RangeTransform):
        return False
    return not (_is_even_table(operator) or _processor(operator).hasChannelCrosstalk())


def _is_even_table(operator: Any) -> bool:
    """Whether it is a 1D table with evenly spaced entries, and nothing more."""
    ocio = open_color_io()
    return (
        isinstance(operator, ocio.Lut1DTransform)
        and operator.getDirection() == ocio.TRANSFORM_DIR_FORWARD
        and operator.getHueAdjust() == ocio.HUE_NONE
        and not operator.getInputHalfDomain()
    )


def _exact(operator: Any) -> list[Stage]:
    ocio = open_color_io()
    is_forward = operator.getDirection() == ocio.TRANSFORM_DIR_FORWARD
    match operator:
        case ocio.CDLTransform():
            return _cdl(operator, is_forward)
        case ocio.MatrixTransform() if is_forward:
            rows = _checked(operator.getMatrix()).reshape(4, 4)[:3]
            return [MatrixStage(rows[:, :3], rows[:, 3] + _checked(operator.getOffset())[:3])]
        case ocio.RangeTransform() if is_forward:
            return [_range(operator)]
        case ocio.Lut1DTransform() if _is_even_table(operator):
            return [LutStage(_checked(operator.getData()).reshape(-1, 3))]
        case ocio.Lut3DTransform() if is_forward:
            side = operator.getGridSize()
            cube = _checked(operator.getData()).reshape(side, side, side, 3).swapaxes(0, 2)
            return [LutStage(cube, is_trilinear=operator.getInterpolation() == ocio.INTERP_LINEAR)]
    name = type(operator).__name__.removesuffix("Transform")
    raise PostFXError(f"this kind of {name} operator is not part of CLF")


def _range(operator: Any) -> MatrixStage:
    """Maps one range onto another, and clamps. A range with one end only clamps."""
    has_low, has_high = operator.hasMinOutValue(), operator.hasMaxOutValue()
    low = operator.getMinOutValue() if has_low else -LARGEST
    high = operator.getMaxOutValue() if has_high else LARGEST
    scale, offset = 1.0, 0.0
    if has_low and has_high:
        scale = (high - low) / (operator.getMaxInValue() - operator.getMinInValue())
        offset = low - scale * operator.getMinInValue()
    return MatrixStage(np.diag(_checked([scale] * 3)), _checked([offset] * 3), low, high)


def _cdl(cdl: Any, is_forward: bool) -> list[Stage]:
    """Splits ASC's correction, saturation((slope × in + offset) ^ power), into its three steps."""
    ocio = open_color_io()
    slope, offset, saturation = map(_checked, (cdl.getSlope(), cdl.getOffset(), cdl.getSat()))
    limits = (0.0, 1.0) if cdl.getStyle() == ocio.CDL_ASC else (-LARGEST, LARGEST)
    if not is_forward:  # OpenColorIO divides by no less than 0.01
        slope, saturation = (np.reciprocal(np.maximum(x, 0.01)) for x in (slope, saturation))
        offset = -offset * slope
    linear = MatrixStage(np.diag(slope), offset, *limits)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([_CDL_LUMA] * 3)
    saturate = MatrixStage(mixing, np.zeros(3), *limits)
    power = _sampled(ocio.CDLTransform(power=cdl.getPower(), direction=cdl.getDirection()))
    if is_forward:
        return [linear, power, saturate]
    return [MatrixStage(np.eye(3), np.zeros(3), *limits), saturate, power, linear]


def _sampled(operator: Any) -> HalfCurves:
    """Has OpenColorIO compute a curve at each 16-bit float."""
    colors = np.repeat(half_floats()[:, None], 3, axis=1)
    exact = _processor(operator).getOptimizedCPUProcessor(open_color_io().OPTIMIZATION_NONE)
    exact.applyRGB(colors)
    return HalfCurves(np.nan_to_num(colors).clip(-LARGEST, LARGEST))


def _checked(numbers: Any) -> Entries:
    values = np.asarray(numbers)
    if not (np.abs(values) <= LARGEST).all():
        raise PostFXError(f"it holds a number that is not finite, or is beyond {LARGEST:g}")
    return values.astype(np.float32)


def _cause(error: Exception, path: Path) -> str:
    """Returns the parser's own words, without the list of attempts and the temporary path."""
    if isinstance(error, UnicodeDecodeError):  # the message quotes a line, cut inside a character
        message = error.object.decode(errors="replace")
    else:
        message = str(error)
    message = re.sub(rf" ?[('\"]?{re.escape(str(path))}[)'\"]?", "", message)
    cause = re.split(r"failed with: |Error is: ", message)[-1]
    return " ".join("".join(x if x.isprintable() else " " for x in cause[:300]).split())
