"""Finds the view layer that a background script asked for, by `layer` or Render Single Layer.

Blender renders every layer all the same, and saves the named one. Only its file tells which.
"""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Scene

from ...color import pixel_math
from ...files.images import image_files
from ...files.images.multilayer_exr import COMPOSITE, Layers
from ...frames.finish import FinishedFrame
from ...frames.output import image_writer
from ...host.arrays import PixelArray
from ...host.bundled import has_open_image_io
from ...scene.view_transform import ViewSettings

_SAMPLES = 128  # along the longer side
_CLEARLY_NEARER = 0.5


def is_possible(scene: Scene) -> bool:
    return bpy.app.background and sum(layer.use for layer in scene.view_layers) > 1


def find(scene: Scene, layers: Layers, first: str, saved: Path | None) -> str:
    """The layer that Blender's own file shows; `first` unless another is clearly nearer."""
    names = layers.with_pictures()
    is_layered = scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER"
    if is_layered or COMPOSITE in names or first not in names:
        return first
    if not (saved and has_open_image_io()):
        return bpy.context.view_layer.name if scene.render.use_single_layer else first
    theirs = image_files.read(saved)[0].pixels
    step = max(theirs.shape[:2]) // _SAMPLES + 1

    def distance(name: str) -> float:
        light = layers.get(name, "Combined", layers.views[0], "RGBA")
        if light is None or light.shape[:2] != theirs.shape[:2]:
            return np.inf
        ours = _as_saved(scene, light[::step, ::step].copy(), theirs.shape[2] in (2, 4))
        return float(np.abs(ours[..., : theirs.shape[2]] - theirs[::step, ::step]).mean())

    distances = {name: distance(name) for name in names}
    nearest = min(names, key=distances.__getitem__)
    return nearest if distances[nearest] < _CLEARLY_NEARER * distances[first] else first


def _as_saved(scene: Scene, light: PixelArray, has_alpha: bool) -> PixelArray:
    if scene.render.image_settings.has_linear_colorspace:
        return light
    shown = image_writer.display_values(
        FinishedFrame({"": light}, ViewSettings.for_output(scene), {})
    )[""]
    return shown if has_alpha else pixel_math.premultiplied(shown)
