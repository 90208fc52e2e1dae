"""Motion vectors with curvature, from a pixel's steps in the frames before and after."""

from __future__ import annotations

import numpy as np

from ..host.arrays import PixelArray

_JUMP = (3.0, 5.0)  # one step over the other, from where it may be a jump to where it is one
_REVERSAL = (0.85 * np.pi, 0.97 * np.pi)  # the same for a turn that is a bounce


def arcs_through(before: PixelArray, after: PixelArray) -> PixelArray:
    """Fit a circle through three positions. Gives pixels a frame in RG, and radians a frame in B.

    Nothing is known of the time between frames. A step far longer than the other is taken for a
    cut, and left out. A step straight back has no circle, and gives no motion.
    """
    arcs = np.zeros((*before.shape[:2], 4), dtype=np.float32)
    moves = (before != 0).any(axis=-1) & (after != 0).any(axis=-1)
    steps = (np.clip(np.nan_to_num(x[moves]), -1e6, 1e6) for x in (before, after))
    first, second = (np.ascontiguousarray(x, np.float32).view(np.complex64)[:, 0] for x in steps)
    lengths = np.abs([first, second]) + np.float32(1e-9)
    turn = np.angle(second * first.conj())
    tangent = first * (lengths[1] / lengths[0]) + second * (lengths[0] / lengths[1])
    speed = lengths.mean(axis=0) / np.sinc(turn / (2 * np.pi))  # an arc over its chord
    velocity = tangent * (speed / (np.abs(tangent) + 1e-20))

    kept = 1 - _ramp(np.abs(turn), *_REVERSAL)
    jump = _ramp(lengths.max(axis=0) / lengths.min(axis=0), *_JUMP)
    shorter = np.where(lengths[0] < lengths[1], first, second)
    velocity = (1 - jump) * kept * velocity + jump * shorter
    arcs[moves, :3] = np.stack([velocity.real, velocity.imag, (1 - jump) * kept * turn], axis=-1)
    return arcs


def _ramp(values: PixelArray, low: float, high: float) -> PixelArray:
    return np.clip((values - low) / (high - low), 0, 1)
