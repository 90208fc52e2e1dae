"""Imports a profile of URP, HDRP or Post Processing v2, in Unity's effect order."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from ...files.game_engines import unity_yaml
from ..import_builder import ImportBuilder, stops_of
from . import fog, grading, settings
from .grading import find_texture, linear_color
from .profile import Component, Profile
from .project import Project
from .settings import FRAME_WIDTH, GRAIN, OUR_BOKEH

Settings = dict[str, Any]

_OWN_BOKEH = "the same distances and radius, with PostFX's bokeh"


def read(path: Path, builder: ImportBuilder) -> None:
    documents = unity_yaml.parse(builder.read(path, unity_yaml.MAX_BYTES))
    project = Project(path, builder.sources)
    profile = Profile(documents, builder.report, project)
    is_v2 = profile.pipeline == "v2"
    _occlusion(profile, builder)
    if profile.pipeline == "hdrp":
        fog.add(profile, builder)
        _hdrp_exposure(profile["Exposure"], builder)
    blur = {"urp": _urp_blur, "hdrp": _hdrp_blur, "v2": _v2_blur}[profile.pipeline]
    blur(profile["DepthOfField"], builder)
    _motion_blur(profile["MotionBlur"], profile.pipeline, builder)
    if is_v2:
        _v2_exposure(profile["AutoExposure"], builder)
    _bloom(profile["Bloom"], profile.pipeline, project, builder)
    _lens(profile, builder)
    if is_v2:
        _grain(profile["Grain"], is_v2, builder)
    grading.add(profile, project, builder)
    if not is_v2:
        _grain(profile["FilmGrain"], is_v2, builder)
    profile.report_the_rest()


def _intensity(component: Component) -> float:
    """Returns the component's intensity. At 0, its other settings are not reported."""
    intensity = component.number("intensity", 0)
    if not intensity:
        component.skip()
    return intensity


def _occlusion(profile: Profile, builder: ImportBuilder) -> None:
    if intensity := _intensity(shade := profile["AmbientOcclusion"]):
        radius = shade.number("radius", 0.25 if profile.pipeline == "v2" else 2)
        color = linear_color(shade, "color", 0)
        builder.add("ambient_occlusion", intensity=intensity, radius=radius, color=color)
        builder.report.approximate(
            shade.name, "another method, with only its intensity, radius and color"
        )
        shade.skip()


def _hdrp_exposure(exposure: Component, builder: ImportBuilder) -> None:
    if not exposure.overridden():
        return
    if exposure.choice("mode", 0, 5) in (1, 4):
        builder.add("auto_exposure", compensation=exposure.number("compensation", 0) - 0.79)
        builder.report.approximate(
            "Exposure", "only its compensation: its limits are in physical units"
        )
    else:
        builder.report.left_out("Exposure", "it is for HDRP's physical light units")
    exposure.skip()


def _v2_exposure(exposure: Component, builder: ImportBuilder) -> None:
    """Adds auto exposure. Unity's gain is its key over the image's clamped mean."""
    if not exposure.fields:
        return
    key = stops_of(exposure.number("keyValue", 1))
    low, high = sorted(exposure.number(f"{end}Luminance", 0) for end in ("min", "max"))
    middle = min(max((low + high) / 2, -32), 32)
    if low < high:
        is_fixed = exposure.number("eyeAdaptation", 0)
        speeds = exposure.number("speedUp", 2), exposure.number("speedDown", 1)
        builder.add(
            "auto_exposure",
            metering="center",
            compensation=middle - math.log2(0.18),
            max_brighten=middle - low,
            max_darken=high - middle,
            darken_time=0 if is_fixed else 1 / max(speeds[0], 1e-3),
            brighten_time=0 if is_fixed else 1 / max(speeds[1], 1e-3),
        )
        builder.report.approximate("AutoExposure", "metered by a mean, not by a histogram")
    builder.expose("Auto Exposure Key", 2 ** (key - middle))
    exposure.skip()


def _lens_blur(dof: Component, bokeh: float, builder: ImportBuilder, **settings: Any) -> None:
    """Adds depth of field, with the f-stop that gives Unity's circle of confusion."""
    builder.add(
        "depth_of_field",
        use_camera=False,
        focus_distance=dof.number("focusDistance", 10),
        focal_length=dof.number("focalLength", 50),
        f_stop=dof.number("aperture", 5.6) * OUR_BOKEH / bokeh,
        **settings,
    )


