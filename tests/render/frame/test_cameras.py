"""Panoramas and pixels that are not square, against what Cycles itself sees."""

import bpy
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.frames.frame_state import collect_geometry, scene_depsgraph
from bl_ext.user_default.postfx.geometry.render_aovs import complete
from bl_ext.user_default.postfx.pipeline import Category, Effect, Input, Source, Values
from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download, upload
from bl_ext.user_default.postfx.pipeline.graph.frame import Frame
from bl_ext.user_default.postfx.pipeline.record import masks
from bl_ext.user_default.postfx.pipeline.record.effect import Layer, Stack
from bl_ext.user_default.postfx.render.frame.engine_setup import read_render_result
from bl_ext.user_default.postfx.scene.camera import scene_camera
from support import scenes
from support.pictures import effect, flat, preset

PANORAMAS = {
    "EQUIRECTANGULAR": {"longitude_min": -2.0, "latitude_max": 1.0},
    "CENTRAL_CYLINDRICAL": {"central_cylindrical_radius": 0.7},
    "EQUIANGULAR_CUBEMAP_FACE": {},
    "MIRRORBALL": {},
    "FISHEYE_EQUIDISTANT": {"fisheye_fov": 4.0, "shift_x": 0.1, "shift_y": -0.05},
    "FISHEYE_EQUISOLID": {},
    "FISHEYE_LENS_POLYNOMIAL": {"fisheye_polynomial_k1": -0.05},
}

PROBE = Effect(
    type="probe",
    label="Probe",
    description="Each pixel's place in the world, and how far that projects from the pixel",
    category=Category.SCENE,
    shader=Source(
        "probe",
        """#include "lib/geometry.glsl"
        vec4 probe(vec2 uv, float depth) {
          vec3 position = view_position(uv, depth);
          return vec4(view_to_world(position), length((view_to_uv(position) - uv) * buffer_size()));
        }""",
    ),
    run=lambda fx, image, p: fx.draw("probe", depth=fx.depth),
    needs=(Input.DEPTH,),
)


def test_every_panorama_has_the_rays_of_cycles(scene):
    scenes.stage(scene)
    scene.camera.rotation_euler, scene.camera.location = (1.2, 0.3, 0.5), (1, -2, 0.5)
    bpy.ops.mesh.primitive_cube_add(size=12)
    scene.render.pixel_aspect_x, scene.cycles.samples, scene.cycles.filter_width = 1.5, 1, 0.01
    layer, data = scene.view_layers[0], scene.camera.data
    layer.use_pass_z = layer.use_pass_position = True
    data.type, pipeline = "PANO", Pipeline()
    for kind in data.bl_rna.properties["panorama_type"].enum_items.keys():  # noqa: SIM118
        data.panorama_type, data.shift_x, data.shift_y = kind, 0, 0
        for name, value in PANORAMAS[kind].items():
            setattr(data, name, value)
        bpy.ops.render.render()
        passes = read_render_result(scene)
        depth = passes.get(layer.name, "Depth", "", "Z")[..., 0]
        size, is_seen = depth.shape[::-1], (depth > 0) & (depth < 100)
        color = upload(flat(*size))
        inputs = {Input.DEPTH: upload(depth)}
        frame = Frame(color, (0, 0, *size), scene_camera(scene, size), inputs=inputs)
        found = download(
            pipeline.run(Stack((Layer(PROBE, Values(), masks.NO_MASK),)), frame).buffer
        )
        around = sliding_window_view(np.pad(is_seen, 1), (3, 3))
        is_inside = around.all(axis=(2, 3))  # clear of a fisheye's rim
        positions = passes.get(layer.name, "Position", "", "XYZ")
        assert is_seen.mean() > 0.5, kind
        assert np.abs(found[..., :3] - positions)[is_inside].max() < 0.03, kind
        assert found[is_inside, 3].max() == pytest.approx(0, abs=0.02), kind
        assert abs((found[..., 3] < 0.5).mean() - is_seen.mean()) < 0.02, (
            kind
        )  # the rest is left alone
        drawn, shapes = {}, collect_geometry(scene_depsgraph(scene), ())
        complete(drawn, [Input.DEPTH], shapes, frame.camera, size, frame.rect)
        assert np.quantile(np.abs(drawn[Input.DEPTH] / depth - 1)[is_seen], 0.9) < 0.003, kind
    pipeline.free()


def test_what_crosses_a_panoramas_join_smears_as_it_does_elsewhere(scene, tmp_path):
    scenes.stage(scene, (192, 32)).cycles.samples = 32
    scenes.with_moving_card(scene, strength=2)
    scene.frame_set(2)
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    api.load_preset(scene, preset(effect("motion_blur", shutter=2, samples=64)))
    ahead = scenes.rendered(scene, tmp_path)
    scene.camera.rotation_euler.y = np.pi
    behind = np.roll(scenes.rendered(scene, tmp_path), 96, axis=1)
    assert ahead[16, 101, 0] > 0.15  # the card itself ends at 99
    np.testing.assert_allclose(behind[16], ahead[16], atol=0.05)


def test_a_script_may_exit_after_a_panorama(scene, tmp_path):
    data = scenes.stage(scene, (16, 8)).camera.data
    data.type, data.panorama_type = "PANO", "EQUIRECTANGULAR"
    api.load_preset(scene, preset(effect("sharpen")))
    script = "import bpy, sys; bpy.ops.render.render(); sys.exit(3)"
    scenes.blender(scenes.save(tmp_path), "--python-expr", script, status=3)


def test_fog_leaves_no_bright_rim_around_a_fisheye(scene, tmp_path):
    data = scenes.stage(scene, (32, 32)).camera.data
    data.type, data.panorama_type, scene.cycles.samples = "PANO", "FISHEYE_EQUIDISTANT", 16
    scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 100
    api.load_preset(scene, preset(effect("fog", color=[0.2, 0.2, 0.2], use_height=False)))
    fogged = scenes.rendered(scene, tmp_path)[..., :3]
    assert fogged.max() == pytest.approx(0.2, abs=0.01) and not fogged[0, 0].any()
