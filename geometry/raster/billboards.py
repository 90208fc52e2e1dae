"""The small meshes on which hair and points are drawn, facing the camera.

The fragment shader gives a point its round or pointed depth. Metal lets it write that to the depth
buffer only if told so beforehand, which Python can do from Blender 4.5 on. In earlier versions a
point's billboard is therefore a dome, on every backend, and the depth test goes by that.
"""

from __future__ import annotations

import math

import numpy as np
from gpu.types import GPUShaderCreateInfo

from ..extract.shapes import StrandProfile

WRITES_DEPTH = hasattr(GPUShaderCreateInfo, "depth_write")

# The number of sides, and each ring's radius and height. A sphere's last ring lies around it.
_DOMES = {
    StrandProfile.DIAMOND: (4, [(1.0, 0.0)]),
    StrandProfile.ROUND: (8, [(0.8, 0.7), (1 / math.cos(math.pi / 8), 0.0)]),
}


def billboard(profile: StrandProfile) -> tuple[np.ndarray, np.ndarray]:
    """Corners and triangles. A corner is 0 to 1 along the strand, -1 to 1 across, and a height."""
    if WRITES_DEPTH or profile not in _DOMES:
        corners: list[tuple[float, ...]] = [(0, -1, 0), (1, -1, 0), (0, 1, 0), (1, 1, 0)]
        triangles = [(0, 1, 2), (2, 1, 3)]
    else:
        corners, triangles = _dome(*_DOMES[profile])
    return np.array(corners, np.float32), np.array(triangles, np.int32)


def _dome(
    sides: int, rings: list[tuple[float, float]]
) -> tuple[list[tuple[float, ...]], list[tuple[int, int, int]]]:
    corners: list[tuple[float, ...]] = [(0.5, 0, 1)]
    triangles = []
    for ring, (radius, height) in enumerate(rings):
        for side in range(sides):
            angle = math.tau * side / sides
            corners.append((0.5 + 0.5 * radius * math.cos(angle), radius * math.sin(angle), height))
            this, following = (1 + ring * sides + x % sides for x in (side, side + 1))
            triangles.append((this, following, this - sides if ring else 0))
            if ring:
                triangles.append((following, following - sides, this - sides))
    return corners, triangles
