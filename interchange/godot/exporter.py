"""Exports a stack as a Godot Environment: a .tres, or a .tscn with camera attributes too."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from ...color.pixel_math import linear_to_srgb, srgb_to_linear
from ...effects import lut
from ...effects.algorithms.tone_curves import GODOT_METHODS
from ...effects.glow import LEVELS, MODES
from ...files.game_engines.godot_text import Constructor
from ...files.luts.lut import Entries, LutStage, identity_cube
from ...pipeline import Values
from ...pipeline.record.effect import Layer
from .. import bloom_fit
from ..export_plan import ExportPlan, PlacedLayer, inverse, is_whole
from ..unity.settings import OUR_BOKEH
from . import merge, settings
from .settings import BLUR_RADIUS, GLOW

Settings = dict[str, Any]

_BRIGHTEST = 64.0  # the light that a LUT in place of the tone map tells apart
_CUBES, _RAMP = (33, 65, 97), 1024  # entries
_TOLERANCE = 3 / 255


def files(plan: ExportPlan, before: ExportPlan | None, path: Path) -> dict[str, bytes]:
    """Returns the content to write, by file name. `before` is the plan of the existing file."""
    target = merge.existing(path) if before else merge.blank(path)
    new, old = _settings(plan, target), _settings(before, target) if before else {}
    return {path.name: target.encode(new, old, plan.report)}


def _settings(plan: ExportPlan, target: merge.TargetFile) -> Settings:
    """Returns the settings of the Environment and the camera attributes, whose names all differ."""
    is_scene, iso = target.node is not None, target.exposure["exposure_sensitivity"]
    plan.remove_gain(max(target.exposure["exposure_multiplier"], 2**-32))
    camera = _depth_of_field(plan, is_scene) | _auto_exposure(plan, is_scene, iso)
    env = _occlusion(plan) | _fog(plan)
    placed = plan.take(*bloom_fit.KINDS, mixes=True)
    white = None
    if placed:
        glow, white = _glow(placed, plan)
        env |= glow
    is_soft = env.get("glow_blend_mode") == MODES.index("soft_light")
    tone = _tone_and_grade(plan, white, is_soft)
    plan.finish()
    env |= tone | {"tonemap_exposure": plan.gain / camera.pop("gain_before", 1.0)}
    return env | camera


def _occlusion(plan: ExportPlan) -> Settings:
    if not (placed := plan.take("ambient_occlusion", mixes=True)):
        return {}
    plan.report.approximate(placed.name, "another method, which shades ambient light alone")
    plan.report_unsupported(placed, "color", "bias", "spare_highlights", "quality")
    unit = settings.OCCLUSION * settings.ENVIRONMENT["ssao_power"]
    strength = placed.layer.mix * placed.values.intensity / unit
    return {"ssao_enabled": True, "ssao_radius": placed.values.radius, "ssao_intensity": strength}


def _fog(plan: ExportPlan) -> Settings:
    if not (placed := plan.take("fog")):
        return {}
    p = placed.values
    color = np.array(p.color) / placed.gain
    energy = max(float(color.max()), 1.0)
    fog = {
        "fog_enabled": True,
        "fog_mode": int(p.model == "godot_depth"),
        "fog_light_color": Constructor("Color", [*linear_to_srgb(color / energy).tolist(), 1]),
        "fog_light_energy": energy,
        "fog_density": math.log(2) / p.distance,
        "fog_sky_affect": p.background,
        "fog_height": p.height,
        "fog_height_density": p.height_density,
    }
    if p.model == "godot_depth":
        ends = {"fog_depth_begin": p.start, "fog_depth_end": p.end, "fog_depth_curve": p.curve}
        return fog | ends | {"fog_density": p.opacity}
    plan.report_unsupported(placed, "opacity")
    if p.model == "air":
        fog |= {"fog_density": math.log(2) / (p.distance + p.start), "fog_height_density": 0.0}
        if p.start or p.use_height:
            plan.report.approximate(
                placed.name, "Godot's starts at the camera, and does not thin out"
            )
    return fog


def _glow(placed: PlacedLayer, plan: ExportPlan) -> tuple[Settings, float | None]:
    """Returns the glow's settings, and the white that its blend needs. Godot exposes before it."""
    later = plan.gain / placed.gain
    if placed.layer.effect.type == "glow":
        p = Values(placed.values | {"intensity": placed.values.intensity * placed.layer.mix})
    else:
        p = _fitted(placed, plan)
    glow: Settings = {"glow_enabled": True}
    glow |= {f"glow_levels/{number}": float(p[x]) for number, x in enumerate(LEVELS, 1)}
    glow["glow_mix" if p.mode == "mix" else "glow_intensity"] = p.intensity
    glow["glow_blend_mode"] = MODES.index(p.mode)
    for ours, name in GLOW.items():
        glow[name] = p[ours] * (later if ours in ("threshold", "fade", "cap") else 1)
    its_own = settings.firefly_level(p.cap * later, plan.gain)
    if p.fireflies and not math.isclose(p.fireflies * later, its_own, rel_tol=0.01):
        plan.report.approximate(f"{placed.name}: Fireflies", "Godot takes it from the cap")
    if p.map and (picture := plan.picture_of(placed, "map")):
        glow |= {merge.MAP: picture, "glow_map_strength": p.map_strength}
    return glow, p.white * later if p.mode == "screen" else None


