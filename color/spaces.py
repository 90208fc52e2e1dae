"""The color spaces of image files: their tags, transfer curves and primaries."""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..host.errors import PostFXError
from .colorimetry import ACES_WHITE, AP1, D65, REC_709, adaptation, to_xyz_d65
from .pixel_math import linear_to_srgb, srgb_to_linear

_D50 = (0.3457, 0.3585)
# From RGB to CIE XYZ under D65.
_REC_709 = to_xyz_d65(REC_709)
_P3 = to_xyz_d65(((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)))
_REC_2020 = to_xyz_d65(((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)))
_AP1 = to_xyz_d65(AP1, ACES_WHITE)
_AP0 = to_xyz_d65(((0.7347, 0.2653), (0.0, 1.0), (0.0001, -0.077)), ACES_WHITE)
_PQ_PEAK = 10000 / 203  # white is at 203 nits, as in BT.2408
_PQ = (2610 / 16384, 2523 / 32, 107 / 128, 2413 / 128, 2392 / 128)  # m1, m2, c1, c2, c3
_HLG = (0.17883277, 0.28466892, 0.55991073)  # a, b, c
_HLG_PEAK, _HLG_GAMMA = 1000 / 203, 1.2  # BT.2100's reference display, which Blender has too
_HLG_LUMA = np.array((0.2627, 0.6780, 0.0593), dtype=np.float32)
_CINEON_BLACK = 10 ** ((95 - 685) / 300)


@dataclass(frozen=True)
class TransferCurve:
    """The conversion between a file's values and linear light."""

    decode: Callable[[Any], Any]
    encode: Callable[[Any], Any]
    is_for_display: bool = True  # the values are display-referred
    is_per_channel: bool = True  # else it takes whole pixels


def _gamma(power: float) -> TransferCurve:
    return TransferCurve(
        lambda x: np.maximum(x, 0) ** power, lambda x: np.maximum(x, 0) ** (1 / power)
    )


def _from_pq(code: Any) -> Any:
    m1, m2, c1, c2, c3 = _PQ
    root = np.clip(code, 0, 1).astype(float) ** (1 / m2)
    return _PQ_PEAK * (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)


def _to_pq(light: Any) -> Any:
    m1, m2, c1, c2, c3 = _PQ
    power = np.maximum(light / _PQ_PEAK, 0).astype(float) ** m1
    return ((c1 + c2 * power) / (1 + c3 * power)) ** m2


def _from_hlg(code: Any) -> Any:
    a, b, c = _HLG
    scene = np.where(code < 0.5, code**2 / 3, (np.exp((code - c) / a) + b) / 12)
    return _HLG_PEAK * _with_gamma(scene, _HLG_GAMMA)


def _to_hlg(light: Any) -> Any:
    (a, b, c), x = _HLG, _with_gamma(np.maximum(light / _HLG_PEAK, 0), 1 / _HLG_GAMMA)
    return np.where(x < 1 / 12, np.sqrt(3 * x), a * np.log(np.maximum(12 * x - b, 1e-9)) + c)


def _with_gamma(pixels: Any, gamma: float) -> Any:
    """Raises the luminance of BT.2020 pixels to a power, and keeps their chromaticity."""
    return pixels * np.maximum(pixels[..., :3] @ _HLG_LUMA, 1e-12)[..., None] ** (gamma - 1)


LINEAR = TransferCurve(lambda x: x, lambda x: x, is_for_display=False)
_SRGB_CURVE, _PQ_CURVE = (
    TransferCurve(srgb_to_linear, linear_to_srgb),
    TransferCurve(_from_pq, _to_pq),
)
_HLG_CURVE = TransferCurve(_from_hlg, _to_hlg, is_per_channel=False)
_CINEON_CURVE = TransferCurve(
    lambda x: (10 ** ((1023 * x - 685) / 300) - _CINEON_BLACK) / (1 - _CINEON_BLACK),
    lambda x: (685 + 300 * np.log10(np.maximum(x + (1 - x) * _CINEON_BLACK, 1e-9))) / 1023,
    is_for_display=False,
)


@dataclass(frozen=True, eq=False)
class ColorSpace:
    """A file's color space: the matrix to CIE XYZ under D65, and the transfer curve."""

    to_xyz: Any
    curve: TransferCurve
    display: str = "sRGB"  # the Display Device that shows it

    @property
    def to_rec_709(self) -> Any:
        return np.linalg.solve(_REC_709, self.to_xyz)


