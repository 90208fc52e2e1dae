"""The suite also runs on Windows and macOS, but for the tests that have this mark."""

import sys

import pytest

needs_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="it uses Linux's signals, mounts, /proc or Mesa's variables"
)
