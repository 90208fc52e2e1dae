"""Our own pass over the scene's meshes."""

from dataclasses import replace

import numpy as np
import pytest
from mathutils import Matrix

from bl_ext.user_default.postfx.geometry.extract.shapes import (
    Instances,
    Mesh,
    StrandProfile,
    Strands,
)
from bl_ext.user_default.postfx.geometry.raster.billboards import WRITES_DEPTH
from bl_ext.user_default.postfx.geometry.raster.raster import GeometryPass
from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.execute.transfer import read_texture
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera
from support.pictures import pixel_centers

WALL = Mesh(
    np.array([(-99, -99, 0), (99, -99, 0), (0, 99, 0)], dtype=np.float32),
    np.array([(0, 0, 1)] * 3, dtype=np.float32),
    np.array([(0, 1, 2)], dtype=np.int32),
)


def walls(*distances):
    return Instances(WALL, frozenset(), True, [Matrix.Translation((0, 0, -x)) for x in distances])


def test_thousands_of_objects_are_placed_with_one_upload_for_each_change():
    drawer = GeometryPass()
    for nearest in (3, 4):
        scene = [walls(*[9] * 700), *(walls(8) for _ in range(700)), walls(7, nearest), walls(6)]
        before = counters.uploaded
        for _ in range(2):
            drawn = drawer.draw(scene, {Input.DEPTH}, Camera.default(1), (4, 4), (0, 0, 4, 4))
            np.testing.assert_allclose(read_texture(drawn[Input.DEPTH])[..., 0], nearest, rtol=1e-4)
        assert counters.uploaded == before + 1
    drawer.free()


@pytest.mark.parametrize(
    ("profile", "order"), [(StrandProfile.ROUND, 2), (StrandProfile.DIAMOND, 1)]
)
def test_a_point_bulges_through_a_wall_before_its_center(profile, order):
    point = Strands(np.array([(0, 0, -50, -1)], dtype=np.float32), profile)
    scene = [walls(49.5), Instances(point, frozenset(), True, [Matrix()])]
    camera = replace(Camera.default(1), projection=Matrix.Diagonal((1, 1, -0.01, 1)))
    drawer = GeometryPass()
    drawn = drawer.draw(scene, {Input.DEPTH}, camera, (32, 32), (0, 0, 32, 32))
    height = 50 - read_texture(drawn[Input.DEPTH])[..., 0]
    drawer.free()
    away = sum(abs(x / 16 - 1) ** order for x in pixel_centers(32, 32))
    bulge = np.maximum(1 - away, 0) ** (1 / order)
    is_clear = (abs(bulge - 0.5) > 0.15) | WRITES_DEPTH  # a dome is flat between its corners
    np.testing.assert_allclose(height[is_clear], np.maximum(bulge, 0.5)[is_clear], atol=1e-3)
