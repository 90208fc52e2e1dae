"""Imports HDRP's Fog, which is the same exponential height fog as our Air model."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...effects import EFFECTS
from ..import_builder import ImportBuilder
from .profile import Component, Profile

_LN2 = math.log(2)
_THINNING = 1000  # the density at Base Height over that at Maximum Height
_SKY = ("tint", "mipFogMaxMip", "mipFogNear", "mipFogFar")
_VOLUMETRIC = (
    *("albedo", "anisotropy", "globalLightProbeDimmer", "multipleScatteringIntensity"),
    *("directionalLightsOnly", "depthExtent", "denoisingMode", "filter", "quality"),
    *("sliceDistributionUniformity", "screenResolutionPercentage", "volumeSliceCount"),
    *("m_FogControlMode", "m_VolumetricFogBudget", "m_ResolutionDepthRatio"),
    "volumetricLightingDensityCutoff",
)


def add(profile: Profile, builder: ImportBuilder) -> None:
    fog = profile["Fog"]
    if not fog.number("enabled", 0):
        if fog.overridden() and fog.raw("enabled") is None:
            builder.report.left_out("Fog", "this profile does not enable it")
        fog.skip()
        return
    free_path = max(fog.number("meanFreePath", 400), 1)  # over which light falls to 1 / e
    base = fog.number("baseHeight", 0)
    thickness = max(fog.number("maximumHeight", 50) - base, 0.01)
    # HDRP fogs the sky as a surface at Max Fog Distance.
    on_sky = 1 - math.exp(-max(fog.number("maxFogDistance", 5000), 0) / free_path)
    builder.add(
        "fog",
        model="air",
        color=_color(fog, profile["Exposure"], builder) * _albedo(fog, builder),
        distance=free_path * _LN2,
        start=0,
        use_height=True,
        height=base,
        falloff=thickness / math.log2(_THINNING),
        background=on_sky,
    )
    if on_sky < 0.99:
        builder.report.approximate("Fog: maxFogDistance", "the sky matches only at the horizon")
    fog.skip("color", *_SKY, *_VOLUMETRIC)


def _color(fog: Component, exposure: Component, builder: ImportBuilder) -> Any:
    """Returns the color after exposure. HDRP stores it linear, in physical light units."""
    if fog.choice("colorMode", 1, 2):
        builder.report.approximate(
            "Fog: Sky Color", "one color of haze in place of the sky's; set Color to match yours"
        )
        return _rgb(fog, "tint", 1) * EFFECTS["fog"].by_name["color"].default
    color = _rgb(fog, "color", 0.5)
    if exposure.overridden() and not exposure.number("mode", 0):
        ev100 = exposure.number("fixedExposure", 0) - exposure.number("compensation", 0)
        return color / (1.2 * 2 ** min(max(ev100, -32), 32))
    if color.any():
        builder.report.approximate(
            "Fog: color", "its brightness depends on an exposure that this profile does not fix"
        )
    return color / max(color.max(), 1)


def _albedo(fog: Component, builder: ImportBuilder) -> Any:
    if not fog.number("enableVolumetricFog", 0):
        return 1
    builder.report.approximate(
        "Fog: Volumetric Fog", "as dense, but with no lights or shadows in it"
    )
    return _rgb(fog, "albedo", 1)


def _rgb(fog: Component, name: str, default: float) -> Any:
    return np.array(fog.parts(name, "rgb", (default,) * 3))
