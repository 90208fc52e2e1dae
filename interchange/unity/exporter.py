"""Exports a stack as the components of a URP Volume profile."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from ...color.pixel_math import linear_to_srgb, srgb_to_linear
from ...effects import lut
from ...effects.unity_bloom import LUMA, to_linear
from ...effects.unity_grade import RANGES, WHEELS
from ...files.luts import lut_images
from ...files.luts.lut import identity_cube
from ...host.blend_paths import located
from ...pipeline import FileData, Values
from ...pipeline.record.effect import Layer
from .. import bloom_fit
from ..export_plan import ExportPlan, PlacedLayer, inverse, is_whole
from . import curves, merge, settings
from .merge import ProfileWriter
from .settings import CURVES, FRAME_WIDTH, GRADE_NUMBERS, TONE_METHODS, VERSUS

Settings = dict[str, Any]


def files(plan: ExportPlan, before: ExportPlan | None, path: Path) -> dict[str, bytes]:
    """Returns the contents to write, by file name. `before` is the plan of the existing file."""
    profile = merge.existing(path) if before else merge.blank(path)
    new, old = _written(plan, path), _written(before, path).components if before else {}
    content = merge.encode(profile, new.components, old, plan.report)
    return new.textures | {path.name: content}


def _written(plan: ExportPlan, path: Path) -> ProfileWriter:
    tables = (layer.values.file for layer in plan.grade if layer.effect.type == "lut")
    writer = ProfileWriter(path, {_path_of(file).resolve() for file in tables if file})
    for add in (_depth_of_field, _motion_blur, _bloom, _lens, _grade, _grain):
        add(plan, writer)
    plan.finish()
    return writer


def _path_of(file: FileData) -> Path:
    return located(file.path)


def _to_gamma(light: float) -> float:
    return float(linear_to_srgb(light)) if light < 1 else light ** (1 / 2.2)


def _color(parts: Any, is_linear: bool = True) -> Settings:
    return dict(zip("rgb", map(_to_gamma if is_linear else float, parts), strict=True)) | {"a": 1}


def _vector(*parts: float) -> Settings:
    return dict(zip("xyzw", map(float, parts), strict=False))


def _depth_of_field(plan: ExportPlan, writer: ProfileWriter) -> None:
    if not (placed := plan.take("depth_of_field")):
        return
    p = placed.values
    if p.use_ranges:
        plan.report.approximate(
            placed.name, "URP's Gaussian mode blurs only the far side, by up to 9 pixels"
        )
        radius = p.max_radius * p.range_blur[1] / settings.GAUSSIAN_RADIUS
        writer.add(
            "DepthOfField",
            mode=int(radius > 0),
            gaussianStart=p.far_range[0],
            gaussianEnd=p.far_range[1],
            gaussianMaxRadius=min(max(radius, 0.5), 1.5),
        )
        return
    plan.report.approximate(placed.name, "URP blurs by at most 14 pixels")
    plan.report_unsupported(placed, "ratio", "quality")
    lens = plan.lens_of(placed)
    aperture = lens.f_stop * settings.URP_BOKEH / settings.OUR_BOKEH
    held = min(max(aperture, 1.0), 32.0)
    writer.add(
        "DepthOfField",
        mode=2,
        focusDistance=lens.focus_distance,
        aperture=held,
        focalLength=min(lens.focal_length * math.sqrt(held / aperture), 300.0),
        bladeCurvature=int(lens.blades < 3),
        bladeRotation=math.degrees(math.remainder(lens.blade_rotation, math.tau)),
    )
    if lens.blades >= 3:
        writer.add("DepthOfField", bladeCount=min(lens.blades, 9))


def _motion_blur(plan: ExportPlan, writer: ProfileWriter) -> None:
    if placed := plan.take("motion_blur"):
        p = placed.values
        plan.report.approximate(placed.name, "another method, with a shutter of at most one frame")
        longest = min(p.max_length / FRAME_WIDTH / 2, 0.2)
        writer.add("MotionBlur", mode=1, intensity=min(p.shutter, 1.0), clamp=longest)


def _bloom(plan: ExportPlan, writer: ProfileWriter) -> None:
    """Adds Bloom. Unity exposes after its bloom, so the threshold is in unexposed light."""
    if not (placed := plan.take(*bloom_fit.KINDS, mixes=True)):
        return
    p = placed.values
    if p.get("pipeline") == "urp":
        threshold, limit, tint = to_linear(p.threshold), p.clamp, p.tint
        own = {"intensity": p.intensity * placed.layer.mix, "scatter": p.scatter}
        own |= {"maxIterations": min(p.levels, 8), "downscale": p.quarter_size}
        own["highQualityFiltering"] = p.high_quality
    else:
        shape = bloom_fit.shape_of(placed, plan)
        threshold, limit, tint = shape.threshold, shape.limit or 65472.0, shape.tint
        own = _fitted(shape) | {"intensity": shape.gain * float(np.dot(tint, LUMA))}
    if p.get("dirt") and (picture := plan.picture_of(placed, "dirt")):
        own |= {"dirtTexture": writer.texture(picture), "dirtIntensity": p.dirt_intensity}
    levels = {"threshold": _to_gamma(threshold / placed.gain), "clamp": limit / placed.gain}
    writer.add("Bloom", tint=_color(tint), **levels, **own)


def _fitted(shape: bloom_fit.BloomShape) -> Settings:
    wanted = shape.by_level(bloom_fit.UNITY_SIGMA, 8).cumsum()

    def error(trial: tuple[float, int]) -> float:
        weights = bloom_fit.scatter_weights(*trial) + [0.0] * (8 - trial[1])
        return float(np.square(np.cumsum(weights) - wanted).sum())

    scatter, count = min(((x / 50, n) for x in range(51) for n in range(2, 9)), key=error)
    return {"scatter": scatter, "maxIterations": count, "highQualityFiltering": True}


def _lens(plan: ExportPlan, writer: ProfileWriter) -> None:
    placed = plan.take("unity_lens")
    p = Values(placed.values if placed else {})
    if placed:
        plan.report_unsupported(placed, "roundness")
    for kind, name, fitted in (
        ("vignette", "vignette", _vignette),
        ("chromatic_aberration", "aberration", _aberration),
        ("lens_distortion", "distortion", _distortion),
    ):
        if not p.get(name) and (own := plan.take(kind, mixes=True)):
            plan.report.approximate(own.name, "Unity's own, fitted to it")
            p |= fitted(own, plan)
    if p.get("vignette"):
        shape = {"smoothness": p.smoothness, "rounded": p.rounded, "center": _vector(*p.center)}
        writer.add("Vignette", intensity=p.vignette, color=_color(p.color, False), **shape)
    if p.get("aberration"):
        writer.add("ChromaticAberration", intensity=p.aberration)
    if p.get("distortion"):
        axes = dict(zip(("xMultiplier", "yMultiplier"), p.distortion_axes, strict=True))
        center = _vector(*p.distortion_center)
        writer.add("LensDistortion", intensity=p.distortion, center=center, scale=p.scale, **axes)


def _vignette(placed: PlacedLayer, plan: ExportPlan) -> Settings:
    """Fits Unity's vignette by least squares over a quarter of a 16:9 frame."""
    p = placed.values
    x, y = np.meshgrid(np.linspace(0, 0.5, 12), np.linspace(0, 0.5, 12))
    circle = np.array([16, 9]) * math.sqrt(2) / math.hypot(16, 9)
    across, up = 2 + 2 * (circle - 1) * max(p.roundness, 0)
    power = 2 + 6 * max(-p.roundness, 0)
    away = (((across * x) ** power + (up * y) ** power) / 2) ** (1 / power)
    t = (1 + (away - p.size) / max(p.size * p.softness, 1e-3)).clip(0, 1)
    wanted = 1 - p.intensity * placed.layer.mix * t * t * (3 - 2 * t)

    def error(trial: tuple[float, float, bool]) -> float:
        intensity, smoothness, rounded = trial
        squared = 9 * intensity**2 * ((x * (16 / 9 if rounded else 1)) ** 2 + y**2)
        return float(np.square((1 - squared).clip(0) ** (5 * smoothness) - wanted).sum())

    steps = [step / 40 for step in range(1, 41)]
    best = min(((a, b, c) for a in steps for b in steps for c in (False, True)), key=error)
    names = ("vignette", "smoothness", "rounded")
    return dict(zip(names, best, strict=True)) | {"center": p.center, "color": p.color}


