"""The formats of render targets. A result's GLSL type gives the channels, and its use the bits."""

from __future__ import annotations

from enum import Enum


class Precision(Enum):
    """How one channel is stored. The value is a format's name, or the end of one."""

    BYTE = "8"  # from 0 to 1
    PACKED = "R11F_G11F_B10F"  # RGB from 0 up, to about 1 %; alpha reads as 1
    HALF = "16F"
    FULL = "32F"

    @staticmethod
    def of_frame(is_precise: bool) -> Precision:
        return Precision.FULL if is_precise else Precision.HALF

    @property
    def largest(self) -> float:
        """The largest value that it can store."""
        return {"BYTE": 1.0, "PACKED": 64512.0, "HALF": 65504.0, "FULL": 3e38}[self.name]

    @property
    def dropped_bits(self) -> tuple[int, ...] | None:
        """For short floats: how many bits of a 32-bit mantissa each channel loses."""
        return {"PACKED": (17, 17, 18, 13), "HALF": (13,)}.get(self.name)


class Format(Enum):
    """A texture format under Blender's name for it: its channels, and the bits of each."""

    R8 = (1, 8, "fixed")
    RG8 = (2, 8, "fixed")
    RGBA8 = (4, 8, "fixed")
    R16F = (1, 16, "float")
    RG16F = (2, 16, "float")
    R11F_G11F_B10F = (3, 11, "float")
    RGBA16F = (4, 16, "float")
    R32F = (1, 32, "float")
    RG32F = (2, 32, "float")
    RGBA32F = (4, 32, "float")
    DEPTH_COMPONENT32F = (1, 32, "depth")

    @staticmethod
    def of(glsl_type: str, precision: Precision) -> Format:
        """The format for a result of that type. Three channels exist only packed."""
        if precision is Precision.PACKED:
            return Format.R11F_G11F_B10F
        return Format[{"float": "R", "vec2": "RG"}.get(glsl_type, "RGBA") + precision.value]

    @staticmethod
    def of_frame(is_precise: bool) -> Format:
        return Format.of("vec4", Precision.of_frame(is_precise))

    @property
    def texel_bytes(self) -> int:
        channels, bits, _ = self.value
        return int(channels * bits // 8)
