"""Tone mapping operators. Each is `tone_<method>` in lib/tone_curves.glsl."""

from __future__ import annotations

from typing import Any

from ...pipeline import Bool, Float, Image, Passes, Values

METHODS = {
    "aces": ("ACES", "Strong contrast. Hill's fit, with three.js's gain of 1 / 0.6"),
    "agx": ("AgX", "Soft; bright colors fade to white. A formula close to Blender's"),
    "neutral": ("Khronos PBR Neutral", "Keeps base colors as they are, for products"),
    "reinhard": ("Reinhard", "The gentlest: x / (1 + x), scaled to reach white"),
    "linear": ("Linear", "No curve: light above 1 is cut off"),
    "godot_filmic": ("Godot Filmic", "Hable's film curve, as Godot has it"),
    "godot_aces": ("Godot ACES", "Hill's fit, with Godot's gain and white"),
    "godot_agx": ("Godot AgX", "The AgX of Godot 4.6, with its white and contrast"),
    "unity_neutral": ("Unity Neutral", "Little change of hue and saturation, as a base to grade"),
    "unity_aces": ("Unity ACES", "The ACES of URP and HDRP"),
    "unity_v2_aces": ("Unity ACES (v2)", "The brighter ACES of Post Processing v2"),
    "unity_custom": ("Unity Custom", "A toe, a straight part and a shoulder of your own"),
}
GODOT_METHODS = ("linear", "reinhard", "godot_filmic", "godot_aces", "godot_agx")  # in its order

CONTRAST = Float(
    "contrast",
    1.25,
    "How steep Godot's AgX is at middle gray",
    limits=(0.1, 8),
    soft=(1, 2),
    shown=lambda p: p.method == "godot_agx",
)
SCENE_EXPOSURE = Bool(
    "use_scene_exposure",
    False,
    "Add the exposure of the scene's Color Management",
    label="Scene Exposure",
)
CLIP = Bool("clip", True, "Cut off at black and white. Godot adjusts the picture before it does")


def tone_curve(fx: Passes, image: Image, p: Values, stops: float = 0.0) -> Image:
    """Tone-maps by the settings `method`, `white` and so on. The result may lie outside 0 to 1."""
    stops += fx.scene_exposure if p.use_scene_exposure else 0.0
    # Unity grades for ACES in a wider gamut, and its curve takes those colors too.
    floor = -1e6 if p.method in ("unity_aces", "unity_v2_aces") else 0.0
    image = fx.draw("lib/tone_curves:tone_expose", color=image, gain=2.0**stops, lowest=floor)
    if p.method == "linear":
        return image
    terms = _custom_terms(p) if p.method == "unity_custom" else {}
    return fx.draw(f"lib/tone_curves:tone_{p.method}", color=image, **terms)


def clip(fx: Passes, image: Image) -> Image:
    return fx.draw("lib/tone_curves:tone_clip", color=image)


def _custom_terms(p: Values) -> dict[str, Any]:
    """The terms of Hable's "Filmic Tonemapping with Piecewise Power Curves" (2017).

    A line of slope 1 to the power of gamma, and at each end the power curve that has its slope.
    """
    x0 = max(p.toe_length**2.2 / 2, 1e-5)
    y0 = max((1 - p.toe_strength) * x0, 1e-9)
    straight = (1 - min(max(p.shoulder_strength, 1e-5), 1 - 1e-5)) * (1 - y0)
    x1, y1 = x0 + straight, y0 + straight
    white = x0 - y0 + 2**p.shoulder_length
    overshoot = p.shoulder_angle * p.shoulder_length
    end, top = white * (1 + 2 * overshoot), (1 + overshoot / 2) ** p.gamma

    def power(y: float, run: float, rise: float) -> float:
        return min(p.gamma * y ** (p.gamma - 1) * run / rise, 1e4)

    low, drop = max(y0**p.gamma, 1e-5), max(top - y1**p.gamma, 1e-9)
    bend = power(y1, end - x1, drop)
    return {
        "toe": (x0, low, power(y0, x0, low)),
        "line": (y0 - x0, p.gamma),
        "shoulder": (x1, end, drop, bend),
        "top": top,
        "peak": top - drop * (max(end - white, 0) / (end - x1)) ** bend,
    }
