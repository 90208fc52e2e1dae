"""Ends a process that has imported the `bpy` wheel."""

import ctypes
import os
import sys
import traceback


def leave(status):
    """As `sys.exit`, but under box64 the libraries' destructors are left out.

    There they crash, even after a plain Cycles render without the add-on. box64 turns that into
    status 0. Under qemu the same wheels quit cleanly.
    """
    if "BOX64_LOG" in os.environ:  # as tools/get-bpy starts it
        libc = ctypes.CDLL("libc.so.6")
        libc.__cxa_atexit(libc._exit, ctypes.c_void_p(status), None)  # the last one in runs first
    sys.exit(status)


def fail_at_once(_kind, error, _trace):
    """A `sys.excepthook` whose status no later crash can turn into 0."""
    sys.stdout.flush()
    traceback.print_exception(error)
    os._exit(1)
