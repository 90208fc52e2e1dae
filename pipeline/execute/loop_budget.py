"""Draws the passes of users' shaders whose loops count their turns, and finds those that run out.

Such a pass has an allowance of turns for each pixel, so its cost is known before it is drawn. The
allowance starts low enough for one draw. A pixel that runs out leaves a mark, and is drawn alone
with more until it has enough; then the pass is drawn again, in bands if need be. So a loop that
never ends spends the whole budget on one pixel only.

Looking for marks waits for the GPU. A viewport therefore looks only now and then.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple, cast
from weakref import WeakSet

import numpy as np
from gpu.types import GPUUniformBuf

from ...host.errors import PostFXError
from ..compile.uniforms import with_turns
from ..compile.user_shader_link import UserSource
from ..graph.cost import MAX_TURNS
from ..graph.formats import Format
from ..graph.frame import Box
from ..graph.glsl_source import Function
from . import bands
from .blit import Blit
from .plan import Step
from .target_pool import PersistentTarget, RenderTarget
from .transfer import bound, read_color

CHECK_INTERVAL = 0.25  # seconds between a viewport's looks
FIRST_TURNS = 128

_GROWTH = 4
_TILE = 16  # LOOP_TILE in lib/loop_budget.glsl

# The functions that used up the whole budget when they were last drawn.
ran_out: WeakSet[Function] = WeakSet()


class _Mark(NamedTuple):
    """A pixel that has run out of turns."""

    pixel: Box
    line: int
    is_drivers_doing: bool


class _Failure(NamedTuple):
    """A pass that has used up the whole budget. It is not drawn again while nothing changes."""

    settings: Hashable
    view: object
    message: str


class LoopBudget:
    """One pipeline's allowances of turns, and its last pass that no allowance was enough for."""

    def __init__(self) -> None:
        self._allowances: dict[Hashable, int] = {}
        self._marks = PersistentTarget(Format.RGBA32F)
        self._failure: _Failure | None = None
        self._view: object = None
        self._looks_now = False
        self._is_look_owed = False
        self._waiting_since = 0.0

    def begin_frame(self, steps: list[Step], view: object, is_final: bool) -> None:
        """Take a frame's counted passes, and its camera and time as `view`. Repeats a failure."""
        if not (steps or self._allowances or self._failure):
            return
        keys = {_settings(step): _key(step) for step in steps}
        self._allowances = {x: n for x, n in self._allowances.items() if x in keys.values()}
        self._view, now = view, time.monotonic()
        if self._failure and self._failure.settings in keys and not is_final:
            self._is_look_owed, self._waiting_since = view != self._failure.view, now
            raise PostFXError(self._failure.message)
        self._failure = None
        self._looks_now = is_final or now - self._waiting_since >= CHECK_INTERVAL
        self._is_look_owed = bool(keys) and not self._looks_now
        if self._looks_now:
            self._waiting_since = now

    def wants_redraw(self) -> bool:
        """Whether the last picture was not looked at, or a failed pass deserves a try. Polled."""
        if not self._is_look_owed or time.monotonic() - self._waiting_since < CHECK_INTERVAL:
            return False
        self._is_look_owed, self._failure = False, None
        return True

    def work_of(self, step: Step) -> float:
        """The most taps that a pass takes with its present allowance."""
        width, height = step.draw.result.size
        return step.work + width * height * self._allowances.get(_key(step), FIRST_TURNS)

    def draw(
        self, step: Step, target: RenderTarget, uniforms: GPUUniformBuf, draw: Callable[[], None]
    ) -> None:
        """Draw a pass into its bound target, or raise if a pixel needs more than the budget."""
        key = _key(step)
        turns = self._allowances.get(key, FIRST_TURNS)

        def run(boxes: Iterable[Box], looks: bool = True) -> _Mark | None:
            uniforms.update(cast(Any, with_turns(step.uniforms, turns)))
            for box in boxes:
                bands.draw_within(box, draw)
                if looks and (mark := self._find_mark(target, box)):
                    return mark
            return None

        boxes = bands.split(target.size, step.taps + turns)
        mark = run(boxes, looks=self._looks_now or len(boxes) > 1 or key not in self._allowances)
        while mark and turns < MAX_TURNS:
            turns = min(turns * _GROWTH, MAX_TURNS)
            mark = run([mark.pixel]) or run(bands.split(target.size, step.taps + turns))
        if mark:
            self._failure = _Failure(_settings(step), self._view, _message(step, mark))
            self._allowances.pop(key, None)
            self._is_look_owed = False
            ran_out.add(step.draw.result.function)
            raise PostFXError(self._failure.message)
        self._allowances[key] = turns
        ran_out.discard(step.draw.result.function)

    def free(self) -> None:
        self._marks.free()
        vars(self).pop("_search", None)

    @cached_property
    def _search(self) -> Blit:
        return Blit("lib/loop_budget", "loop_mark_in_tile")

    def _find_mark(self, target: RenderTarget, box: Box) -> _Mark | None:
        tiles = (0, 0, -(-box[2] // _TILE), -(-box[3] // _TILE))
        marks = self._marks.sized((-(-target.size[0] // _TILE), -(-target.size[1] // _TILE)))
        self._search.onto(marks, tiles, source=target.texture, box=box)
        with bound(marks):
            found = read_color(tiles).reshape(-1, 4)
        x, y, code, is_marked = map(round, found[np.argmax(found[:, 3])].tolist())
        return _Mark((x, y, 1, 1), code // 2, bool(code % 2)) if is_marked else None


def _key(step: Step) -> Hashable:
    return (step.draw.result.owner, step.draw.result.function)


def _settings(step: Step) -> Hashable:
    return (_key(step), step.uniforms)


def _message(step: Step, mark: _Mark) -> str:
    limit = f"the limit of {MAX_TURNS:,} turns"
    if mark.is_drivers_doing:
        limit = "this software driver's limit of 65,535 turns"
    source = cast(UserSource, step.draw.result.function.source)
    return source.explain(mark.line, f"this loop does not end within {limit} for one pixel")
