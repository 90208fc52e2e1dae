"""Draws a heavy pass in bands, since Windows resets a GPU that spends 2 s on one submission.

Python can't flush the GPU's queue. Reading one pixel back does so on every backend, and waits.
"""

from __future__ import annotations

from collections.abc import Callable

import gpu

from ..graph.frame import Box
from ..graph.nodes import Size
from .transfer import wait_for_gpu

# In taps; see graph/cost.py. An Iris Xe takes 0.2 s for such a draw, by that model.
MAX_DRAW = 2**31
MAX_SUBMISSION = 2**33  # for a run of lighter draws


def split(size: Size, taps: float) -> list[Box]:
    """The bands of a pass that takes `taps` for each pixel. An ordinary pass is one band."""
    width, height = size
    rows = max(1, int(MAX_DRAW / (width * taps)))
    return [(0, y, width, min(rows, height - y)) for y in range(0, height, rows)]


def draw_within(box: Box, draw: Callable[[], None]) -> None:
    """Draw only `box` of the bound framebuffer. Passes find their pixel by `gl_FragCoord`."""
    whole = gpu.state.viewport_get()
    gpu.state.viewport_set(*box)
    try:
        draw()
    finally:
        gpu.state.viewport_set(*whole)


def draw_apart(size: Size, taps: float, draw: Callable[[], None]) -> None:
    """Draw a pass into the bound framebuffer, with each band in a submission of its own."""
    for band in split(size, taps):
        draw_within(band, draw)
        wait_for_gpu()
