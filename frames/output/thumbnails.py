"""Makes a look's thumbnail: that look on a small picture of the demo scene."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from mathutils import Matrix

from ...color.pixel_math import linear_to_srgb
from ...files.atomic_write import staged
from ...files.images import image_files
from ...host.arrays import PixelArray
from ...host.bundled import open_image_io
from ...library.catalog import BUNDLED
from ...pipeline import Input
from ...pipeline.graph.frame import Camera, Lens
from ...pipeline.graph.params import Selection
from ...pipeline.record.effect import Layer, Stack
from ...scene.view_transform import ViewSettings
from ..processor import FrameProcessor
from ..raw import RawFrame, RawView

SAMPLE = BUNDLED / "sample.npz"  # see tools/look_sample.py


def picture(stack: Stack, colors: ViewSettings) -> PixelArray:
    """The thumbnail as display values. Effects that are masked by objects are left out."""
    stack = replace(stack, layers=stack.for_render().flattened)
    stack = stack.only(lambda layer: not _needs_objects(layer)).with_view_transform()
    with closing(FrameProcessor()) as processor:
        views = processor.process(RawFrame(1, {"": _sample()}), stack, colors)
    return linear_to_srgb(views[""][..., :3].clip(0, 1))


def write(stack: Stack, colors: ViewSettings, path: Path) -> None:
    pixels = picture(stack, colors)
    spec = open_image_io("A thumbnail").ImageSpec(*pixels.shape[1::-1], 3, "uint8")
    with staged(path) as temporary:
        image_files.write(temporary, [image_files.Part(spec, pixels)], path.suffix)


def _needs_objects(layer: Layer) -> bool:
    return any(isinstance(need, Selection) for need in Stack((layer,)).needs(even_if_neutral=True))


def _sample() -> RawView:
    with np.load(SAMPLE) as stored:
        color, depth = (stored[name].astype(np.float32) for name in ("color", "depth"))
        lens = Lens(*stored["lens"].tolist())
        camera = Camera(
            lens, Matrix(stored["view"].tolist()), Matrix(stored["projection"].tolist())
        )
        rect = tuple(stored["rect"].tolist())
    opaque = np.insert(color, 3, 1.0, axis=-1)
    return RawView(opaque, camera, rect, inputs={Input.DEPTH: depth})
