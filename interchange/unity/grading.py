"""Imports a Unity profile's exposure, grade, tone map and LUT, in its pipeline's order."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from ...effects import EFFECTS
from ...effects.unity_bloom import to_linear
from ...effects.unity_grade import RANGES, WHEELS
from ..import_builder import ImportBuilder
from . import curves
from .profile import Component, Profile
from .project import Project
from .settings import CURVES, GRADE_NUMBERS, TONE_METHODS, VERSUS

Settings = dict[str, Any]

_GRADE = EFFECTS["unity_grade"].by_name
_CUSTOM = (
    "toe_strength",
    "toe_length",
    "shoulder_strength",
    "shoulder_length",
    "shoulder_angle",
    "gamma",
)
_HDR_OUTPUT = (
    *("neutralHDRRangeReductionMode", "acesPreset", "hueShiftAmount", "detectPaperWhite"),
    *("paperWhite", "detectBrightnessLimits", "minNits", "maxNits", "fallbackMode"),
)  # for HDR screens
_DIAGONAL, _LEVEL = [[0, 0], [1, 1]], [[0, 0.5], [1, 0.5]]


def add(profile: Profile, project: Project, builder: ImportBuilder) -> None:
    (_add_v2 if profile.pipeline == "v2" else _add_volume)(profile, project, builder)


def linear_color(component: Component, name: str, default: float) -> list[float]:
    parts = component.parts(name, "rgb", (default,) * 3)
    return [to_linear(min(part, 1e4)) for part in parts]


def find_texture(
    component: Component, name: str, project: Project, builder: ImportBuilder
) -> Path | None:
    guid = component.texture(name)
    path = project.find(guid) if guid else None
    if guid and not path:
        why = f"no picture with the GUID {guid[:32]} is in the project"
        builder.report.left_out(f"{component.name}: {name}", why)
    return path


def _add_volume(profile: Profile, project: Project, builder: ImportBuilder) -> None:
    is_urp, tonemapping = profile.pipeline == "urp", profile["Tonemapping"]
    mode = tonemapping.choice("mode", 0, 3 if is_urp else 5)
    tone = _tone(mode, tonemapping, "")
    if mode == 2 and tonemapping.number("useFullACES", 0):
        builder.report.approximate("Tonemapping: useFullACES", "this is Unity's usual fit of ACES")
    external = mode == 4 and _log_lut(tonemapping, "lutTexture", project, builder)
    if external and tonemapping.number("lutContribution", 1) < 1:
        builder.report.approximate("Tonemapping: lutContribution", "the LUT counts in full")
    tonemapping.skip("lutTexture", "lutContribution", "useFullACES", *_HDR_OUTPUT)
    _expose(profile["ColorAdjustments"], builder)
    grade = _volume_grade(profile, builder)
    lookup = _lookup(profile["ColorLookup"], "texture", ("contribution", 0), project, builder)
    order = (project.grading or "hdr") if is_urp else "hdr"
    if is_urp and grade and not project.grading:
        builder.report.note("no URP asset was found, so its Grading Mode is taken to be HDR")
    if grade and order == "hdr":
        builder.add("unity_grade", "Color Grading", pipeline="hdr", aces=mode == 2, **grade)
    builder.add(*(("lut", "Tonemapping") if external else ("tone_map",)), **(external or tone))
    if lookup:
        builder.add("lut", "Color Lookup", **lookup)
    if grade and order == "ldr":
        builder.add("unity_grade", "Color Grading", pipeline="ldr", **grade)


def _add_v2(profile: Profile, project: Project, builder: ImportBuilder) -> None:
    grading = profile["ColorGrading"]
    order = ("v2_ldr", "v2_hdr", "external")[grading.choice("gradingMode", 1, 3)]
    if order != "v2_ldr":
        _expose(grading, builder)
    if order == "external":
        external = _log_lut(grading, "externalLut", project, builder)
        builder.add(
            *(("lut", "Color Grading") if external else ("tone_map",)),
            **(external or {"method": "linear"}),
        )
    elif order == "v2_hdr":
        mode = grading.choice("tonemapper", 0, 4)
        if grade := _v2_grade(grading, False, builder):
            builder.add("unity_grade", "Color Grading", pipeline=order, aces=mode == 2, **grade)
        tone = _tone(mode, grading, "tone_curve_")
        builder.add("tone_map", **tone | ({"method": "unity_v2_aces"} if mode == 2 else {}))
    else:
        builder.add("tone_map", method="linear")
        if lookup := _lookup(grading, "ldrLut", ("ldrLutContribution", 1), project, builder):
            builder.add("lut", "Color Lookup", **lookup)
        if grade := _v2_grade(grading, True, builder):
            builder.add("unity_grade", "Color Grading", pipeline=order, **grade)
    if unused := [x for x in grading.overridden() if x not in grading.asked | {"enabled"}]:
        builder.report.left_out(f"ColorGrading: {', '.join(unused)}", "not in use in this mode")
    grading.skip()


def _expose(component: Component, builder: ImportBuilder) -> None:
    if stops := component.number("postExposure", 0):
        builder.add("exposure", "Post Exposure", stops=stops)


def _tone(mode: int, component: Component, prefix: str) -> Settings:
    names = {ours: _camel_case(prefix + ours) for ours in _CUSTOM}
    component.skip(*names.values())
    if mode != 3:
        return {"method": TONE_METHODS[mode] if mode < 3 else "linear"}
    params = EFFECTS["tone_map"].by_name
    shape = {ours: component.number(name, params[ours].default) for ours, name in names.items()}
    return {"method": TONE_METHODS[mode], **shape}


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))


def _lookup(
    component: Component,
    name: str,
    share: tuple[str, float],
    project: Project,
    builder: ImportBuilder,
) -> Settings:
    strength = component.number(*share)
    component.skip(name)
    path = find_texture(component, name, project, builder) if strength > 0 else None
    if not (path and builder.is_lut(f"{component.name}: {name}", path, "grid_up")):
        return {}
    return {"file": str(path), "layout": "grid_up", "strength": strength}


def _log_lut(component: Component, name: str, project: Project, builder: ImportBuilder) -> Settings:
    path = find_texture(component, name, project, builder)
    if not (path and builder.is_lut(f"{component.name}: {name}", path, "auto")):
        return {}
    return {"file": str(path), "input_space": "unity"}


def _volume_grade(profile: Profile, builder: ImportBuilder) -> Settings:
    grade: Settings = {
        ours: profile[component].number(name, _GRADE[ours].default)
        for component, names in GRADE_NUMBERS.items()
        for ours, name in names.items()
    }
    grade["filter"] = linear_color(profile["ColorAdjustments"], "colorFilter", 1)
    for name in ("shadows", "highlights"):
        grade[f"split_{name}"] = profile["SplitToning"].parts(name, "rgb", (0.5,) * 3)
    grade |= _wheels(profile["ShadowsMidtonesHighlights"], RANGES)
    grade |= _wheels(profile["LiftGammaGain"], WHEELS)
    return _changed(grade) | _curves(profile["ColorCurves"], "", True, builder)


def _v2_grade(grading: Component, is_ldr: bool, builder: ImportBuilder) -> Settings:
    names = GRADE_NUMBERS["WhiteBalance"] | GRADE_NUMBERS["ColorAdjustments"]
    names |= {a: f"mixer{b[0].upper()}{b[1:]}" for a, b in GRADE_NUMBERS["ChannelMixer"].items()}
    names |= {"brightness": "brightness"} if is_ldr else {}
    grade: Settings = {a: grading.number(b, _GRADE[a].default) for a, b in names.items()}
    grade["filter"] = grading.parts("colorFilter", "rgb", (1, 1, 1))  # v2 takes it as it is
    return _changed(grade | _wheels(grading, WHEELS)) | _curves(grading, "Curve", is_ldr, builder)


def _wheels(component: Component, names: tuple[str, ...]) -> Settings:
    wheels: Settings = {}
    for name in names:
        *wheels[name], wheels[f"{name}_offset"] = component.parts(name, "xyzw", (1, 1, 1, 0))
    return wheels


def _changed(grade: Settings) -> Settings:
    return {name: x for name, x in grade.items() if not np.allclose(x, _GRADE[name].default)}


def _curves(
    component: Component, suffix: str, has_channels: bool, builder: ImportBuilder
) -> Settings:
    def bent(names: dict[str, str], at_rest: list[Any]) -> Settings:
        found = {}
        for ours, name in names.items():
            given, what = component.raw(name + suffix), f"{component.name}: {name}{suffix}"
            points = given is not None and curves.points_of(given, what, "hueVs" in name)
            if points and [point[:2] for point in points] != at_rest:
                found[ours] = points
                if curves.is_weighted(given):
                    builder.report.approximate(what, "the weights of its keys are ignored")
        return found

    level = {"extrapolate": False}
    channels = bent(CURVES, _DIAGONAL) if has_channels else {}
    versus = {name: {"combined": points} | level for name, points in bent(VERSUS, _LEVEL).items()}
    return versus | ({"curves": channels | level} if channels else {})
