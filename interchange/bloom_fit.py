"""Describes any bloom effect as a sum of Gaussians, to fit a game engine's bloom to it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..effects import bloom, glow, unity_bloom
from .export_plan import ExportPlan, PlacedLayer

KINDS = ("glow", "unity_bloom", "bloom")
GODOT_SIGMA, UNITY_SIGMA = 2.25, 2.0  # of a level, in its own texels, with all that lie before it


@dataclass(frozen=True)
class BloomShape:
    """A bloom's threshold, strength and point spread function, independent of its method."""

    threshold: float
    gain: float
    gaussians: dict[float, float]  # shares by sigma, in pixels
    tint: tuple[float, ...] = (1.0, 1.0, 1.0)
    limit: float = 0.0  # 0 for none

    def by_level(self, sigma: float, count: int) -> np.ndarray[Any, Any]:
        """Splits each Gaussian's weight between its two nearest mip levels, from half size down."""
        places = np.log2(np.maximum(list(self.gaussians), 1e-3) / (2 * sigma)).clip(0, count - 1)
        weights = (1 - np.abs(places - np.arange(count)[:, None])).clip(0)
        shares = weights @ list(self.gaussians.values())
        return shares / max(shares.sum(), 1e-9)


def shape_of(placed: PlacedLayer, plan: ExportPlan) -> BloomShape:
    p, kind, mix = placed.values, placed.layer.effect.type, placed.layer.mix
    plan.report.approximate(placed.name, "the engine's own glow, fitted to its reach and strength")
    if kind == "bloom":
        plan.report_unsupported(placed, "knee", "mode", "source_mask")
        gaussians = {p.radius / 3 / 2**index: share for index, share in enumerate(bloom.OCTAVES)}
        return BloomShape(p.threshold, mix * p.intensity, gaussians, p.tint, p.clamp)
    if kind == "glow":
        plan.report_unsupported(placed, "bloom", "map")
        weights = [p[name] * p.strength**index for index, name in enumerate(glow.LEVELS, 1)]
        gaussians = {GODOT_SIGMA * 2**index: weight for index, weight in enumerate(weights, 1)}
        return BloomShape(p.threshold, mix * p.intensity * sum(weights), gaussians, limit=p.cap)
    plan.report_unsupported(placed, "anamorphic_ratio")
    if p.pipeline == "v2":
        weights, sigma = [1.0] * max(math.floor(p.diffusion - 0.1), 1), 1.3
    else:
        weights = scatter_weights(p.scatter, min(p.levels, 8))
        sigma = 2 * UNITY_SIGMA if p.quarter_size else UNITY_SIGMA
    gaussians = {sigma * 2**index: weight for index, weight in enumerate(weights, 1)}
    gain = mix * unity_bloom.gain_of(p) * sum(weights)
    return BloomShape(unity_bloom.to_linear(p.threshold), gain, gaussians, p.tint)


def scatter_weights(scatter: float, count: int) -> list[float]:
    """Returns the weight of each mip level in Unity's bloom."""
    passed = 0.05 + 0.9 * scatter
    return [passed**index * (1 - passed if index < count - 1 else 1) for index in range(count)]
