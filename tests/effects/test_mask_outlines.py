"""Masks from depth, which is not anti-aliased, on a picture that is."""

import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support import traced
from support.pictures import effect, preset

MASKS = [
    {"type": "foreground"},
    {"type": "background", "invert": True},
    {"type": "depth", "near": 3, "far": 6},
]


@pytest.mark.parametrize("mask", MASKS, ids=lambda mask: mask["type"])
@pytest.mark.parametrize("earlier", [[], [effect("gaussian_blur", radius=9)]])
def test_the_edge_is_the_share_of_each_pixel_that_the_object_covers(mask, earlier):
    ball = traced.Sphere((0, 0, -5), 1, (1, 0.5, 0))
    shot = traced.trace([ball], (48, 48), sky=(0, 0.5, 1, 1), samples=6)
    stack = preset(*earlier, effect("exposure", stops=1) | {"mask": mask})
    weight = api.apply(shot.color, stack, depth=shot.depth)[..., 1] / 0.5 - 1
    covered = shot.color[..., 0]
    error, hard = (np.abs(x - covered).sum() for x in (weight, np.isfinite(shot.depth)))
    assert error < 0.1 * hard
