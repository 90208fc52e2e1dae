"""The formats of render targets. A result's GLSL type gives the channels, and its use the bits."""

from __future__ import annotations

from enum import Enum


class Precision(Enum):
    """How one channel is stored. The value is the end of a format's name."""

    BYTE = "8"  # from 0 to 1
    HALF = "16F"
    FULL = "32F"

    @staticmethod
    def of_frame(is_precise: bool) -> Precision:
        return Precision.FULL if is_precise else Precision.HALF

    @property
    def largest(self) -> float:
        """The largest value that it can store."""
        return {"8": 1.0, "16F": 65504.0, "32F": 3e38}[self.value]


class Format(Enum):
    """A texture format under Blender's name for it: its channels, and the bits of each."""

    R8 = (1, 8, "fixed")
    RG8 = (2, 8, "fixed")
    RGBA8 = (4, 8, "fixed")
    RGBA16 = (4, 16, "fixed")
    R16F = (1, 16, "float")
    RG16F = (2, 16, "float")
    RGBA16F = (4, 16, "float")
    R32F = (1, 32, "float")
    RG32F = (2, 32, "float")
    RGBA32F = (4, 32, "float")

    @staticmethod
    def of(glsl_type: str, precision: Precision) -> Format:
        """The format for a result of that type. No GPU draws into three channels of floats."""
        return Format[{"float": "R", "vec2": "RG"}.get(glsl_type, "RGBA") + precision.value]

    @staticmethod
    def of_frame(is_precise: bool) -> Format:
        return Format.of("vec4", Precision.of_frame(is_precise))

    @property
    def texel_bytes(self) -> int:
        channels, bits, _ = self.value
        return int(channels * bits // 8)
