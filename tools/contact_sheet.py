"""Every look and lens effect under a real sun, by lamps at night, and on a noisy render.

./run blender -b --python tools/contact_sheet.py -- FOLDER [NAME ...]

A name is that of a look, an effect or a preset file. With names, it writes one sheet of just those.
"""

import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import OpenImageIO as oiio
from mathutils import Matrix

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.library import preset_files
from bl_ext.user_default.postfx.pipeline import Category
from bl_ext.user_default.postfx.pipeline.record.effect import Stack
from bl_ext.user_default.postfx.stack import presets

sys.path.append(str(Path(__file__).parent))
from demo_scene import add_mesh, make_material
from stills import ROOT, rendered, save, shown

SIZE = (480, 270)
ROWS = 5  # of a sheet
# Blender's HDRI, how far left of the view's middle its brightest light is, its strength, samples
PICTURES = {
    "day": ("sunrise", 0.42, 0.8, 32),
    "night": ("night", 0.4, 0.2, 24),
    "noisy": ("city", 2.2, 0.6, 4),
}
LAMP = (1.4, -1.6, 2.1)
SUN = (0.23, 0.61)  # in the frame
ALSO = ("depth_of_field", "frosted_glass", "ambient_occlusion", "film_grain")


def stage(hdri: str, turn: float, strength: float, samples: int) -> Any:
    """A few things with depth, before a photograph."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = samples, False, 4
    heading = _world(scene, hdri, strength) - turn - math.pi / 2

    stone = make_material((0.5, 0.46, 0.4), roughness=0.7)
    add_mesh("cylinder", stone, vertices=64, radius=2.6, depth=0.1, location=(0.6, 0, -0.05))
    add_mesh("cube", stone, False, size=0.8, location=(0.5, 0, 0.4), rotation=(0, 0, 0.6))
    add_mesh("cylinder", stone, radius=0.22, depth=3, location=(2.3, 1, 1.5))
    clay = make_material((0.7, 0.36, 0.22))
    head = add_mesh("monkey", clay, size=1.2, location=(0.5, 0, 1.3), rotation=(0, 0, -0.4))
    head.data.set_sharp_from_angle(angle=math.pi)
    head.modifiers.new("Smooth", "SUBSURF")
    for color, x, y in (((0.7, 0.04, 0.03), -0.9, -0.4), ((0.04, 0.2, 0.7), 1.6, -0.7)):
        add_mesh("uv_sphere", make_material(color, 0.15), radius=0.38, location=(x, y, 0.38))
    if hdri == "night":
        add_mesh("uv_sphere", make_material((1, 0.6, 0.3), glow=300), radius=0.04, location=LAMP)
        bpy.ops.object.light_add(type="POINT", location=(LAMP[0], LAMP[1] - 0.2, LAMP[2]))
        bpy.context.object.data.energy, bpy.context.object.data.color = 90, (1, 0.8, 0.6)
    bpy.ops.object.camera_add(location=(0, -4.6, 1.1), rotation=(math.radians(93), 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 22
    scene.camera.data.dof.focus_distance, scene.camera.data.dof.aperture_fstop = 4.4, 0.1
    bpy.context.view_layer.update()
    for each in scene.objects:
        each.matrix_world = Matrix.Rotation(heading, 4, "Z") @ each.matrix_world
    return scene


def _world(scene: Any, hdri: str, strength: float) -> float:
    """Returns the bearing of its brightest light, anticlockwise from X."""
    path = bpy.context.preferences.studio_lights[f"{hdri}.exr"].path
    scene.world = bpy.data.worlds.new(hdri)
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    tree = scene.world.node_tree
    photograph, background = tree.nodes.new("ShaderNodeTexEnvironment"), tree.nodes["Background"]
    photograph.image = bpy.data.images.load(path)
    tree.links.new(photograph.outputs[0], background.inputs["Color"])
    background.inputs["Strength"].default_value = strength
    columns = oiio.ImageBuf(path).get_pixels(oiio.FLOAT)[..., 1].max(axis=0)
    return float(math.pi - math.tau * (columns.argmax() + 0.5) / len(columns))


def stack_of(name: str) -> Stack:
    """An effect is as Add Effect makes it."""
    if name not in EFFECTS:
        path = Path(name) if name.endswith(".json") else ROOT / "looks" / f"{name}.json"
        return preset_files.read(path).stack
    scene = bpy.context.scene
    api.load_preset(scene, {"effects": []})
    item = api.add_effect(scene, name)
    if name == "light_shafts":
        item.params.position = SUN
    return presets.parse(api.dump_preset(scene))


def titled(row: np.ndarray, title: str) -> np.ndarray:
    image = oiio.ImageBuf(np.ascontiguousarray(row, dtype=np.float32))
    font = next(Path(bpy.utils.system_resource("DATAFILES", path="fonts")).glob("Inter*"))
    oiio.ImageBufAlgo.render_text(image, 8, len(row) - 8, title, 15, str(font), shadow=1)
    return image.get_pixels()


def main(folder: str, *chosen: str) -> None:
    raws = [rendered(stage(*how), f"sheet_{name}") for name, how in PICTURES.items()]
    optics = (Category.LIGHT, Category.LENS)
    lens = [kind for kind, x in EFFECTS.items() if x.category in optics or kind in ALSO]
    looks = sorted(path.stem for path in (ROOT / "looks").glob("*.json"))
    groups = {"chosen": list(chosen)} if chosen else {"looks": looks, "lens": sorted(lens)}
    for group, names in groups.items():
        stacks = {"plain": Stack()} | {Path(name).stem: stack_of(name) for name in names}
        rows = [titled(np.hstack([shown(x, stacks[name]) for x in raws]), name) for name in stacks]
        for page, first in enumerate(range(0, len(rows), ROWS), start=1):
            save(Path(folder) / f"{group}_{page}.jpg", np.vstack(rows[first : first + ROWS]), 93)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1 :])
