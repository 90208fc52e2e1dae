"""The properties of Godot 4.6 that we carry, with the defaults that its files leave out."""

from __future__ import annotations

from typing import Any

ENVIRONMENT: dict[str, Any] = {
    "tonemap_mode": 0,
    "tonemap_exposure": 1.0,
    "tonemap_white": 1.0,
    "tonemap_agx_white": 16.29,
    "tonemap_agx_contrast": 1.25,
    "ssao_enabled": False,
    "ssao_radius": 1.0,
    "ssao_intensity": 2.0,
    "ssao_power": 1.5,
    "glow_enabled": False,
    **{f"glow_levels/{n}": x for n, x in enumerate((0.0, 0.8, 0.4, 0.1, 0.0, 0.0, 0.0), 1)},
    "glow_normalized": False,
    "glow_intensity": 0.3,
    "glow_strength": 1.0,
    "glow_mix": 0.05,
    "glow_bloom": 0.0,
    "glow_blend_mode": 1,
    "glow_hdr_threshold": 1.0,
    "glow_hdr_scale": 2.0,
    "glow_hdr_luminance_cap": 12.0,
    "glow_map_strength": 0.8,
    "glow_map": None,
    "fog_enabled": False,
    "fog_mode": 0,
    "fog_light_color": (0.518, 0.553, 0.608),
    "fog_light_energy": 1.0,
    "fog_density": 0.01,
    "fog_sky_affect": 1.0,
    "fog_height": 0.0,
    "fog_height_density": 0.0,
    "fog_depth_curve": 1.0,
    "fog_depth_begin": 10.0,
    "fog_depth_end": 100.0,
    "adjustment_enabled": False,
    "adjustment_brightness": 1.0,
    "adjustment_contrast": 1.0,
    "adjustment_saturation": 1.0,
    "adjustment_color_correction": None,
}
_CAMERA = {
    "exposure_sensitivity": 100.0,
    "exposure_multiplier": 1.0,
    "auto_exposure_enabled": False,
    "auto_exposure_scale": 0.4,
    "auto_exposure_speed": 0.5,
}
PRACTICAL: dict[str, Any] = _CAMERA | {
    "dof_blur_far_enabled": False,
    "dof_blur_far_distance": 10.0,
    "dof_blur_far_transition": 5.0,
    "dof_blur_near_enabled": False,
    "dof_blur_near_distance": 2.0,
    "dof_blur_near_transition": 1.0,
    "dof_blur_amount": 0.1,
    "auto_exposure_min_sensitivity": 0.0,
    "auto_exposure_max_sensitivity": 800.0,
}
PHYSICAL: dict[str, Any] = _CAMERA | {
    "frustum_focus_distance": 10.0,
    "frustum_focal_length": 35.0,
    "exposure_aperture": 16.0,
    "auto_exposure_min_exposure_value": -8.0,
    "auto_exposure_max_exposure_value": 10.0,
}
DEFAULTS = {
    "Environment": ENVIRONMENT,
    "CameraAttributesPractical": PRACTICAL,
    "CameraAttributesPhysical": PHYSICAL,
    "Gradient": {"interpolation_mode": 0, "interpolation_color_space": 0},
    "GradientTexture1D": {"gradient": None, "width": 256},
}

# Godot's names of the glow's settings, by ours.
GLOW = {
    "strength": "glow_strength",
    "threshold": "glow_hdr_threshold",
    "fade": "glow_hdr_scale",
    "bloom": "glow_bloom",
    "cap": "glow_hdr_luminance_cap",
}
BLUR_RADIUS = 64.0  # pixels, at a `dof_blur_amount` of 1
OCCLUSION = 0.09  # our intensity over Godot's times its power; fitted to its pictures
SENSITIVITY = 0.125  # times a sensitivity, over the camera's ISO, is a limit of auto exposure


def firefly_level(cap: float, exposure: float) -> float:
    """Returns the glow's firefly limit. Godot applies it before the exposure, and PostFX after."""
    return max(cap, 6.0) * exposure
