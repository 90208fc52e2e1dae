"""Prepares a stack for a game engine, which has one of each effect, in a fixed order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..color.gamut import Gamut
from ..color.pixel_math import linear_to_srgb
from ..effects import EFFECTS
from ..files.game_engines.godot_text import Constructor
from ..files.luts.lut import Entries
from ..host.workarounds import gpu_context
from ..pipeline import Lens, Values
from ..pipeline.execute.runner import Pipeline
from ..pipeline.execute.transfer import download, upload_frame
from ..pipeline.record import masks
from ..pipeline.record.effect import VIEW_TRANSFORM, Layer, Stack
from ..scene.camera import scene_camera
from ..scene.displays import working_gamut
from ..scene.view_transform import ViewSettings, view_transform
from ..stack.fields.base import default_values
from .report import Report


@dataclass(frozen=True)
class PlacedLayer:
    """An effect, with what comes before it in the list."""

    layer: Layer
    gain: float  # of the exposures before it
    is_after_grade: bool

    @property
    def name(self) -> str:
        return self.layer.name

    @property
    def values(self) -> Values:
        return self.layer.values


class ExportPlan:
    """Sorts the layers into an exposure, a `grade` that a LUT can hold, and the others.

    The grade always holds a tone map or the view transform.
    """

    def __init__(self, stack: Stack, view: ViewSettings, engine: str, report: Report) -> None:
        self.view = replace(view, display="sRGB", is_emulated=False)  # as an engine's LUT is
        self.report, self._engine = report, engine
        self.gain = 1.0
        self.grade: list[Layer] = []
        self._others: list[PlacedLayer] = []
        for layer in stack.layers:
            if not (layer.enabled and layer.show_render):
                report.left_out(layer.name, "it is switched off")
        for layer in stack.for_render().flattened:
            self._sort(layer)
        if not any(layer.effect.is_display_referred for layer in self.grade):
            self.grade.append(VIEW_TRANSFORM)
        self._take_tone_maps_exposure()

    def take(
        self, *kinds: str, comes_last: bool = False, mixes: bool = False
    ) -> PlacedLayer | None:
        """Takes out the first effect of these types. With `mixes`, the caller applies its Mix."""
        placed = next((x for x in self._others if x.layer.effect.type in kinds), None)
        if placed:
            self._others.remove(placed)
            if placed.is_after_grade and not comes_last:
                why = f"{self._engine} applies it before the grade and the tone map"
                self.report.approximate(placed.name, why)
            if placed.layer.blend != "normal" or (placed.layer.mix < 1 and not mixes):
                self.report.left_out(f"{placed.name}: Mix and Blend", f"{self._engine} has neither")
        return placed

    def report_unsupported(self, placed: PlacedLayer, *names: str) -> None:
        """Reports those of these settings that are not at their defaults."""
        params = placed.layer.effect.by_name
        defaults = default_values(tuple(params[name] for name in names))
        for name in names:
            if not is_same(placed.values[name], defaults[name]):
                what = f"{placed.name}: {params[name].title}"
                self.report.left_out(what, f"{self._engine} has no such setting")

    def picture_of(self, placed: PlacedLayer, name: str) -> Path | None:
        image = bpy.data.images[placed.values[name].name]
        path = Path(bpy.path.abspath(image.filepath, library=image.library))
        if path.is_file():
            return path
        what = f"{placed.name}: {placed.layer.effect.by_name[name].title}"
        self.report.left_out(what, "the image is not saved as a file")
        return None

    def remove_gain(self, gain: float) -> None:
        """Takes out the part of the exposure that the engine already applies before everything."""
        self.gain /= gain
        self._others = [replace(placed, gain=placed.gain / gain) for placed in self._others]

    def finish(self) -> None:
        """Reports the effects that no exporter has taken."""
        for placed in self._others:
            self.report.left_out(placed.name, f"{self._engine} has no place for it")

    def tone_map_at(self, index: int) -> Values | None:
        """Returns the values of the grade's tone map at `index`. Standard counts as linear."""
        layer = self.grade[index]
        if layer.effect.type == "tone_map":
            return layer.values if is_whole(layer) and not layer.values.exposure else None
        is_first = layer.effect.is_display_referred and not layer.effect.tone_maps
        if is_first and self.view.is_srgb:
            self.grade.insert(index, layer_of("tone_map", method="linear"))
            self.grade = [each for each in self.grade if each is not VIEW_TRANSFORM]
            return self.grade[index].values
        return None

    def bake(self, layers: Sequence[Layer], light: Any, is_display_referred: bool) -> Entries:
        """Runs `layers` on `light`, and returns the sRGB values that the screen would show."""
        count = light.size // 3
        side = math.ceil(math.sqrt(count))
        pixels = np.ones((side, side, 4), dtype=np.float32)
        pixels.reshape(-1, 4)[:count, :3] = light.reshape(-1, 3) @ Gamut().into(working_gamut()).T
        gpu_context.ensure()
        view = view_transform(self.view.standard if is_display_referred else self.view)
        stack = Stack(tuple(layers)).with_view_transform()
        with Pipeline() as pipeline:
            result = download(pipeline.run(stack, upload_frame(pixels, view=view)).buffer)
        return linear_to_srgb(result.reshape(-1, 4)[:count, :3].clip(0, 1)).reshape(light.shape)

    def lens_of(self, placed: PlacedLayer) -> Lens:
        """Returns a Depth of Field's lens, with the f-stop that blurs as much on a 36 mm sensor."""
        p, lens = placed.values, scene_camera(bpy.context.scene, (1920, 1080)).lens
        if not p.use_camera:
            lens = Lens(
                p.focal_length, lens.sensor_width, p.focus_distance, p.f_stop, p.blades, p.rotation
            )
        return replace(lens, f_stop=max(lens.f_stop * lens.sensor_width / 36, 1e-3))

    def report_lut(self, layers: Sequence[Layer]) -> None:
        names = [x.name or f"the view transform {self.view.view_transform}" for x in layers]
        self.report.approximate("; ".join(dict.fromkeys(names)), "baked into a LUT")

    def _sort(self, layer: Layer) -> None:
        effect = layer.effect
        if layer.is_group_end:
            self.report.left_out(f"{layer.name}: Mix, Blend and Mask", "its effects go in full")
        elif layer.is_neutral or layer.mask.type != "none":
            if not layer.is_neutral:
                self.report.left_out(layer.name, "it has a mask")
            self._keep_the_view_transform(layer)
        elif effect.type == "exposure" and is_whole(layer) and not self.grade:
            self.gain *= 2**layer.values.stops
        elif layer.grainless.effect.color_only:
            self.grade.append(layer.grainless)
            if self.grade[-1].values != layer.values:
                self.report.left_out(f"{layer.name}: Grain", "a LUT can't hold it")
        else:
            self._others.append(PlacedLayer(layer, self.gain, bool(self.grade)))
            if effect.tone_maps:  # a glow in soft light
                shared = layer.values.keys() & EFFECTS["tone_map"].by_name.keys()
                tone = {name: layer.values[name] for name in shared}
                self.grade.append(layer_of("tone_map", **tone))
            self._keep_the_view_transform(layer)

    def _keep_the_view_transform(self, layer: Layer) -> None:
        is_display_referred = any(each.effect.is_display_referred for each in self.grade)
        if layer.effect.is_display_referred and not is_display_referred:
            self.grade.append(VIEW_TRANSFORM)

    def _take_tone_maps_exposure(self) -> None:
        first = self.grade[0]
        if first.effect.type == "tone_map" and is_whole(first):
            scene_stops = self.view.exposure if first.values.use_scene_exposure else 0.0
            self.gain *= 2 ** (first.values.exposure + scene_stops)
            unexposed = {"exposure": 0.0, "use_scene_exposure": False}
            self.grade[0] = replace(first, values=Values(first.values | unexposed))


def is_whole(layer: Layer) -> bool:
    return layer.mix >= 1 and layer.blend == "normal"


def layer_of(kind: str, **values: Any) -> Layer:
    effect = EFFECTS[kind]
    given = Values(default_values(effect.params) | values)
    return Layer(effect, given, masks.NO_MASK, name=effect.label)


def inverse(curve: Callable[[Any], Any], top: float, results: Any) -> Any:
    """Inverts a rising curve: returns the input, up to `top`, that gives each of `results`."""
    light = top * np.linspace(0, 1, 8192) ** 4
    return np.interp(results, curve(light), light)


def is_same(first: Any, second: Any) -> bool:
    """Compares two settings, and ignores the rounding of Blender's 32-bit properties."""
    if isinstance(first, Constructor) and isinstance(second, Constructor):
        return is_same(first.arguments, second.arguments)
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(is_same(first[x], second[x]) for x in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(is_same, first, second))
    if all(isinstance(x, int | float | tuple | np.number | np.ndarray) for x in (first, second)):
        return np.shape(first) == np.shape(second) and np.allclose(first, second, 1e-5, 1e-5)
    return type(first) is type(second) and bool(first == second)
