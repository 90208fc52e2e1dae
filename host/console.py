"""Prints on any console, and catches what Blender's C code prints."""

from __future__ import annotations

import ctypes
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

_TERMINAL_COLOR = re.compile(r"\x1b\[[0-9;]*m")


def say(line: str, is_error: bool = False) -> None:
    """Print a line. Letters that the console lacks are escaped, where `print` would raise."""
    if stream := sys.stderr if is_error else sys.stdout:  # a script can run with no console
        _flush()  # into a pipe, Blender's earlier lines would come later
        encoding = stream.encoding or "utf-8"
        print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def captured_console() -> Iterator[io.StringIO]:
    """Capture all that the block prints, C code too. The buffer is filled when it ends."""
    printed = io.StringIO()
    with tempfile.TemporaryFile() as file:
        try:
            with _redirected(1, file), _redirected(2, file):
                yield printed
        finally:
            file.seek(0)
            printed.write(_TERMINAL_COLOR.sub("", file.read().decode(errors="replace")))


class HeldOutput:
    """Holds back standard output, to pass it on without the lines that `is_dropped` chooses."""

    def __init__(self, path: Path, is_dropped: Callable[[bytes], bool]) -> None:
        self._is_dropped, self._held = is_dropped, ExitStack()
        with path.open("wb") as writer:  # with a position of its own: any thread may print
            self._console = self._held.enter_context(_redirected(1, writer))
        self._file = self._held.enter_context(path.open("rb", buffering=0))

    def pass_on(self) -> None:
        _flush()
        text = self._file.read()
        kept = (line for line in text.splitlines(keepends=True) if not self._is_dropped(line))
        if self._console is not None:
            with suppress(OSError), open(self._console, "wb", closefd=False) as console:
                console.writelines(kept)

    def close(self) -> None:
        with self._held:
            self.pass_on()


@contextmanager
def _redirected(descriptor: int, file: IO[bytes]) -> Iterator[int | None]:
    """Send a descriptor to a file, and give one for its old target, if there is a console."""
    _flush()
    with ExitStack() as undo:
        console = None
        with suppress(OSError):
            _spare_python(descriptor)
            console = os.dup(descriptor)
            undo.callback(os.close, console)
            os.dup2(file.fileno(), descriptor)
            undo.callback(os.dup2, console, descriptor)
        undo.callback(_flush)
        yield console


def _spare_python(descriptor: int) -> None:
    """Give Python a descriptor of its own in Windows' console, or `print` would raise."""
    name = "stdout" if descriptor == 1 else "stderr"
    stream = getattr(sys, name)
    buffer = getattr(stream, "buffer", None)
    kind: Any = type(getattr(buffer, "raw", buffer))
    if kind.__name__ == "_WindowsConsoleIO" and stream.fileno() == descriptor:
        stream.flush()
        own = io.BufferedWriter(kind(os.dup(descriptor), "w"))
        setattr(sys, name, io.TextIOWrapper(own, "utf-8", stream.errors, line_buffering=True))


def _flush() -> None:
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
