"""Runs each of the doctor's cases on the test card, and compares the result with stored values.

A picture is stored as a fingerprint of what the effect has changed in each block of pixels. Two
fingerprints are compared by their mean difference. In that, a pixel that another GPU's rounding
puts on the other side of a threshold counts for little.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..host.arrays import PixelArray
from ..host.errors import PostFXError, describe
from ..host.workarounds import gpu_context
from ..pipeline.execute.runner import Pipeline
from ..pipeline.execute.transfer import download
from .diagnostics import card
from .diagnostics.cases import DoctorCase, cases_of

STORED = Path(__file__).with_suffix(".json")

_BLOCK = 8
_UNIT = 1e-4  # of white
# A GPU may be off by this share of what the effect changes, and by this many units.
_TOLERANCE, _FLOOR = 0.03, 3
_WEIGHTS = (0.5, 0.3, -0.2, 0.4)  # all differ, so that a change of hue shows


def faults() -> Iterator[tuple[str, str, str]]:
    """Each case's group and name, with what is wrong with it on this GPU, or ""."""
    for group, stored in json.loads(STORED.read_text(encoding="utf-8")).items():
        try:
            cases = cases_of(group)
        except Exception as error:  # a user's shader is compiled as it is read
            yield group, "all cases", describe(error)
            continue
        for name in (x for x in cases if x in stored):
            yield group, name, fault_in(cases[name], stored[name])


def fault_in(case: DoctorCase, stored: list[int]) -> str:
    try:
        return difference(fingerprint(case), stored)
    except Exception as error:  # a driver's refusal can be of any kind
        return describe(error)


def difference(found: list[int], stored: list[int]) -> str:
    """Describe how far a fingerprint is off, or give "" if it is within the tolerance."""
    error = np.abs(np.subtract(found, stored)).mean()
    allowed = _TOLERANCE * np.abs(stored).mean() + _FLOOR
    return "" if error <= allowed else f"off by {error / allowed:.1f} times the tolerance"


def fingerprint(case: DoctorCase) -> list[int]:
    """Run a case. Gives each block's mean change and mean size of change, in `_UNIT`s."""
    gpu_context.ensure()
    stack = case.stack
    with Pipeline() as pipeline:
        if stack.has_memory:
            pipeline.run(stack, case.card.frame(stack.needs(), is_earlier=True))
        result = download(pipeline.run(stack, case.card.frame(stack.needs())).buffer)
    if not np.isfinite(result).all():
        raise PostFXError("gives NaN or infinity")
    change = _as_seen(result) - _as_seen(card.picture())
    measures = np.dstack([change @ _WEIGHTS, np.abs(change).mean(axis=2)])
    blocks = measures.reshape(card.HEIGHT // _BLOCK, _BLOCK, -1, _BLOCK, 2).mean(axis=(1, 3))
    return [round(mean / _UNIT) for mean in blocks.ravel().tolist()]


def _as_seen(light: PixelArray) -> np.ndarray:
    """Compress light roughly as a display does, so that a highlight outweighs nothing."""
    level = np.abs(light, dtype=float)
    return np.sign(light) * (np.sqrt(level / (1 + level) + 0.01) - 0.1)
