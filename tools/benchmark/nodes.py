"""The compositor's fastest way to each picture that the doctor does not time."""

from typing import Any

from bl_ext.user_default.postfx.cli.diagnostics.compositor import (
    Nodes,
    add,
    bloom,
    blur,
    defocus,
    gaussians,
)


def fog_glow(quality: str) -> Nodes:
    """High convolves at full size, and Medium at half size, as our glare does."""
    return lambda image: add(image, "Glare", {}, Type="Fog Glow", Quality=quality, Threshold=4)


def node(kind: str, **inputs: Any) -> Nodes:
    return lambda image: add(image, kind, {}, **inputs)


kuwahara = node("Kuwahara", Type="Anisotropic", Size=6)
sobel = node("Filter", Type="Sobel")
streaks = node("Glare", Type="Streaks", Streaks=2, Iterations=4, Fade=0.99, Threshold=6)


def grade(image: Any) -> Any:
    image = add(image, "BrightContrast", {}, Brightness=2, Contrast=10)
    return add(image, "HueSat", {}, Saturation=1.3)


def six_colors(image: Any) -> Any:
    image = add(image, "Exposure", {}, Exposure=0.5)
    image = add(image, "ColorBalance", {}, Type="White Point")
    image = add(image, "ColorBalance", {}, Gain=(1.15, 1.03, 0.88, 1), Gamma=(1.05, 1, 0.95, 1))
    image = add(grade(image), "HueSat", {}, Hue=0.6)
    return _mix(image, "MULTIPLY", (1, 0.6, 0.6, 1))


def vignette_and_grain(image: Any) -> Any:
    distance = add(_coordinates(image, "Uniform"), "ShaderNodeVectorMath", {"operation": "LENGTH"})
    fade = add(distance, "ShaderNodeMapRange", {}, From_Min=0.5, To_Min=1, To_Max=0.3)
    grain = add(_coordinates(image, "Pixel"), "ShaderNodeTexWhiteNoise", {})
    return _mix(_mix(image, "MULTIPLY", fade), "OVERLAY", grain)


def five_effects(image: Any) -> Any:
    return vignette_and_grain(grade(defocus(bloom(image))))


def cinematic(image: Any) -> Any:
    image = add(vignette_and_grain(streaks(bloom(image))), "ConvertToDisplay", {})
    image = add(image, "ColorBalance", {}, Gain=(1.05, 1, 0.9, 1), Lift=(0.95, 1, 1.05, 1))
    return add(add(image, "HueSat", {}, Saturation=1.15), "CurveRGB", {})


def motion_blur(image: Any) -> Any:
    speed = add(
        _coordinates(image, "Uniform"), "ShaderNodeVectorMath", {"operation": "SCALE"}, Scale=12
    )
    return add(image, "VecBlur", {}, Speed=speed)


def _coordinates(image: Any, kind: str) -> Any:
    return add(image, "ImageCoordinates", {}).node.outputs[kind]


def _mix(image: Any, mode: str, other: Any) -> Any:
    return add(image, "ShaderNodeMix", {"data_type": "RGBA", "blend_type": mode}, B=other)


# By the name of a row in stacks.py: the nodes for a like picture at 1080p. The fastest counts.
# Fog Glow is not here, since it convolves on the CPU.
SAME_WORK: dict[str, tuple[Nodes, ...]] = {
    "Gaussian, radius 64": gaussians(64),
    "Gaussian, radius 256": gaussians(256),
    "Box, radius 64": (blur("Flat", 64),),
    "Depth of field, radius 16": (defocus,),
    "Six color effects": (six_colors,),
    "Five effects": (five_effects,),
    "Anamorphic Streaks": (streaks,),
    "Bloom": (bloom,),
    "Box Blur": (blur("Flat", 5),),
    "Chromatic Aberration": (node("Lensdist", Dispersion=0.01),),
    "Directional Blur": (node("DBlur", Samples=6, Amount=0.022),),
    "Edge Detect": (sobel,),
    "FXAA": (node("AntiAliasing"),),
    "Flare Ghosts": (node("Glare", Type="Ghosts", Threshold=8),),
    "Gaussian Blur": gaussians(24),
    "Kuwahara": (node("Kuwahara", Type="Anisotropic", Size=16),),
    "Lens Distortion": (node("Lensdist", Distortion=0.12, Fit=True),),
    "Light Shafts": (node("Glare", Type="Sun Beams", Size=0.85),),
    "Motion Blur": (motion_blur,),
    "Pixelate": (node("Pixelate", Size=12),),
    "Radial Blur": (node("DBlur", Samples=7, Scale=1.12),),
    "Sharpen": (node("Filter", Type="Box Sharpen"),),
    "Cinematic look": (cinematic,),
}
