"""Runs in Blender 3.4 for `./run eevee`: renders a scene with EEVEE Legacy's bloom, and without.

Each case leaves `<size>_<name>.blend` and `.exr` in $POSTFX_EEVEE_RENDERS.
"""

import math
import os
import random
from pathlib import Path

import bpy

FOLDER = Path(os.environ["POSTFX_EEVEE_RENDERS"])
SEED = int(os.environ.get("POSTFX_EEVEE_SEED", "1"))
# Each with its number of random settings. Odd sides make the pyramid's levels uneven.
SIZES = {(1920, 1080): 1, (960, 540): 1, (641, 359): 4, (333, 517): 4, (128, 128): 4}
SHOWN_SIZE = (960, 540)  # of the manual's picture
DEFAULTS = {"threshold": 0.8, "knee": 0.5, "radius": 6.5, "color": (1, 1, 1), "intensity": 0.05}


def glowing(color, strength):
    material = bpy.data.materials.new("Glow")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    emission = nodes.new("ShaderNodeEmission")
    emission.inputs[0].default_value, emission.inputs[1].default_value = (*color, 1), strength
    material.node_tree.links.new(emission.outputs[0], nodes["Material Output"].inputs[0])
    bpy.context.object.data.materials.append(material)


def build():
    """Lights that are large, thin, smaller than a pixel and cut by the border, over a dim floor."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, add, chance = bpy.context.scene, bpy.ops.mesh, random.Random(0)
    scene.world = bpy.data.worlds.new("Night")
    scene.world.color = (0.004, 0.006, 0.014)
    bpy.ops.object.camera_add(location=(0, -9, 2.2), rotation=(math.radians(84), 0, 0))
    scene.camera = bpy.context.object
    add.primitive_plane_add(size=200)
    add.primitive_torus_add(location=(-1.2, 0, 1.3), rotation=(1.57, 0, 0.4), minor_radius=0.04)
    glowing((1, 0.1, 0.35), 30)
    add.primitive_uv_sphere_add(location=(1, 0, 0.4), radius=0.4)
    glowing((1, 0.55, 0.15), 12)
    add.primitive_cube_add(location=(3.3, 1, 1.4), scale=(0.3, 0.05, 1.2))
    glowing((0.1, 0.6, 1), 5)
    for _ in range(16):
        place = (chance.uniform(-4, 4), chance.uniform(0, 3), chance.uniform(1.4, 3.4))
        add.primitive_ico_sphere_add(location=place, radius=chance.uniform(0.005, 0.04))
        glowing((1, 0.9, 0.7), chance.uniform(2, 300))
    for place, color in (((-1.2, -0.4, 1), (1, 0.1, 0.35)), ((2.6, 0.4, 1), (0.1, 0.6, 1))):
        bpy.ops.object.light_add(type="POINT", location=place)
        light = bpy.context.object.data
        light.color, light.energy, light.use_shadow = color, 25, False
    # Probes and shadow maps would take a software driver seconds for each render.
    scene.eevee.gi_cubemap_resolution, scene.eevee.gi_filter_quality = "128", 1
    scene.eevee.shadow_cube_size = scene.eevee.shadow_cascade_size = "64"
    scene.view_settings.view_transform = "Standard"
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.exr_codec = "NONE"
    return scene


def random_settings(chance):
    return {
        "threshold": chance.uniform(0, 3),
        "knee": chance.random(),
        "radius": chance.uniform(0, 10),
        "color": [chance.uniform(0.2, 1) for _ in range(3)],
        "intensity": 10 ** chance.uniform(-2, -0.3),
        "clamp": chance.choice([0, chance.uniform(0.5, 20)]),
    }


def render(scene, name, settings):
    scene.eevee.use_bloom = bool(settings)
    for key, value in settings.items():
        setattr(scene.eevee, f"bloom_{key}", value)
    path = FOLDER / f"{scene.render.resolution_x}x{scene.render.resolution_y}_{name}"
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    if settings:
        bpy.ops.wm.save_as_mainfile(filepath=f"{path}.blend", compress=True, copy=True)


def main():
    scene, chance = build(), random.Random(SEED)
    for size, count in SIZES.items():
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.eevee.taa_render_samples = 2 if size == SHOWN_SIZE else 1
        render(scene, "plain", {})
        if size == SHOWN_SIZE:
            render(scene, "default", DEFAULTS | {"clamp": 0})
        for number in range(count):
            render(scene, number, random_settings(chance))


main()
