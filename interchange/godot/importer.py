"""Imports a Godot Environment and its camera attributes, in the effect order of Godot 4.6."""

from __future__ import annotations

import math
import re
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ...color.pixel_math import srgb_to_linear
from ...effects.algorithms.tone_curves import GODOT_METHODS
from ...effects.glow import LEVELS, MODES
from ...files.game_engines import godot_text
from ...files.luts import lut_images
from ...host.errors import PostFXError, describe
from ..import_builder import ImportBuilder, stops_of
from . import luts, settings
from .resources import GodotFile, Resource, project_of
from .settings import BLUR_RADIUS, GLOW

_CAMERAS = ("CameraAttributesPractical", "CameraAttributesPhysical")
_LIGHTING = ("background", "sky", "ambient", "reflected", "ssr", "ssil", "sdfgi", "volumetric")
_SWITCHES = {
    "glow": "glow_enabled",
    "fog": "fog_enabled",
    "ssao": "ssao_enabled",
    "adjustment": "adjustment_enabled",
    "auto": "auto_exposure_enabled",
}


def read(path: Path, builder: ImportBuilder) -> None:
    file = GodotFile(path, builder)
    environment, camera = (
        _of_scene(file, builder) if file.sections[0].kind == "gd_scene" else _of_resource(file)
    )
    if camera:
        _multiplier(camera, builder)
    if environment:
        _occlusion(environment, builder)
        _fog(environment, builder)
    if camera:
        (_blur_by_ranges if camera.type == _CAMERAS[0] else _blur_by_lens)(camera, builder)
        _auto_exposure(camera, builder)
    if environment:
        _finish(environment, builder)
    else:
        builder.add("tone_map", method="linear")
    for resource in filter(None, (environment, camera)):
        _report_the_rest(resource, builder)
    _report_the_project(file, builder)


def _of_resource(file: GodotFile) -> tuple[Resource | None, Resource | None]:
    main = file.main()
    if main.type not in ("Environment", *_CAMERAS):
        raise PostFXError(f"it holds a {main.type[:60]}, not an Environment")
    return (main, None) if main.type == "Environment" else (None, main)


def _of_scene(file: GodotFile, builder: ImportBuilder) -> tuple[Resource | None, Resource | None]:
    """Returns a scene's Environment and camera attributes. The current camera's own win."""
    nodes = [section for section in file.sections if section.kind == "node"]
    cameras = [x for x in nodes if x.attribute("type") in ("Camera3D", "XRCamera3D")]
    cameras.sort(key=lambda node: node.texts.get("current") != "true")
    worlds = [x for x in nodes if x.attribute("type") in ("WorldEnvironment", None)]

    def first(names: tuple[str, ...], types: tuple[str, ...]) -> Resource | None:
        owners = (*cameras[:1], *worlds, *cameras[1:])
        given = [(x, name) for x in owners for name in names if x.texts.get(name, "null") != "null"]
        if not given:
            return None
        (node, name), *others = given
        for other, its_name in others:
            if other.texts[its_name] != node.texts[name]:
                what = f"the {its_name} of {other.attribute('name')}"
                builder.report.left_out(what, f"that of {node.attribute('name')} counts")
        found = file.follow(node.value(name))
        if not (isinstance(found, Resource) and found.type in types):
            raise PostFXError(f"its {name} is no {types[0]} in a text file")
        return found

    found = (
        first(("environment",), ("Environment",)),
        first(("attributes", "camera_attributes"), _CAMERAS),
    )
    if not any(found):
        raise PostFXError("the scene has no Environment; if it is in an instanced scene, load that")
    return found


def _multiplier(camera: Resource, builder: ImportBuilder) -> None:
    if camera["exposure_multiplier"] != 1:
        builder.expose("Camera Exposure", camera["exposure_multiplier"])
        builder.report.approximate("exposure_multiplier", "in Godot it spares unshaded materials")


def _occlusion(env: Resource, builder: ImportBuilder) -> None:
    if env["ssao_enabled"]:
        strength = env["ssao_intensity"] * env["ssao_power"] * settings.OCCLUSION
        builder.add("ambient_occlusion", radius=env["ssao_radius"], intensity=strength)
        builder.report.approximate("ssao", "another method, which shades direct light too")


