"""Reads what Mesa's compilers report of each shader, through GL_KHR_debug."""

import ctypes
import re
from contextlib import contextmanager
from dataclasses import dataclass

DEBUG_OUTPUT, DEBUG_OUTPUT_SYNCHRONOUS, DONT_CARE = 0x92E0, 0x8242, 0x1100
_Callback = ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * 5, ctypes.c_char_p, ctypes.c_void_p)


@dataclass(frozen=True)
class Statistics:
    """Of one stage of a shader."""

    size: int  # bytes of machine code
    spills: int  # registers or bytes that it keeps in memory
    occupancy: float  # the share of a core's threads that its registers leave room for


def _figure(pattern, report):
    return int(re.search(pattern, report)[1])


def radeon(reports):
    """A SIMD holds at most 16 waves."""
    for stage in ("VS", "PS"):
        report = next(x for x in reports if f"({stage}, W" in x)
        waves = _figure(r"Max Waves: (\d+)", report)
        yield Statistics(
            _figure(r"Code Size: (\d+)", report), _figure(r"Scratch: (\d+)", report), waves / 16
        )


def intel(reports):
    """Its number of threads is fixed, and a shader with many registers gets 8 lanes and not 16."""
    for stage in ("VS", "FS"):
        modes = {_figure(r"SIMD(\d+)", x): x for x in reports if x.startswith(f"{stage} SIMD")}
        report = modes[max(modes)]
        lanes = min(max(modes) / 16, 1) if stage == "FS" else 1
        yield Statistics(
            _figure(r"to (\d+) bytes", report), _figure(r"(\d+):\d+ spills", report), lanes
        )


def apple(reports):
    for stage in ("VS", "FS"):
        report = next(x for x in reports if x.startswith(f"{stage} shader:"))
        threads = _figure(r"(\d+) threads", report)
        yield Statistics(
            _figure(r"(\d+) code size", report), _figure(r"(\d+) scratch", report), threads / 1024
        )


def nvidia(reports):
    for stage in ("vertex", "fragment"):
        report = next(x for x in reports if x.startswith(f"{stage} shader:"))
        warps = _figure(r"(\d+) Max warps", report)
        yield Statistics(
            _figure(r"(\d+) Code size", report), _figure(r"(\d+) SLM size", report), warps / 48
        )


@contextmanager
def listening():
    """Gives a list that fills with the driver's reports."""
    opengl, reports = ctypes.CDLL("libOpenGL.so.0"), []
    callback = _Callback(lambda *arguments: reports.append(arguments[5].decode()))
    opengl.glDebugMessageCallback(callback, None)
    opengl.glDebugMessageControl(DONT_CARE, DONT_CARE, DONT_CARE, 0, None, True)
    opengl.glEnable(DEBUG_OUTPUT)
    opengl.glEnable(DEBUG_OUTPUT_SYNCHRONOUS)
    try:
        yield reports
    finally:
        opengl.glDisable(DEBUG_OUTPUT)
        opengl.glDebugMessageCallback(None, None)