def _fitted(placed: PlacedLayer, plan: ExportPlan) -> Values:
    shape = bloom_fit.shape_of(placed, plan)
    plan.report_unsupported(placed, "tint", *({"dirt"} & placed.values.keys()))
    weights = dict(zip(LEVELS, shape.by_level(bloom_fit.GODOT_SIGMA, len(LEVELS)), strict=True))
    # Godot's threshold sees a blurred picture, in which small lights are dimmer.
    source = {"threshold": shape.threshold / 2, "fade": 4 * shape.threshold, "bloom": 0.0}
    rest = {"cap": shape.limit or 256.0, "strength": 1.0, "fireflies": None, "map": None}
    return Values(weights | source | rest | {"mode": "add", "intensity": shape.gain})


def _tone_and_grade(plan: ExportPlan, white: float | None, is_soft: bool) -> Settings:
    if is_soft:  # the glow needs its own tone map, so nothing can come before that
        index = next(i for i, layer in enumerate(plan.grade) if layer.effect.tone_maps)
        for layer in plan.grade[:index]:
            plan.report.approximate(
                layer.name, "beside a glow in Soft Light, it comes after the tone map"
            )
        plan.grade.insert(0, plan.grade.pop(index))
    p = plan.tone_map_at(0)
    if not (p and p.method in GODOT_METHODS):
        return _as_lut(plan, white or 1.0)
    its_white = {"linear": 1.0, "godot_agx": max(p.white, 2)}.get(p.method, p.white)
    if white and not math.isclose(white, its_white, rel_tol=1e-4):
        return _as_lut(plan, white)
    env: Settings = {"tonemap_mode": GODOT_METHODS.index(p.method)}
    if p.method == "godot_agx":
        env |= {"tonemap_agx_white": p.white, "tonemap_agx_contrast": p.contrast}
    elif p.method != "linear":
        env["tonemap_white"] = p.white
    rest = plan.grade[1:]
    if rest and not p.clip and _is_adjustment(rest[0]):
        values = rest.pop(0).values
        env |= {f"adjustment_{x}": values[x] for x in ("brightness", "contrast", "saturation")}
        env["adjustment_enabled"] = True
    if not rest:
        return env
    return _with_lut(env, _table(plan, rest, srgb_to_linear, True))


def _as_lut(plan: ExportPlan, white: float) -> Settings:
    """Bakes the grade into a LUT. Godot's Filmic packs the light into 0 to 1 as its shaper.

    Its white only scales the result, and the brightness undoes that, so a glow can have any.
    """

    def filmic(light: Any) -> Any:
        x = 2 * light
        return (x * (0.22 * x + 0.03) + 0.002) / (x * (0.22 * x + 0.3) + 0.06) - 0.01 / 0.3

    def light_of(codes: Any) -> Any:
        return inverse(filmic, _BRIGHTEST, srgb_to_linear(codes) * filmic(_BRIGHTEST))

    white = max(white, 1.0)
    env = {"tonemap_mode": GODOT_METHODS.index("godot_filmic"), "tonemap_white": white}
    env["adjustment_brightness"] = float(linear_to_srgb(filmic(white) / filmic(_BRIGHTEST)))
    return _with_lut(env, _table(plan, plan.grade, light_of, False))


def _table(
    plan: ExportPlan, layers: list[Layer], light_of: Any, is_display_referred: bool
) -> Entries:
    """Bakes a 1D ramp if the channels are independent, else the smallest cube within tolerance."""
    plan.report_lut(layers)

    def bake(codes: Any) -> Entries:
        return plan.bake(layers, light_of(codes), is_display_referred)

    sizes = (own,) if is_display_referred and (own := _own_size(layers)) else _CUBES
    for size in sizes:
        cube = bake(identity_cube(size))
        red, green, blue = cube[:1, :1, :, 0], cube[:1, :, :1, 1], cube[:, :1, :1, 2]
        if np.abs(cube - np.stack(np.broadcast_arrays(red, green, blue), axis=-1)).max() < 1e-3:
            return bake(np.linspace(0, 1, _RAMP)[:, None].repeat(3, axis=1))
        cells = np.random.default_rng(0).integers(size - 1, size=(16384, 3))
        corners = [cube[tuple((cells + step).T[::-1])] for step in np.ndindex(2, 2, 2)]
        error = np.abs(bake((cells + 0.5) / (size - 1)) - np.mean(corners, axis=0))
        if np.quantile(error, 0.999) < _TOLERANCE:
            break
    return cube