def _fog(env: Resource, builder: ImportBuilder) -> None:
    if not env["fog_enabled"]:
        return
    model = env.choice("fog_mode", ("godot", "godot_depth"))
    # Setting the mode sets the density, which a file then states unless it is the default.
    density = env["fog_density"] if "fog_density" in env.section.texts or model == "godot" else 1.0
    if model == "godot":
        shape = {"distance": min(math.log(2) / max(density, 1e-9), 1e6)}
    else:
        shape = {"start": env["fog_depth_begin"], "end": env["fog_depth_end"]}
        shape |= {"curve": env["fog_depth_curve"], "opacity": density}
    builder.add(
        "fog",
        model=model,
        color=srgb_to_linear(np.clip(env["fog_light_color"], 0, 1e4)) * env["fog_light_energy"],
        height=env["fog_height"],
        height_density=env["fog_height_density"],
        background=env["fog_sky_affect"],
        **shape,
    )


def _blur_by_ranges(camera: Resource, builder: ImportBuilder) -> None:
    sides = [camera[f"dof_blur_{side}_enabled"] for side in ("near", "far")]
    if not any(sides):
        return
    near, far = (camera[f"dof_blur_{side}_distance"] for side in ("near", "far"))
    builder.add(
        "depth_of_field",
        use_ranges=True,
        near_range=(near - abs(camera["dof_blur_near_transition"]), near),
        far_range=(far, far + abs(camera["dof_blur_far_transition"])),
        range_blur=sides,
        max_radius=camera["dof_blur_amount"] * BLUR_RADIUS,
    )
    builder.report.approximate(
        "dof_blur", "the same distances and radius, with PostFX's round bokeh"
    )


def _blur_by_lens(camera: Resource, builder: ImportBuilder) -> None:
    builder.add(
        "depth_of_field",
        use_camera=False,
        focus_distance=camera["frustum_focus_distance"],
        focal_length=camera["frustum_focal_length"],
        f_stop=camera["exposure_aperture"],
        max_radius=32,
    )
    builder.report.approximate(
        "the physical camera's depth of field", "a true thin lens, which Godot's is not"
    )


def _auto_exposure(camera: Resource, builder: ImportBuilder) -> None:
    """Adds auto exposure. Godot's gain is its scale over the image's clamped mean."""
    if not camera["auto_exposure_enabled"]:
        return
    scale, iso = (max(camera[x], 1e-6) for x in ("auto_exposure_scale", "exposure_sensitivity"))
    if camera.type == _CAMERAS[0]:
        limits = [camera[f"auto_exposure_{end}_sensitivity"] for end in ("min", "max")]
        low, high = (limit * settings.SENSITIVITY / iso for limit in limits)
    else:
        limits = [camera[f"auto_exposure_{end}_exposure_value"] for end in ("min", "max")]
        low, high = (2 ** min(limit, 64) * 12.5 / iso for limit in limits)
    most, least = (min(stops_of(scale) - stops_of(limit), 20) for limit in (low, high))
    half_life = math.log(2) / max(camera["auto_exposure_speed"], 1e-6)
    # Our limits lie around 0 stops, so a range that does not is moved there and back.
    shift = max(least, 0) + min(most, 0)
    builder.add(
        "auto_exposure",
        metering="mean",
        compensation=stops_of(scale / 0.18) - shift,
        max_brighten=most - shift,
        max_darken=shift - least,
        brighten_time=half_life,
        darken_time=half_life,
    )
    builder.expose("Auto Exposure Offset", 2**shift)
    builder.report.approximate(
        "auto_exposure", "Godot weighs the border more, and adapts in light, not stops"
    )


def _finish(env: Resource, builder: ImportBuilder) -> None:
    """Adds exposure, glow, tone map, adjustments and color correction."""
    builder.expose("Exposure", env["tonemap_exposure"])
    lut, size = _correction(env, builder)
    adjustments = _adjustments(env, size)
    tone = _tone(env) | {"clip": not adjustments}
    glow = _glow(env, builder)
    is_soft = glow.get("mode") == "soft_light"
    if glow:
        builder.add("glow", **glow, **(tone if is_soft else {"white": tone["white"]}))
    if not is_soft:
        builder.add("tone_map", **tone)
    if adjustments:
        builder.add("color_adjust", "Adjustments", method="godot", **adjustments)
    if lut:
        builder.add("lut", "Color Correction", **lut)


