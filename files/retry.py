"""Retries file operations, which Windows refuses while a viewer or virus scanner has the file."""

from __future__ import annotations

import errno
import time
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds


def is_busy(error: OSError) -> bool:
    """Whether the error may mean that another program has the file open."""
    return error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.ETXTBSY)


def retry_while_busy(action: Callable[..., _Result], *arguments: object) -> _Result:
    for pause in _PAUSES:
        try:
            return action(*arguments)
        except OSError as error:
            if not is_busy(error):
                raise
        time.sleep(pause)
    return action(*arguments)
