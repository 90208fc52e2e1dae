"""Packs the per-pass uniforms: a vec4 for each number, vector or column of a matrix."""

from __future__ import annotations

from array import array
from typing import Any

import numpy as np

from ...host.errors import PostFXError
from ..graph.formats import Precision
from ..graph.glsl_source import Argument
from ..graph.nodes import Call, Image
from .fuse import UNIFORM_SLOTS, FusedPass

_NOT_UNIFORMS = (Image, str)


def is_uniform(argument: Argument, value: Any) -> bool:
    """Whether a value goes into the uniform buffer, unlike an image, GLSL text or a constant."""
    return not (isinstance(value, _NOT_UNIFORMS) or argument.is_compiled_in)


def pack(draw: FusedPass, precision: Precision) -> bytes:
    """A pass's uniform buffer: its texel size and largest value, any origin, and the arguments."""
    width, height = draw.result.size
    header = array("f", (1 / width, 1 / height, precision.largest, 0))
    if draw.origin:
        header.extend((*draw.origin, 0, 0))
    parts = [_packed(call) if call.uniforms is None else call.uniforms for call in draw.calls]
    return b"".join([header, *parts]).ljust(16 * UNIFORM_SLOTS, b"\0")


def with_turns(packed: bytes, turns: int) -> bytes:
    """The same buffer, with the allowance of turns for a user's loops in its header."""
    return packed[:12] + array("f", (turns,)).tobytes() + packed[16:]


def _packed(call: Call) -> bytes:
    floats = array("f")
    for argument, value in zip(call.function.arguments, call.arguments, strict=True):
        if is_uniform(argument, value):
            floats.extend(_slots(argument, value))
    call.uniforms = floats.tobytes()
    return call.uniforms


def _slots(argument: Argument, value: Any) -> list[float]:
    if type(value) is float and argument.type == "float":  # by far the most common
        return [value, 0.0, 0.0, 0.0]
    columns, length = argument.shape
    if columns > 1:  # A flat list is taken column by column, a nested one row by row.
        matrix, padded = np.array(value, dtype=float), np.zeros((columns, 4))
        padded[:, :length] = matrix.T if matrix.ndim == 2 else matrix.reshape(columns, length)
        return padded.ravel().tolist()
    floats = list(value) if hasattr(value, "__len__") else [value] * length
    if value is None or len(floats) != length or argument.type.startswith("sampler"):
        raise PostFXError(f"Can't pass {value!r} as '{argument.type} {argument.name}'")
    return floats + [0.0] * (4 - length)
