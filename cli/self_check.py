"""Runs each effect on a small picture, and compares what it does with stored values."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from ..effects import EFFECTS
from ..host import temp_files
from ..host.arrays import PixelArray
from ..host.errors import describe
from ..host.workarounds import gpu_context
from ..pipeline import Input
from ..pipeline.execute.runner import Pipeline
from ..pipeline.execute.transfer import bound, download, upload_frame, wait_for_gpu
from ..pipeline.graph.frame import BACKGROUND_DEPTH, Frame
from ..pipeline.record.effect import Stack
from ..stack import presets

STORED = Path(__file__).with_suffix(".json")

_SIZE = (48, 32)
_BLOCK = 16
_TOLERANCE = 0.05  # of the effect's largest change; GPUs filter with as few as 8 bits
_HALF_A_STOP = {"type": "exposure", "params": {"stops": 0.5}}
_TEMPLATES = Path(__file__).parent.parent / "custom"
_CUBE = "LUT_3D_SIZE 2\n" + "".join(f"{i >> 2} {i & 1} {i >> 1 & 1}\n" for i in range(8))


def faults() -> Iterator[tuple[str, str]]:
    """Each built-in effect's type, with what is wrong with it on this GPU, or ""."""
    for kind, stored in json.loads(STORED.read_text(encoding="utf-8")).items():
        try:
            yield kind, difference(fingerprint(kind), stored)
        except Exception as error:  # a driver's refusal can be of any kind
            yield kind, describe(error)


def difference(found: list[float], stored: list[float]) -> str:
    """Describe how far a fingerprint is off, or give "" if it is within the tolerance."""
    error = np.abs(np.subtract(found, stored)).max() / np.abs(stored).max()
    return "" if error <= _TOLERANCE else f"off by {error:.0%} of what it should change"


def fingerprint(kind: str) -> list[float]:
    """What an effect changes in each block of the test card: mean RGB, and mean magnitude."""
    gpu_context.ensure()
    stack, color = _stack_of(kind), _test_card(*_SIZE)
    with Pipeline() as pipeline:
        pipeline.run(stack, _frame(color[::-1, ::-1] / np.float32(2), 1))  # to fill the history
        change = (download(pipeline.run(stack, _frame(color, 2)).buffer) - color)[..., :3]
    measures = np.dstack([change, np.abs(change).mean(axis=2)])
    blocks = measures.reshape(_SIZE[1] // _BLOCK, _BLOCK, -1, _BLOCK, 4).mean(axis=(1, 3))
    return [float(f"{value:.3g}") for value in blocks.ravel()]


def seconds_per_frame(stack: Stack, size: tuple[int, int]) -> float:
    """Time a stack on the GPU alone, in the viewport's precision, once it is compiled."""
    gpu_context.ensure()
    frame, times = _frame(_test_card(*size), 1, precise=False), []
    with Pipeline() as pipeline:
        for _ in range(4):
            start = time.perf_counter()
            with bound(pipeline.run(stack, frame).buffer):
                wait_for_gpu()
            times.append(time.perf_counter() - start)
    return median(times[1:])


def _stack_of(kind: str) -> Stack:
    params: dict[str, Any] = dict(EFFECTS[kind].example)
    with temp_files.folder() as folder:
        cube = folder / "check.cube"
        cube.write_text(_CUBE, encoding="utf-8")
        look = folder / "look.json"
        look.write_text(json.dumps({"effects": [_HALF_A_STOP] * 2}), encoding="utf-8")
        files = {
            "look": look,
            "lut": cube,
            "glsl": _TEMPLATES / "template.glsl",
            "isf": _TEMPLATES / "template.fs",
        }
        params |= {"file": str(files[kind])} if kind in files else {}
        entry = {"type": kind, "params": params}
        # The stored values are those of format 1's defaults.
        preset = {"format": 1, "reference_height": 128, "effects": [entry]}
        return presets.parse(preset).for_render()


def _test_card(width: int, height: int) -> PixelArray:
    """A picture with gradients, a slanted edge and a highlight, none of them in the middle."""
    x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
    card = np.dstack([0.1 + 0.7 * x, 0.1 + 0.5 * y, 0.6 - 0.4 * x * y, np.ones_like(x)])
    card[y < 0.7 * x - 0.13] = (0.02, 0.05, 0.01, 1)
    card[np.hypot(x - 0.3, y - 0.7) < 0.08] = (8, 6, 4, 1)
    return card.astype(np.float32)


def _frame(color: PixelArray, number: int, precise: bool = True) -> Frame:
    height, width = color.shape[:2]
    x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
    groove = 4 + 6 * y**2 - 4 * np.abs(x - 0.6)
    depth = np.where(y > 0.8, BACKGROUND_DEPTH, groove).astype(np.float32)
    velocity = np.dstack([12 * y, 4 * x, 0 * x, 0 * x]).astype(np.float32)
    inputs: Any = {Input.DEPTH: depth, Input.VELOCITY: velocity}
    return upload_frame(color, inputs, precise=precise, number=number)
