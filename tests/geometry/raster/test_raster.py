"""Our own pass over the scene's meshes."""

import numpy as np
from mathutils import Matrix

from bl_ext.user_default.postfx.geometry.extract.shapes import Instances, Mesh
from bl_ext.user_default.postfx.geometry.raster.raster import GeometryPass
from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.pipeline.execute.transfer import read_texture
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera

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