def _urp_blur(dof: Component, builder: ImportBuilder) -> None:
    mode = dof.choice("mode", 0, 3)
    if mode == 1:
        far = (dof.number("gaussianStart", 10), dof.number("gaussianEnd", 30))
        radius = dof.number("gaussianMaxRadius", 1) * settings.GAUSSIAN_RADIUS
        ranges = {"far_range": far, "range_blur": (0, 1), "max_radius": radius}
        builder.add("depth_of_field", use_ranges=True, **ranges)
    elif mode == 2:
        blades = dof.number("bladeCount", 5) if dof.number("bladeCurvature", 1) < 0.5 else 0
        shape = {"blades": round(blades), "rotation": math.radians(dof.number("bladeRotation", 0))}
        _lens_blur(dof, settings.URP_BOKEH, builder, max_radius=settings.URP_BOKEH, **shape)
    if mode:
        builder.report.approximate("DepthOfField", _OWN_BOKEH)
    dof.skip()


def _by_quality(component: Component, name: str, levels: tuple[float, float, float]) -> float:
    """Returns HDRP's default in `levels` for the quality, or the component's value at Custom."""
    own, quality = component.number(name, levels[1]), component.choice("quality", 1, 4)
    return (*levels, own)[quality]


def _hdrp_blur(dof: Component, builder: ImportBuilder) -> None:
    mode = dof.choice("focusMode", 0, 3)
    if not mode:
        dof.skip()
        return
    radii = [
        max(_by_quality(dof, "m_NearMaxBlur", (2, 4, 7)), 0),
        max(_by_quality(dof, "m_FarMaxBlur", (5, 8, 13)), 0),
    ]
    if mode == 1:
        focus = dof.number("focusDistance", 10)
        builder.add(
            "depth_of_field",
            use_camera=False,
            focus_distance=focus,
            f_stop=16,
            max_radius=max(radii),
        )
        builder.report.approximate(
            "DepthOfField", "the lens is the camera's, so this takes 50 mm at f/16"
        )
    else:
        builder.add(
            "depth_of_field",
            use_ranges=True,
            near_range=(dof.number("nearFocusStart", 0), dof.number("nearFocusEnd", 4)),
            far_range=(dof.number("farFocusStart", 10), dof.number("farFocusEnd", 20)),
            range_blur=[radius / max(*radii, 1e-6) for radius in radii],
            max_radius=max(radii),
        )
        builder.report.approximate("DepthOfField", _OWN_BOKEH)


def _v2_blur(dof: Component, builder: ImportBuilder) -> None:
    if dof.fields:
        radius = 6 + 4 * dof.choice("kernelSize", 1, 4)
        _lens_blur(dof, settings.V2_BOKEH, builder, max_radius=radius)
        builder.report.approximate("DepthOfField", _OWN_BOKEH)


def _motion_blur(blur: Component, pipeline: str, builder: ImportBuilder) -> None:
    if pipeline == "v2":
        shutter, longest = blur.number("shutterAngle", 270) / 360 if blur.fields else 0, 108.0
    elif pipeline == "urp":
        shutter, longest = _intensity(blur), 2 * blur.number("clamp", 0.05) * FRAME_WIDTH
    else:
        shutter, longest = _intensity(blur), blur.number("maximumVelocity", 200)
    if shutter:
        builder.add("motion_blur", shutter=shutter, max_length=longest)
        builder.report.approximate("MotionBlur", "another method, in which objects always blur too")
    blur.skip("quality", "mode", "sampleCount", "m_SampleCount")


def _bloom(bloom: Component, pipeline: str, project: Project, builder: ImportBuilder) -> None:
    if not (intensity := _intensity(bloom)):
        return
    own = {"urp": _urp_bloom, "hdrp": _hdrp_bloom, "v2": _v2_bloom}[pipeline](bloom, builder)
    strength = bloom.number("dirtIntensity", 0)
    bloom.skip("dirtTexture")
    dirt = find_texture(bloom, "dirtTexture", project, builder) if strength > 0 else None
    if dirt and builder.is_picture("Bloom: dirtTexture", dirt):
        own |= {"dirt": str(dirt), "dirt_intensity": strength}
    builder.add("unity_bloom", "Bloom", pipeline=pipeline, intensity=intensity, **own)


def _urp_bloom(bloom: Component, builder: ImportBuilder) -> Settings:
    # Before Max Iterations, URP counted the levels that it skipped, of the 8 at 1080p.
    skipped = bloom.number("skipIterations", 1)
    is_old = "skipIterations" in bloom.fields and "maxIterations" not in bloom.fields
    if bloom.number("filter", 0):
        builder.report.approximate("Bloom: filter", "this is the Gaussian one")
    return {
        "threshold": bloom.number("threshold", 0.9),
        "scatter": bloom.number("scatter", 0.7),
        "clamp": bloom.number("clamp", 65472),
        "tint": linear_color(bloom, "tint", 1),
        "levels": round(8 - skipped if is_old else bloom.number("maxIterations", 6)),
        "quarter_size": bool(bloom.number("downscale", 0)),
        "high_quality": bool(bloom.number("highQualityFiltering", 0)),
    }


