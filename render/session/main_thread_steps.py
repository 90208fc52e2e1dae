"""Runs a render's steps on the main thread, and stops the render at the first that fails.

Blender ignores a handler's exception, and would go on without the effects.
"""

from __future__ import annotations

import traceback
from collections.abc import Callable

from ...host import temp_data
from ...host.errors import PostFXError, describe
from ...host.workarounds import break_flag, read_only_flag

Step = Callable[[], None]
Send = Callable[[Step, float], None]  # takes a task, and the seconds until the next one is due


class MainThreadSteps:
    """The steps of one session, and how they have turned out."""

    def __init__(self, send: Send) -> None:
        self.error: PostFXError | None = None
        self.is_cancelled = False
        self.is_stopped = False  # Blender has been told to break off
        self._send = send

    @property
    def should_stop(self) -> bool:
        """Whether an error or a cancel has ended the render."""
        return self.error is not None or self.is_cancelled

    def run(self, *steps: Step, even_if_failed: bool = False, next_within: float = 0) -> None:
        """Run each step, from a render's handler. See `main_thread.run` for `next_within`."""

        def task() -> None:
            self.attempt(read_only_flag.clear_if_stuck)
            for step in steps if even_if_failed or not self.error else ():
                self.attempt(step)
            if self.should_stop and not self.is_stopped:
                self.is_stopped = True
                self.attempt(break_flag.raise_flag)
            temp_data.sync_view_layers()

        self._send(task, next_within)

    def attempt(self, *steps: Step) -> None:
        """Run the steps here and now, up to the first that fails, and note its error."""
        try:
            for step in steps:
                step()
        except Exception as error:
            self.note(error)

    def note(self, error: Exception) -> None:
        """Keep the first error. One that is a fault of ours also goes to the console."""
        if not isinstance(error, PostFXError | OSError):
            traceback.print_exception(error)
        self.error = self.error or PostFXError(describe(error))