def _aberration(placed: PlacedLayer, plan: ExportPlan) -> Settings:
    """Fits Unity's chromatic aberration to the same width of fringe at the corners."""
    plan.report_unsupported(placed, "center")
    whole = math.hypot(FRAME_WIDTH, 1080) * 0.1 / 3
    return {"aberration": min(abs(placed.values.amount) * placed.layer.mix / whole, 1.0)}


def _distortion(placed: PlacedLayer, plan: ExportPlan) -> Settings:
    """Fits Unity's lens distortion at the corners and halfway to them."""
    p = placed.values
    shares, trials = np.array([0.5, 1.0]), np.linspace(-0.9, 0.75, 166)[:, None] + 1e-4
    tightest = 1.0 if p.amount > 0 else 9 / math.hypot(16, 9)
    fit_zoom = 1 + p.amount * tightest**2 if p.fit else 1
    wanted = (1 + p.amount * shares**2) / p.zoom / fit_zoom
    radii, angle = shares * math.sqrt(0.5), np.radians(160 * np.abs(trials))
    width = 2 * np.tan(angle / 2)
    seen = (
        np.where(trials > 0, np.tan(radii * angle) / width, np.arctan(radii * width) / angle)
        / radii
    )
    best = np.abs(seen[:, 1] / seen[:, 0] - wanted[1] / wanted[0]).argmin()
    plain = {"distortion_axes": (1, 1), "distortion_center": (0.5, 0.5)}
    return plain | {"distortion": float(trials[best, 0]), "scale": float(seen[best, 0] / wanted[0])}


