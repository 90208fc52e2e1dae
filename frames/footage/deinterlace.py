"""Makes one picture of the two fields in an interlaced frame."""

from __future__ import annotations

import numpy as np

from ...host.arrays import PixelArray
from ...host.workarounds.stream_info import StreamInfo

_BLENDERS_FORMATS = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuv411p", "gray")
_WEIGHTS = np.array((-1, 4, 2, 4, -1), dtype=np.float32) / 8


def suits_blender(info: StreamInfo) -> bool:
    """Whether Blender's Deinterlace works on a clip. Elsewhere its red channel keeps the combs.

    Where it works it is the better one, since it comes before 4:2:0's chroma is spread over rows.
    """
    return info.pixel_format in _BLENDERS_FORMATS and not any(x % 4 for x in info.size)


def top_field(pixels: PixelArray) -> PixelArray:
    """Keep the top field, and interpolate the rows between with the filter that Blender uses.

    The bottom field's weights add up to 0: it gives fine detail, but not its own moment in time.
    """
    result = pixels[::-1].copy()
    rows = np.pad(result, ((2, 2), (0, 0), (0, 0)), "reflect")
    taps = (weight * rows[1 + n : len(result) + n : 2] for n, weight in enumerate(_WEIGHTS))
    result[1::2] = np.clip(sum(taps), 0, 1)
    return result[::-1]
