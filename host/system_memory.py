"""How much more memory this process can get."""

from __future__ import annotations

import ctypes
import math
import os
import sys
from contextlib import suppress
from pathlib import Path

_OVERDRAFT = 3  # times the installed memory; Windows and macOS make swap as they go
_CGROUPS = Path("/sys/fs/cgroup")


def available() -> float:
    """The free memory in bytes, with swap. Infinite where the system does not tell."""
    with suppress(OSError, ValueError, KeyError):
        if sys.platform == "win32":
            return _OVERDRAFT * _installed_on_windows()
        if sys.platform == "darwin":
            return _OVERDRAFT * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        machine = _kilobytes(Path("/proc/meminfo"))
        used = _kilobytes(Path("/proc/self/status")).get("RssAnon", 0)
        free = min(machine["MemAvailable"], _in_container("memory.max") - used)
        swap = min(machine["SwapFree"], _in_container("memory.swap.max"))
        return min(free + swap, _under_ulimit())
    return math.inf


def _installed_on_windows() -> int:
    status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX, which starts with its own size
    if not getattr(ctypes, "windll").kernel32.GlobalMemoryStatusEx(status):  # noqa: B009
        raise OSError
    return int(status[1])  # ullTotalPhys


def _in_container(limit: str) -> float:
    """The bytes left in the control group, at whose limit a farm's worker is killed."""
    limits = [math.inf]
    with suppress(OSError):
        own = _CGROUPS / Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip()
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # there is none, or it says "max"
                limits.append(int((group / limit).read_text()))
    return min(limits)


def _under_ulimit() -> float:
    import resource  # Windows has none

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return math.inf if limit < 0 else limit - _kilobytes(Path("/proc/self/status"))["VmSize"]


def _kilobytes(path: Path) -> dict[str, int]:
    """Read a file's lines that count kilobytes, as bytes by name."""
    lines = (line.split() for line in path.read_text(errors="replace").splitlines())
    return {x[0].rstrip(":"): 1024 * int(x[1]) for x in lines if len(x) == 3 and x[2] == "kB"}
