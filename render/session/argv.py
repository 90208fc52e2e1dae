"""Reads the frames that `-a` and `-f` ask for, which Blender tells no handler in advance."""

from __future__ import annotations

import sys
from collections import deque
from contextlib import suppress
from itertools import pairwise, takewhile

from bpy.types import Scene

_ANIMATION, _FRAMES = ("-a", "--render-anim"), ("-f", "--render-frame")
_PYTHON = ("-P", "--python", "--python-expr", "--python-text", "--python-console")


class CommandLine:
    """The renders and scripts that are still to come on Blender's command line."""

    def __init__(self, arguments: list[str]) -> None:
        own = [*takewhile(lambda word: word not in ("--", "-c", "--command"), arguments), ""]
        self._flags = deque(x for x in pairwise(own) if x[0] in _ANIMATION + _FRAMES + _PYTHON)
        self._frames: deque[int] = deque()
        self.is_cancelled = False

    def next_render(self, scene: Scene) -> range:
        """The frames of the render that starts now. `-f` starts one for each of its frames."""
        while self._flags and not self._frames:
            flag, value = self._flags.popleft()
            if flag in _ANIMATION:
                return range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
            if flag in _FRAMES:
                with suppress(ValueError):  # Blender passes over it too
                    self._frames.extend(_numbers(value, scene))
        number = self._frames.popleft() if self._frames else None
        return range(0) if number is None else range(number, number + 1)

    @property
    def has_script_next(self) -> bool:
        return not self._frames and any(flag in _PYTHON for flag, _ in self._flags)


def _numbers(text: str, scene: Scene) -> list[int]:
    """Parse the argument of `-f`, in which +1 is the scene's first frame and -1 its last."""

    def number(word: str) -> int:
        origin = {"+": scene.frame_start - 1, "-": scene.frame_end + 1}.get(word[:1], 0)
        return origin + int(word)

    spans = [[number(word) for word in part.split("..")] for part in text.split(",")]
    return [frame for span in spans for frame in range(span[0], span[-1] + 1)]


given = CommandLine(sys.argv)
