"""The projections of panoramic cameras. shaders/lib/panorama.glsl has the equations.

A panorama's rays are compiled into its shaders, so a flat camera pays nothing for them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

NO_MIDDLE = "Left out, since a panorama of 360° has no middle and no edges"


class Layout(IntEnum):
    """A panorama's projection: PANORAMA_* in the shader. Raw frames store these numbers."""

    SPHERE = 1  # longitude and latitude
    CYLINDER = 2  # longitude, and height on a cylinder of radius 1
    CUBE_FACE = 3  # the angles from the axis, across and up
    EQUISOLID = 4  # the radius is the sine of half the angle from the axis
    POLYNOMIAL = 5  # that angle is a polynomial in the radius


@dataclass(frozen=True)
class Panorama:
    """A projection, and the part of it that the frame covers."""

    layout: Layout
    span: tuple[float, ...]  # the frame's x, y, width and height, in the layout's coordinates
    terms: tuple[float, ...] = (0.0, 1.0, 0.0, 0.0, 0.0)  # of the polynomial, the constant first
    rim: float = 0.0  # where a fisheye's picture ends: that sine, or that angle

    @property
    def wraps(self) -> bool:
        """Whether the frame's left edge joins its right."""
        is_around = self.layout in (Layout.SPHERE, Layout.CYLINDER)
        return is_around and abs(abs(self.span[2]) - math.tau) < 1e-3

    @property
    def angles(self) -> tuple[float, float]:
        """The frame's width and height in radians, at the scale of its middle."""
        rate = 2.0 if self.layout is Layout.EQUISOLID else self.terms[1]
        return max(abs(rate * self.span[2]), 1e-3), max(abs(rate * self.span[3]), 1e-3)
