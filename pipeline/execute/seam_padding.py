"""Hides the seam of a 360° panorama from the effects.

They get a picture that is padded at each side with the columns of the other, as far as the stack
reaches. Cycles' motion vectors are wrong in the columns at the seam, which take their neighbors'.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import replace

import gpu

from ...host.errors import PostFXError
from ..graph.formats import Format
from ..graph.frame import Frame
from ..graph.inputs import Input
from ..graph.nodes import Size
from ..record.effect import Stack
from .blit import Blit
from .target_pool import PersistentTarget, RenderTarget, Result

_STEP = 64  # pixels; a moving slider needs few sizes of buffer


def has_seam(frame: Frame) -> bool:
    """Whether the picture spans a whole 360° panorama, within a pixel.

    A viewport's frame lies between its pixels, and may be partly out of sight.
    """
    left, _, width, _ = frame.rect
    return frame.camera.wraps and abs(left) < 1 and abs(left + width - frame.size[0]) < 1


def padding_columns(stack: Stack, frame: Frame) -> int:
    """How many columns to add at each side."""
    size, reach = frame.size, stack.reach(frame.rect[3], frame.camera.pixel_aspect)
    if reach == 0:
        return 0
    if any(layer.effect.memory for layer in stack.flattened):
        reach = math.inf  # another size would start the history again
    limit = gpu.capabilities.max_texture_size_get()
    if size[0] + 2 * _STEP > limit:
        raise PostFXError(
            f"Effects that spread need room beside a panorama, and {size[0]} pixels leave none "
            f"within this GPU's limit of {limit}"
        )
    return min(_STEP * math.ceil(min(reach, size[0] / 2) / _STEP), (limit - size[0]) // 2)


class SeamPadding:
    """Pads a frame and crops its result. Use it within `plain_state`.

    What a method gives is valid until it is called again.
    """

    def __init__(self) -> None:
        self._targets: dict[Hashable, PersistentTarget] = {}
        self._blits: dict[str, Blit] = {}

    def widen(self, frame: Frame, columns: int) -> Frame:
        size = (frame.size[0] + 2 * columns, frame.size[1])
        target = self._target("wide", size, frame.precise)
        color = self._blit("seam_color").into(target, source=frame.color, columns=columns)
        inputs, depth = {}, frame.inputs.get(Input.DEPTH)
        for key, source in frame.inputs.items():
            blit = self._blit("seam_velocity" if key is Input.VELOCITY and depth else "seam_data")
            target = self._target(key, size, True)
            inputs[key] = blit.into(target, source=source, depth=depth, columns=columns)
        rect = (frame.rect[0] + columns, *frame.rect[1:])
        return replace(frame, color=color, inputs=inputs, rect=rect)

    def narrow(self, result: Result, frame: Frame, columns: int) -> Result:
        target = self._target("narrow", frame.size, frame.precise)
        self._blit("seam_data").into(target, source=result.buffer.texture, columns=-columns)
        return replace(result, buffer=target)

    def free(self) -> None:
        self._blits.clear()  # a uniform buffer that outlives the GPU crashes a script's exit
        while self._targets:
            self._targets.popitem()[1].free()

    def _target(self, key: Hashable, size: Size, precise: bool) -> RenderTarget:
        return self._targets.setdefault(
            (key, precise), PersistentTarget(Format.of_frame(precise))
        ).sized(size)

    def _blit(self, name: str) -> Blit:
        if name not in self._blits:
            self._blits[name] = Blit("lib/seam_padding", name)
        return self._blits[name]
