"""A render's steps run on the main thread, and the first that fails stops it.

Blender ignores a handler's exception, and would go on without the effects.
"""

from __future__ import annotations

import traceback
from collections.abc import Callable
from functools import partial

from ...host import main_thread
from ...host.errors import PostFXError, describe
from ...host.workarounds import stub_engine
from . import launch_mode

Step = Callable[[], None]


class Steps:
    def __init__(self, on_no_answer: Step) -> None:
        self.error: PostFXError | None = None
        self.is_cancelled = self.is_stopped = False
        self.is_unanswered = False  # the error is only that the main thread was away
        self._on_no_answer = on_no_answer

    def run(self, *steps: Step, even_if_failed: bool = False) -> None:
        """From any thread. Each waits for the interface, so give as many at once as can be."""
        due = steps if even_if_failed or not self.error else ()
        try:
            main_thread.run(partial(self.attempt, *due), launch_mode.has_job_lost_its_window)
        except main_thread.NoAnswerError as error:
            self.is_unanswered |= not self.error
            self.note(error)
            self._on_no_answer()

    def attempt(self, *steps: Step) -> None:
        """Each of them. After a failure, Blender is told to break off."""
        self.is_unanswered = False
        for step in steps:
            self.guarded(step)
        if (self.error or self.is_cancelled) and not self.is_stopped:
            self.is_stopped = True
            stub_engine.raise_break_flag()

    def guarded(self, *steps: Step) -> None:
        """Up to the first that fails."""
        try:
            for step in steps:
                step()
        except Exception as error:
            self.note(error)

    def note(self, error: Exception) -> None:
        if not isinstance(error, PostFXError | OSError):
            traceback.print_exception(error)
        self.error = self.error or PostFXError(describe(error))
