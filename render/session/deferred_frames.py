"""Frames that need a pre-roll, which can't start while Blender's own render has the scene.

Blender goes through them without rendering, which tells us which it would have written. Once it
has let go, they are requested again.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from bpy.types import Scene

from ...host import gate
from ...host.workarounds import render_result
from ..frame import engine_setup, preroll
from ..frame.request import RenderRequest
from ..frame.temp_settings import TempSettings


class DeferredFrames:
    """The frames that a session has deferred. It is true once there is one."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._frames: list[int] = []
        self._layers: set[str] = set()
        self._blank: ExitStack | None = None

    def __bool__(self) -> bool:
        return bool(self._frames)

    def __contains__(self, number: int) -> bool:
        return number in self._frames

    def add(self, number: int) -> None:
        self._frames.append(number)

    def note_evaluation(self, layer: str) -> None:
        self._layers.add(layer)

    def _named_layer(self) -> str:
        """The call's `layer`, which shows as the only one of several that Blender evaluates."""
        is_named = len(self._layers) == 1 < sum(x.use for x in self._scene.view_layers)
        return min(self._layers) if is_named else ""

    def skip_the_rest(self) -> None:
        """Spare Blender the work on the other frames, if the gate allows. Call it between two."""
        if self._blank is None and gate.may_switch_engine():
            self._blank = ExitStack()
            self._blank.enter_context(render_result.blank_from_now_on(self._scene))

    def prepare_frame(self, overrides: TempSettings) -> None:
        if self._blank:
            engine_setup.skip_frame(self._scene, overrides)

    def close(self) -> None:
        if self._blank:
            self._blank.close()

    def requests(self, like: RenderRequest, is_animation: bool) -> Iterator[RenderRequest]:
        """The requests that render them, each after its pre-roll."""
        scene, layer = self._scene, self._named_layer() or like.layer
        runs = _runs(self._frames, scene.frame_step) if is_animation else [None]
        requests = (replace(like, frames=x, layer=layer, overwrites=True) for x in runs)
        return preroll.with_prerolls(scene, requests, preroll.shot_start(scene))


def _runs(numbers: list[int], step: int) -> list[range]:
    """The numbers as ranges of consecutive frames."""
    found: list[range] = []
    for number in numbers:
        first = found.pop()[0] if found and found[-1][-1] + step == number else number
        found.append(range(first, number + 1, step))
    return found