# By Blender's names.
SPACES = {
    "sRGB": ColorSpace(_REC_709, _SRGB_CURVE),
    "Rec.1886": ColorSpace(_REC_709, _gamma(2.4), "Rec.1886"),
    "Display P3": ColorSpace(_P3, _SRGB_CURVE, "Display P3"),
    "Rec.2020": ColorSpace(_REC_2020, _gamma(2.4), "Rec.2020"),
    "Rec.2100-PQ": ColorSpace(_REC_2020, _PQ_CURVE, "Rec.2100-PQ"),
    "Rec.2100-HLG": ColorSpace(_REC_2020, _HLG_CURVE, "Rec.2100-HLG"),
    "Cineon": ColorSpace(_REC_709, _CINEON_CURVE),
    "Linear Rec.709": ColorSpace(_REC_709, LINEAR),
    "Linear DCI-P3 D65": ColorSpace(_P3, LINEAR),
    "Linear Rec.2020": ColorSpace(_REC_2020, LINEAR),
    "ACEScg": ColorSpace(_AP1, LINEAR),
    "ACES2065-1": ColorSpace(_AP0, LINEAR),
}
_INTEROP = {"rec709": _REC_709, "p3d65": _P3, "rec2020": _REC_2020, "ap1": _AP1, "ap0": _AP0}
_CICP_PRIMARIES = {1: _REC_709, 9: _REC_2020, 12: _P3}
_CICP_CURVES = {8: LINEAR, 13: _SRGB_CURVE, 16: _PQ_CURVE, 18: _HLG_CURVE} | dict.fromkeys(
    (1, 6, 14, 15), SPACES["Rec.1886"].curve
)


def named(name: str) -> ColorSpace:
    for known, space in SPACES.items():
        if known.lower() == name.lower():
            return space
    raise PostFXError(f'There is no color space "{name}"; known are {", ".join(SPACES)}')


def tagged(spec: Any, cicp: bytes = b"") -> ColorSpace | None:
    """The color space that a file's tags name, or None. `cicp` is a PNG's chunk of that name."""
    if len(cicp) == 4:
        if cicp[0] not in _CICP_PRIMARIES or cicp[1] not in _CICP_CURVES:
            raise PostFXError(f"its colors are of a kind that is not known: cICP {list(cicp)}")
        return _known(_CICP_PRIMARIES[cicp[0]], _CICP_CURVES[cicp[1]])
    kind, _, rest = spec.get_string_attribute("colorInteropID").partition("_")
    if kind == "lin" and (name := rest.partition("_")[0]) in _INTEROP:
        return ColorSpace(_INTEROP[name], LINEAR)
    if xy := spec.getattribute("chromaticities"):
        return ColorSpace(to_xyz_d65((xy[0:2], xy[2:4], xy[4:6]), xy[6:8]), LINEAR)
    if (profile := spec.getattribute("ICCProfile")) is not None:
        return _from_icc(bytes(profile))
    is_log = spec.get_string_attribute("dpx:Transfer") in ("Printing density", "Logarithmic")
    return SPACES["Cineon"] if is_log or spec.getattribute("cineon:Version") else None


def _from_icc(profile: bytes) -> ColorSpace | None:
    """Reads a matrix ICC profile. A curve that is no plain power is taken to be sRGB's."""
    try:
        (count,) = struct.unpack_from(">I", profile, 128)
        entries = (struct.unpack_from(">4sI", profile, 132 + 12 * i) for i in range(count))
        places = dict(entries)
        axes = [
            struct.unpack_from(">3i", profile, places[x] + 8) for x in (b"rXYZ", b"gXYZ", b"bXYZ")
        ]
        kind, length, number = struct.unpack_from(">4s4xII", profile + bytes(4), places[b"rTRC"])
    except (KeyError, struct.error):  # gray, or a printer's
        return None
    powers = {(b"curv", 0): 1.0, (b"curv", 1): (number >> 16) / 256, (b"para", 0): number / 65536}
    power = powers.get((kind, length))
    curve = LINEAR if power == 1 else _gamma(power) if power else _SRGB_CURVE
    return _known(adaptation(_D50, D65) @ np.transpose(axes) / 65536, curve)


def _known(to_xyz: Any, curve: TransferCurve) -> ColorSpace:
    """The entry of `SPACES` that matches, or else a new color space."""
    same = (
        x for x in SPACES.values() if x.curve is curve and np.allclose(x.to_xyz, to_xyz, atol=2e-3)
    )
    return next(same, ColorSpace(to_xyz, curve))