def _tone(env: Resource) -> dict[str, Any]:
    method = env.choice("tonemap_mode", GODOT_METHODS)
    if method == "godot_agx":
        white = max(env["tonemap_agx_white"], 2)
        return {"method": method, "white": white, "contrast": env["tonemap_agx_contrast"]}
    return {"method": method, "white": 1 if method == "linear" else max(env["tonemap_white"], 1)}


def _glow(env: Resource, builder: ImportBuilder) -> dict[str, Any]:
    if not env["glow_enabled"]:
        return {}
    mode = env.choice("glow_blend_mode", MODES)
    weights = np.array([env[f"glow_levels/{number}"] for number in range(1, 8)])
    if env["glow_normalized"] and weights.sum() > 0:
        weights /= weights.sum()
    glow = {ours: env[name] for ours, name in GLOW.items()} | dict(
        zip(LEVELS, weights, strict=True)
    )
    exposure = max(env["tonemap_exposure"], 1e-3)
    glow |= {"mode": mode, "intensity": env["glow_mix" if mode == "mix" else "glow_intensity"]}
    glow["fireflies"] = settings.firefly_level(glow["cap"], exposure)
    try:
        if picture := env["glow_map"]:
            if not (isinstance(picture, Path) and lut_images.is_picture(picture.name)):
                raise PostFXError("it is no picture file")
            if builder.is_picture("glow_map", picture):
                glow |= {"map": str(picture), "map_strength": env["glow_map_strength"]}
    except PostFXError as error:
        builder.report.left_out("glow_map", describe(error))
    return glow


def _correction(env: Resource, builder: ImportBuilder) -> tuple[dict[str, Any], int]:
    try:
        if texture := env["adjustment_enabled"] and env["adjustment_color_correction"]:
            return luts.read(texture, builder)
    except (PostFXError, OSError) as error:
        builder.report.left_out("adjustment_color_correction", describe(error))
    return {}, 0


def _adjustments(env: Resource, lut_size: int) -> dict[str, float]:
    if not env["adjustment_enabled"]:
        return {}
    values = {name: env[f"adjustment_{name}"] for name in ("brightness", "contrast", "saturation")}
    if lut_size:
        values["contrast"] = round(values["contrast"] * lut_size / (lut_size - 1), 6)
    return {} if set(values.values()) == {1} else values


def _report_the_rest(resource: Resource, builder: ImportBuilder) -> None:
    def reason(name: str) -> str:
        group = name.partition("_")[0]
        switch = _SWITCHES.get(group, "")
        known = settings.DEFAULTS[resource.type]
        if group in _LIGHTING:
            return "the scene's own lighting, not an effect"
        if name in known or (switch in known and not resource[switch]):
            return "not in use in this file"
        return "PostFX has no such setting"

    for why, names in groupby(sorted(resource.unasked(), key=reason), key=reason):
        builder.report.left_out(", ".join(names), why)


def _report_the_project(file: GodotFile, builder: ImportBuilder) -> None:
    """Reports a Godot version or renderer that draws the Environment differently."""
    project = project_of(file.path)
    is_plain = all(
        x["params"].get("method") == "linear" and x["type"] != "glow" for x in builder.effects
    )
    if project is None or is_plain:
        return
    text = builder.read(project / "project.godot", godot_text.MAX_BYTES).decode(errors="replace")
    version = re.search(r'^config/features=PackedStringArray\(.*?"4\.([0-5])"', text, re.MULTILINE)
    if version:
        why = f"the project is of Godot 4.{version[1]}, and this is how 4.6 shows them"
        builder.report.approximate("glow, AgX and brightness", why)
    if method := re.search(r'^renderer/rendering_method="(mobile|gl_comp\w+)"', text, re.MULTILINE):
        builder.report.approximate(
            "glow and tone map", f"the project uses {method[1]}, and this is Forward+"
        )
