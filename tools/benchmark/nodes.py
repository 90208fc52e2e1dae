"""The compositor's fastest way to each picture that the doctor does not time."""

from typing import Any

from bl_ext.user_default.postfx.cli.diagnostics.compositor import Nodes, add, bloom, defocus


def fog_glow(quality: str) -> Nodes:
    """High convolves at full size, and Medium at half size, as our glare does."""
    return lambda image: add(image, "Glare", {}, Type="Fog Glow", Quality=quality, Threshold=4)


def kuwahara(image: Any) -> Any:
    return add(image, "Kuwahara", {}, Type="Anisotropic", Size=6)


def sobel(image: Any) -> Any:
    return add(image, "Filter", {}, Type="Sobel")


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


def _coordinates(image: Any, kind: str) -> Any:
    return add(image, "ImageCoordinates", {}).node.outputs[kind]


def _mix(image: Any, mode: str, other: Any) -> Any:
    return add(image, "ShaderNodeMix", {"data_type": "RGBA", "blend_type": mode}, B=other)
