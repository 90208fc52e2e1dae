"""Blend modes: how an effect's result is laid over the picture that it was given."""

from __future__ import annotations

from ...host.translation import contexts
from ..graph.nodes import Image
from ..graph.params import Choice
from .recorder import Recorder

BLEND = Choice(
    "blend",
    "normal",
    "How the effect's result is laid over the picture",
    context=contexts.BLEND_MODE,
    options={
        "normal": ("Normal", "The result takes the picture's place"),
        "add": ("Add", "The light of both"),
        "screen": ("Screen", "Brightens as Add does, but eases off towards white"),
        "multiply": ("Multiply", "The result is a filter over the picture"),
        "overlay": ("Overlay", "More contrast, from the result's light and dark parts"),
        "color": ("Color", "The result's hue and saturation, at the picture's brightness"),
        "luminosity": ("Luminosity", "The result's brightness, in the picture's colors"),
    },
)
IDEMPOTENT = ("normal", "color", "luminosity")  # a picture laid over itself stays as it is


def lay_over(fx: Recorder, mode: str, base: Image, top: Image) -> Image:
    """Record `top` blended over `base` in that mode."""
    if mode == "normal":
        return top
    return fx.draw(f"lib/blend_modes:blend_mode_{mode}", base=base, top=top)
