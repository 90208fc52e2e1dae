"""Bakes a stack's color effects into a LUT, by running them on a lattice of colors."""

from __future__ import annotations

import io
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...color.gamut import Gamut
from ...color.log_spaces import LOG_SPACES
from ...files.atomic_write import publish
from ...files.luts import cube, lut_images
from ...files.luts.lut import MAX_3D_SIZE, Entries, identity_cube
from ...host.errors import PostFXError
from ...pipeline.graph.frame import Camera
from ...pipeline.record.effect import VIEW_TRANSFORM, Layer, Stack
from ...scene.displays import working_gamut
from ...scene.view_transform import ViewSettings
from .. import color_spaces
from ..finish import Destination, finish
from ..processor import FrameProcessor
from ..raw import RawFrame, RawView
from . import image_writer

_GRAIN, _MOVED = "only its grain", "made for scene light"
SUFFIXES = {"cube": ".cube"} | dict.fromkeys(
    ("strip_down", "strip_up", "grid", "hald", "atlas"), ".png"
)


@dataclass(frozen=True)
class Export:
    """What a LUT will hold. Its output is always the picture as the screen shows it."""

    input_space: str  # "display", or a key of LOG_SPACES
    view: ViewSettings
    layers: tuple[Layer, ...]
    included: tuple[str, ...]
    left_out: tuple[str, ...]  # each a name, with the reason
    moved: tuple[str, ...]  # effects on scene light, which a display LUT has to apply later

    @property
    def output(self) -> str:
        """The display that the LUT is for. With a camera's log as input, it is always sRGB."""
        log = LOG_SPACES.get(self.input_space)
        return "sRGB" if log and log.is_camera_log else self.view.display

    def summary(self, one_each: bool = False) -> list[str]:
        """Lines that say what the LUT holds. With `one_each`, a line tells of one effect's loss."""
        if self.input_space == "display":
            ends = [
                f"Input: Display ({self.view.display}, after the view transform)",
                "Output: Display",
            ]
        else:
            first = next(x for x in self.layers if x.effect.is_display_referred)
            mapper = first.name if first.effect.tone_maps else self.view.view_transform
            is_usual = LOG_SPACES[self.input_space].is_camera_log or working_gamut() == Gamut()
            primaries = "" if is_usual else f", {self.view.working_space}"
            screen = "Display" if self.view.display == "sRGB" else f"Display ({self.output})"
            ends = [
                f"Input: {LOG_SPACES[self.input_space].label} (scene light{primaries})",
                f"Output: {screen}, with {mapper} in it",
            ]
        lines = [*ends, f"Holds: {', '.join(self.included)}"] if self.included else ends
        for title, names in (("Left out", self.left_out), ("Approximate", self.moved)):
            groups = names if one_each or not names else [", ".join(names)]
            lines += [f"{title}: {group}" for group in groups]
        return lines


def plan(stack: Stack, view: ViewSettings, input_space: str = "auto") -> Export:
    """Choose the layers that a LUT can hold.

    The input "auto" is "display" where that loses nothing, and else "log".
    """
    if input_space == "auto":
        display, log = plan(stack, view, "display"), plan(stack, view, "log")
        return log if display.moved or display.included != log.included else display

    layers, included, left_out, moved = [], [], [], []
    is_before_input = input_space == "display"
    masked_looks = tuple(f"{x.uid}/" for x in stack.flattened if x.mask.type != "none")
    for whole in stack.flattened:
        layer = whole.grainless
        shows = layer.effect.is_display_referred
        reason = "" if layer.is_neutral else _why_not(layer, is_before_input)
        reason = "its look has a mask" if layer.uid.startswith(masked_looks) else reason
        if reason:
            left_out.append(f"{layer.name} ({reason})")
        if reason or layer.is_neutral:
            layers += [VIEW_TRANSFORM] if shows else []
        else:
            layers.append(layer)
            included.append(layer.name)
            if layer.values != whole.values:
                left_out.append(f"{layer.name} ({_GRAIN})")
            if is_before_input and not shows:
                moved.append(f"{layer.name} ({_MOVED})")
        is_before_input = is_before_input and not shows
    layers.append(VIEW_TRANSFORM)
    return Export(input_space, view, tuple(layers), tuple(included), tuple(left_out), tuple(moved))


def bake(export: Export, size: int) -> Entries:
    """Run the layers on a lattice. Gives `(blue, green, red, 3)` display values, from 0 to 1."""
    if not 2 <= size <= MAX_3D_SIZE:
        raise PostFXError(f"A LUT's size must be from 2 to {MAX_3D_SIZE}, not {size}")
    codes = identity_cube(size).reshape(-1, 3).astype(float)
    if log := LOG_SPACES.get(export.input_space):
        to_scene = Gamut().into(working_gamut()) @ log.to_scene if log.is_camera_log else np.eye(3)
        light, view = np.maximum(log.curve.decode(codes) @ to_scene.T, 0), export.view
    else:
        light, view = codes, export.view.standard
    side = int(np.ceil(size**1.5))  # a square, since a strip can be wider than a GPU allows
    pixels = np.ones((side, side, 4), dtype=np.float32)
    pixels.reshape(-1, 4)[: size**3, :3] = light
    pixels = pixels if log else color_spaces.loaded_as(pixels, view.display)
    raw = RawFrame(1, {"": RawView(pixels, Camera.default(1.0), (0, 0, side, side))})
    with closing(FrameProcessor()) as processor:
        graded = finish(raw, Stack(export.layers), processor, Destination(view))
    output = replace(view.standard, display=export.output, is_emulated=False)
    shown = image_writer.display_values(replace(graded, colors=output))
    return shown[""].reshape(-1, 4)[: size**3, :3].clip(0, 1).reshape(size, size, size, 3)


def write(export: Export, path: Path, file_format: str, size: int) -> None:
    """Bake a LUT and save it. The file appears whole or not at all."""
    if not export.included:
        reasons = [f"Left out: {', '.join(export.left_out)}"] if export.left_out else []
        raise PostFXError(
            ". ".join(["The stack has no color effect that a LUT can hold", *reasons])
        )
    table = bake(export, size)
    if file_format == "cube":
        content = cube.encode(table, path.stem, ["Made with PostFX", *export.summary()])
    elif file_format != "atlas":
        content = lut_images.encode(table, file_format)
    elif path.is_file():
        content = lut_images.add_to_atlas(path.read_bytes(), table)
    else:
        content = lut_images.encode(table)
    publish(io.BytesIO(content), path)


def _why_not(layer: Layer, is_before_input: bool) -> str:
    """Why a LUT can't hold a layer, or "" if it can."""
    if not layer.effect.color_only:
        return "depends on more than a pixel's color"
    if layer.mask.type != "none":
        return "has a mask"
    if layer.effect.tone_maps and is_before_input:
        return "the input is tone-mapped already"
    return ""
