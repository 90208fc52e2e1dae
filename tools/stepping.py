"""Runs a generator from Blender's timers, for the tools that drive a window."""

import os
import sys
import traceback
from collections.abc import Iterator

Steps = Iterator[float | None]  # each item is the seconds to wait


def step(steps: Steps) -> float:
    """Take the next step, and give the wait. Ends Blender after the last, or after an error."""
    status = 0
    try:
        return next(steps) or 0.02
    except StopIteration:
        pass
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)
