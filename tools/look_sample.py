"""Renders looks/sample.npz, the picture on which users' own looks get their thumbnails."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

from bl_ext.user_default.postfx.files.images import image_files
from bl_ext.user_default.postfx.frames.footage import footage_input
from bl_ext.user_default.postfx.frames.output import thumbnails
from bl_ext.user_default.postfx.host.compat import format_settings
from bl_ext.user_default.postfx.host.temp_data import assign
from bl_ext.user_default.postfx.pipeline import Input

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tools"))
import demo_scene  # noqa: E402

WIDTH, HEIGHT = 340, 192
LEFT = (WIDTH - HEIGHT) // 2

scene = demo_scene.build()
size = {"resolution_x": WIDTH, "resolution_y": HEIGHT, "resolution_percentage": 100}
assign(scene.render, size)
assign(scene.render.image_settings, format_settings("OPEN_EXR_MULTILAYER"))
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "sample.exr"
    scene.render.filepath, scene.view_layers[0].use_pass_z = str(path), True
    bpy.ops.render.render(write_still=True)
    raw = footage_input.from_file(path, image_files.read(path), 1, scene, None, {Input.DEPTH}).frame

view, square = raw.views[""], np.s_[:, LEFT : LEFT + HEIGHT]
lens = view.camera.lens
np.savez_compressed(
    ROOT / "looks" / thumbnails.SAMPLE.name,
    color=view.color[square][..., :3].astype(np.float16),
    depth=view.inputs[Input.DEPTH][square],
    rect=(-LEFT, 0, WIDTH, HEIGHT),
    lens=(lens.focal_length, lens.sensor_width, lens.focus_distance, lens.f_stop),
    view=view.camera.view,
    projection=view.camera.projection,
)
