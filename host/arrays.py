"""The type of pixels in memory, and Blender's collections as arrays."""

from typing import Any

import numpy as np

PixelArray = np.ndarray[Any, np.dtype[np.float32]]


def array_of(items: Any, name: str, kind: type = np.float32, width: int = 1) -> np.ndarray:
    values: np.ndarray = np.empty(len(items) * width, dtype=kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values