def _grain(plan: ExportPlan, writer: ProfileWriter) -> None:
    if placed := plan.take("film_grain", comes_last=True, mixes=True):
        p, sizes = placed.values, settings.GRAIN_SIZES
        plan.report.approximate(placed.name, "Unity's own grain, which is grey and always moves")
        kind = min(range(len(sizes)), key=lambda index: abs(sizes[index] - p.size))
        intensity = min(p.intensity * placed.layer.mix / settings.GRAIN, 1.0)
        writer.add("FilmGrain", type=kind, intensity=intensity, response=p.shadows)


def _grade(plan: ExportPlan, writer: ProfileWriter) -> None:
    """Adds the grade. URP applies it before the tone map and LUT in HDR mode, and after in LDR."""
    order = writer.project.grading or "hdr"
    grade = plan.grade[0 if order == "hdr" else -1]
    is_own = grade.values.get("pipeline") == order and is_whole(grade)
    start = int(is_own and order == "hdr")
    tone = plan.tone_map_at(start)
    mode = TONE_METHODS.index(tone.method) if tone and tone.method in TONE_METHODS[:3] else None
    if mode is None or (start and grade.values.aces != (mode == 2)):
        mode, stops = 1, _in_place_of_tone_map(plan, writer)
    else:
        stops = 0.0
        if is_own:
            _grade_components(grade.values, writer)
            if not writer.project.grading:
                plan.report.note("set the URP asset's Grading Mode to High Dynamic Range")
        if rest := [layer for layer in plan.grade[start + 1 :] if not (is_own and layer is grade)]:
            _lookup(rest, plan, writer)
    writer.add("Tonemapping", mode=mode)
    writer.add("ColorAdjustments", postExposure=math.log2(plan.gain) + stops)


def _lookup(layers: list[Layer], plan: ExportPlan, writer: ProfileWriter) -> None:
    p, size = layers[0].values, writer.project.lut_size
    is_lone = len(layers) == 1 and layers[0].effect is lut.EFFECT and is_whole(layers[0])
    if (
        is_lone
        and p.file
        and p.layout == "grid_up"
        and (own := writer.in_project(_path_of(p.file)))
    ):
        writer.add("ColorLookup", texture=own, contribution=p.strength)
    else:
        _baked(layers, srgb_to_linear(identity_cube(size)), True, plan, writer)


def _in_place_of_tone_map(plan: ExportPlan, writer: ProfileWriter) -> float:
    """Bakes the grade into a LUT with Neutral as its shaper. Returns the exposure that needs."""

    def curve(x: Any) -> Any:
        return (x * (0.2 * x + 0.0696) + 0.00544) / (x * (0.2 * x + 0.29) + 0.0816) - 0.02 / 0.3

    gain = 1 / curve(5.3)
    top = 5.3 / gain
    # Two stops more reach the white of AgX, and cost the shadows some precision.
    lower, higher = plan.bake(plan.grade, np.outer([top, 4 * top], np.ones(3)), False)
    headroom = 4 if np.abs(higher - lower).max() > 0.004 else 1
    packed = srgb_to_linear(identity_cube(writer.project.lut_size))
    _baked(
        plan.grade,
        headroom * inverse(lambda x: curve(x * gain) * gain, top, packed),
        False,
        plan,
        writer,
    )
    return -math.log2(headroom)


def _baked(
    layers: list[Layer],
    light: Any,
    is_display_referred: bool,
    plan: ExportPlan,
    writer: ProfileWriter,
) -> None:
    plan.report_lut(layers)
    strip = lut_images.encode(plan.bake(layers, light, is_display_referred), "strip_up")
    writer.add(
        "ColorLookup", texture=writer.new_texture("LUT", ".png", strip, False), contribution=1
    )


def _grade_components(p: Values, writer: ProfileWriter) -> None:
    for component, names in GRADE_NUMBERS.items():
        writer.add(component, **{name: p[ours] for ours, name in names.items()})
    writer.add("ColorAdjustments", colorFilter=_color(p.filter))
    tones = {name: _color(p[f"split_{name}"], False) for name in ("shadows", "highlights")}
    writer.add("SplitToning", **tones)
    for component, wheels in (("ShadowsMidtonesHighlights", RANGES), ("LiftGammaGain", WHEELS)):
        writer.add(component, **{x: _vector(*p[x], p[f"{x}_offset"]) for x in wheels})
    for ours, name in CURVES.items():
        curve = curves.texture_curve(getattr(p.curves, ours), p.curves.extrapolate, False, 0)
        writer.add("ColorCurves", **{name: curve})
    for ours, name in VERSUS.items():
        curve = curves.texture_curve(p[ours].combined, p[ours].extrapolate, "hueVs" in name, 0.5)
        writer.add("ColorCurves", **{name: curve})