def _hdrp_bloom(bloom: Component, builder: ImportBuilder) -> Settings:
    bloom.skip("anamorphic")  # it takes the camera's
    if _by_quality(bloom, "m_HighQualityPrefiltering", (0, 0, 1)):
        builder.report.approximate(
            "Bloom: High Quality Prefiltering", "this is the usual prefilter"
        )
    return {
        "threshold": bloom.number("threshold", 0),
        "scatter": bloom.number("scatter", 0.7),
        "tint": linear_color(bloom, "tint", 1),
        "levels": 16,
        "quarter_size": _by_quality(bloom, "m_Resolution", (4, 2, 2)) == 4,
        "high_quality": bool(_by_quality(bloom, "m_HighQualityFiltering", (0, 1, 1))),
    }


def _v2_bloom(bloom: Component, builder: ImportBuilder) -> Settings:
    builder.report.approximate("Bloom", "each level is a Gaussian of the same width")
    bloom.skip("fastMode", "mobileOptimized")
    return {
        "threshold": bloom.number("threshold", 1),
        "soft_knee": bloom.number("softKnee", 0.5),
        "clamp": bloom.number("clamp", 65472),
        "diffusion": bloom.number("diffusion", 7),
        "anamorphic_ratio": bloom.number("anamorphicRatio", 0),
        "tint": linear_color(bloom, "color", 1),
    }


def _lens(profile: Profile, builder: ImportBuilder) -> None:
    lens = _vignette(profile["Vignette"], profile.pipeline == "v2", builder)
    fringes = profile["ChromaticAberration"]
    if intensity := _intensity(fringes):
        lens["aberration"] = intensity
        if profile.pipeline != "urp" and not fringes.number("fastMode", 0):
            builder.report.approximate(
                "ChromaticAberration", "three channels apart, not a smooth spectrum"
            )
        fringes.skip("quality", "m_MaxSamples")
        if fringes.texture("spectralLut"):
            builder.report.left_out(
                "ChromaticAberration: spectralLut", "PostFX has no such setting"
            )
    lens |= _distortion(profile["LensDistortion"], profile.pipeline == "v2")
    if lens:
        builder.add("unity_lens", "Lens", **{"vignette": 0} | lens)


def _vignette(vignette: Component, is_v2: bool, builder: ImportBuilder) -> Settings:
    if vignette.choice("mode", 0, 2):
        builder.report.left_out(
            "Vignette", "it is a mask; use an Exposure with an image as its mask"
        )
        vignette.skip()
        return {}
    if not (intensity := _intensity(vignette)):
        return {}
    vignette.skip("mask", "opacity")
    # URP and HDRP hand the picker's sRGB numbers to their shader as they are.
    color = (
        linear_color(vignette, "color", 0) if is_v2 else vignette.parts("color", "rgb", (0,) * 3)
    )
    return {
        "vignette": intensity,
        "smoothness": vignette.number("smoothness", 0.2),
        "roundness": vignette.number("roundness", 1),
        "rounded": bool(vignette.number("rounded", 0)),
        "center": vignette.parts("center", "xy", (0.5, 0.5)),
        "color": color,
    }


def _distortion(lens: Component, is_v2: bool) -> Settings:
    if not (intensity := _intensity(lens)):
        return {}
    if is_v2:
        axes = [lens.number(f"intensity{axis}", 1) for axis in "XY"]
        center = tuple(0.5 + lens.number(f"center{axis}", 0) / 2 for axis in "XY")
    else:
        axes = [lens.number(f"{axis}Multiplier", 1) for axis in "xy"]
        center = lens.parts("center", "xy", (0.5, 0.5))
    return {
        "distortion": intensity / 100 if is_v2 else intensity,
        "distortion_axes": axes,
        "distortion_center": center,
        "scale": lens.number("scale", 1),
    }


def _grain(grain: Component, is_v2: bool, builder: ImportBuilder) -> None:
    if not (intensity := _intensity(grain)):
        return
    sizes = settings.GRAIN_SIZES
    size = 1.5 * grain.number("size", 1) if is_v2 else sizes[grain.choice("type", 0, len(sizes))]
    builder.add(
        "film_grain",
        intensity=GRAIN * intensity,
        size=size,
        saturation=grain.number("colored", 1) if is_v2 else 0,
        shadows=grain.number("lumContrib" if is_v2 else "response", 0.8),
    )
    grain.skip("texture")
    builder.report.approximate(grain.name, "PostFX's own noise, in place of Unity's texture")