def _with_lut(env: Settings, table: Entries) -> Settings:
    """Adds the LUT to the settings. luts.py explains the contrast."""
    contrast = env.get("adjustment_contrast", 1.0) * (len(table) - 1) / len(table)
    adjustments = {"adjustment_enabled": True, "adjustment_contrast": contrast}
    return env | adjustments | {merge.LUT: table}


def _is_adjustment(layer: Layer) -> bool:
    return (
        layer.effect.type == "color_adjust" and layer.values.method == "godot" and is_whole(layer)
    )


def _own_size(layers: list[Layer]) -> int:
    """Returns the size of the cube if the layers are a single 3D LUT, and else 0."""
    p = layers[0].values
    if len(layers) > 1 or layers[0].effect is not lut.EFFECT or not p.file:
        return 0
    match lut.load(p.file, p.layout, p.row, p.correction):
        case [(LutStage(is_cube=True, size=size), _)]:
            return min(size, _CUBES[-1])
    return 0


def _for_camera(plan: ExportPlan, kind: str, is_scene: bool) -> PlacedLayer | None:
    placed = plan.take(kind)
    if placed and not is_scene:
        plan.report.left_out(placed.name, "an Environment has no camera attributes; save a .tscn")
    return placed if is_scene else None


def _as_ranges(placed: PlacedLayer, plan: ExportPlan) -> Values:
    """Converts a lens to near and far ranges. Its blur is `gain` × (1 - focus / distance)."""
    lens, widest = plan.lens_of(placed), placed.values.max_radius
    focus = lens.focus_distance
    gain = (
        OUR_BOKEH * lens.focal_length**2 / (lens.f_stop * max(1000 * focus - lens.focal_length, 1))
    )
    share = min(widest / gain, 0.8)
    ranges = {"near_range": (focus / (1 + share), focus), "far_range": (focus, focus / (1 - share))}
    return Values(ranges | {"range_blur": (1, 1), "max_radius": gain * share})


def _depth_of_field(plan: ExportPlan, is_scene: bool) -> Settings:
    if not (placed := _for_camera(plan, "depth_of_field", is_scene)):
        return {}
    plan.report_unsupported(placed, "blades", "rotation", "ratio", "quality")
    p = placed.values if placed.values.use_ranges else _as_ranges(placed, plan)
    plan.report.approximate(placed.name, "the same distances and radius, with Godot's bokeh")
    if all(p.range_blur) and p.range_blur[0] != p.range_blur[1]:
        plan.report.approximate(
            f"{placed.name}: Range Blur", "Godot has one radius for near and far"
        )
    return {
        "dof_blur_near_enabled": p.range_blur[0] > 0,
        "dof_blur_near_distance": p.near_range[1],
        "dof_blur_near_transition": max(p.near_range[1] - p.near_range[0], 0.0),
        "dof_blur_far_enabled": p.range_blur[1] > 0,
        "dof_blur_far_distance": p.far_range[0],
        "dof_blur_far_transition": max(p.far_range[1] - p.far_range[0], 0.0),
        "dof_blur_amount": p.max_radius * max(p.range_blur) / BLUR_RADIUS,
    }


def _auto_exposure(plan: ExportPlan, is_scene: bool, iso: float) -> Settings:
    """Returns the auto exposure's settings. An exposure before it only moves its limits."""
    if not (placed := _for_camera(plan, "auto_exposure", is_scene)):
        return {}
    p = placed.values
    plan.report.approximate(placed.name, "Godot takes the whole picture's mean, and has one speed")
    scale = 0.18 * 2**p.compensation
    limit = scale / placed.gain * iso / settings.SENSITIVITY
    return {
        "gain_before": placed.gain,
        "auto_exposure_enabled": True,
        "auto_exposure_scale": scale,
        "auto_exposure_speed": 2 * math.log(2) / max(p.brighten_time + p.darken_time, 0.02),
        "auto_exposure_min_sensitivity": limit / 2**p.max_brighten,
        "auto_exposure_max_sensitivity": limit * 2**p.max_darken,
    }
