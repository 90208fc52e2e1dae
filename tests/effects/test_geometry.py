"""What the effects that read the scene share: lib/geometry.glsl, and the camera frame."""

from dataclasses import replace

import numpy as np
import pytest

from support import traced
from support.traced import Sphere, card, floor

SIZE = (128, 96)
SHAPES = [
    floor(-1, traced.checker((0.1, 0.1, 0.1), (0.8, 0.8, 0.8))),
    Sphere((0, -0.4, -6), 0.6, (1, 0.2, 0.1)),
    card(-0.5, 0, 3, 0.2, 0.5, (0.1, 0.2, 1)),
]
SETTINGS = {
    "depth_of_field": {"use_camera": False, "focus_distance": 5.5, "f_stop": 0.15},
    "fog": {"height": -1},
    "outline": {},
    "ambient_occlusion": {"radius": 0.4},
    "light_shafts": {"position": [0.4, 0.6]},
}


@pytest.fixture(scope="module")
def shot():
    return traced.trace(SHAPES, SIZE, sky=(0.2, 0.3, 0.5, 1), samples=2)


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_border_render_shows_its_part_of_the_whole_frame(shot, kind):
    part = np.s_[8:88, 16:112]
    border = replace(
        shot,
        color=shot.color[part],
        depth=shot.depth[part],
        normal=shot.normal[part],
        rect=(-16, -8, *SIZE),
    )
    whole, cropped = (x.run(kind, **SETTINGS[kind]) for x in (shot, border))
    assert np.abs(whole - shot.color).max() > 0.1
    assert np.abs(cropped - whole[part])[16:-16, 16:-16].max() < 0.02


@pytest.mark.parametrize("kind", SETTINGS)
def test_the_viewports_half_floats_give_the_same_picture(shot, kind):
    results = (shot.run(kind, precise=precise, **SETTINGS[kind]) for precise in (True, False))
    np.testing.assert_allclose(*results, atol=0.02)


@pytest.mark.parametrize("kind", [*SETTINGS, "motion_blur"])
def test_broken_depth_gives_a_finite_opaque_picture(shot, kind):
    depth = shot.depth.copy()
    depth[20:30, 20:25], depth[40:50, 40:45], depth[60, 60] = 0, -3, 1e-30
    result = replace(shot, depth=depth, normal=None).run(kind, **SETTINGS.get(kind, {}))
    assert np.abs(result).max() < 3
    np.testing.assert_allclose(result[..., 3], 1, atol=2e-3)
