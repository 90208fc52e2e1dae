"""The benchmark's timer, its Markdown tables and its test picture."""

import statistics
import time
from collections.abc import Callable

import numpy as np

DEPTH = 20.0  # of all of the picture
JUDGED_SIZE = (480, 270)  # at which errors are taken
LONG = 2.0  # seconds; work that takes longer is repeated less
VERY_LONG = 10.0  # beside this much work, compiling is nothing, and one run has to do


def median_ms(work: Callable[[], object], repeats: int = 7) -> float:
    """Time `work`, which must wait for the GPU. Its first call compiles, and is not counted."""
    start = time.perf_counter()
    work()
    if (first := time.perf_counter() - start) > VERY_LONG:
        return 1000 * first
    times: list[float] = []
    while len(times) < (3 if times and times[0] > LONG else repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def heading(*columns: str) -> None:
    print()
    row(*columns)
    print("|" + "---|" * len(columns), flush=True)


def row(*cells: object) -> None:
    texts = (figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def figure(number: float) -> str:
    return f"{number:.{0 if number >= 20 else 1 if number >= 2 else 2}f}"


def picture(width: int, height: int) -> np.ndarray:
    """Gradients, hard edges, fine noise and small highlights."""
    chance = np.random.default_rng(0)
    y, x = np.mgrid[:height, :width].astype(np.float32)
    pixels = np.ones((height, width, 4), dtype=np.float32)
    for channel in range(3):
        waves = np.sin(x / (61 + 17 * channel) + 2 * np.sin(y / 83))
        pixels[..., channel] = 0.25 + 0.12 * waves + 0.12 * (waves > 0.5)
    pixels[..., :3] += chance.normal(0, 0.01, (height, width, 1))
    for _ in range(width * height // 8000):
        top, left = chance.integers(height - 4), chance.integers(width - 4)
        pixels[top : top + 4, left : left + 4, :3] = chance.uniform(2, 30, 3)
    return pixels
