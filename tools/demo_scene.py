"""The demo scene: a gilded head in a colonnade at dusk, built from nothing but code."""

import math
import random
from typing import Any

import bpy
from mathutils import Vector

RGB = tuple[float, float, float]
LAST_FRAME = 96


def build() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end = LAST_FRAME
    scene.render.resolution_percentage = 50
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 48
    scene.cycles.use_denoising = False  # not every build has a denoiser
    scene.cycles.diffuse_bounces = 0
    scene.cycles.max_bounces = 3
    scene.cycles.sample_clamp_indirect = 2
    scene.cycles.caustics_reflective = scene.cycles.caustics_refractive = False
    scene.view_settings.look = "AgX - Medium High Contrast"
    _sky(scene)
    _colonnade()
    _centerpiece()
    _string_lights()
    _lamps(scene)
    _camera(scene)
    return scene


def make_material(color: RGB, roughness: float = 0.5, metal: float = 0, glow: float = 0) -> Any:
    material = bpy.data.materials.new("Demo")
    material.diffuse_color = (*color, 1)
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*color, 1)
    inputs["Roughness"].default_value = roughness
    # On rough stone, the reflection of a small light would be nothing but specks.
    inputs["Specular IOR Level"].default_value = 0.5 if roughness < 0.6 else 0.0
    inputs["Metallic"].default_value = metal
    inputs["Emission Strength"].default_value = glow
    if glow:
        material.cycles.emission_sampling = "NONE"
    return material


def add_mesh(primitive: str, material: Any, smooth: bool = True, **options: Any) -> Any:
    scale = options.pop("scale", (1, 1, 1))
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(**options)
    made = bpy.context.object
    made.scale = scale
    made.data.materials.append(material)
    if smooth:
        made.data.shade_smooth()
        made.data.set_sharp_from_angle(angle=1.0)
    # Small lights that lit their surroundings would need many more samples.
    made.visible_diffuse = material.cycles.emission_sampling != "NONE"
    return made


def mirror_sky(tree: Any) -> None:
    """Mirror the sky below the horizon, since EEVEE's floor does not block light from there."""
    ramp, height = tree.nodes["Color Ramp"], tree.nodes.new("ShaderNodeMath")
    height.operation = "ABSOLUTE"
    tree.links.new(ramp.inputs[0].links[0].from_socket, height.inputs[0])
    tree.links.new(height.outputs[0], ramp.inputs[0])


def _sky(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("Dusk")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    tree = scene.world.node_tree
    direction, axes, ramp = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "SeparateXYZ", "ValToRGB")
    )
    tree.links.new(direction.outputs["Generated"], axes.inputs[0])
    tree.links.new(axes.outputs["Z"], ramp.inputs[0])
    tree.links.new(ramp.outputs[0], tree.nodes["Background"].inputs["Color"])
    stops = ramp.color_ramp.elements
    stops[0].color, stops[1].color = (0.9, 0.3, 0.1, 1), (0.02, 0.04, 0.14, 1)
    stops[1].position = 0.6
    stops.new(0.07).color = (0.3, 0.12, 0.2, 1)
    stops.new(0.2).color = (0.035, 0.06, 0.2, 1)


def _colonnade() -> None:
    tiles = make_material((0.1, 0.1, 0.12), roughness=0.03)
    tree = tiles.node_tree
    checker = tree.nodes.new("ShaderNodeTexChecker")
    checker.inputs["Scale"].default_value = 200
    checker.inputs["Color1"].default_value = (0.22, 0.21, 0.2, 1)
    checker.inputs["Color2"].default_value = (0.025, 0.03, 0.04, 1)
    tree.links.new(checker.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    add_mesh("plane", tiles, size=200, rotation=(0, 0, math.pi / 4)).name = "Floor"
    stone = make_material((0.6, 0.54, 0.47), roughness=0.7)
    for x in (-3.6, 3.6):
        for y in range(0, 28, 4):
            add_mesh("cylinder", stone, False, vertices=16, radius=0.3, depth=4, location=(x, y, 2))
            for z in (0.12, 3.9):
                add_mesh("cube", stone, False, location=(x, y, z), scale=(0.42, 0.42, 0.12))
        add_mesh("cube", stone, False, location=(x, 12, 4.25), scale=(0.4, 12.6, 0.23))
    add_mesh("cylinder", stone, vertices=64, radius=1.1, depth=0.16, location=(0, 0, 0.08))
    add_mesh("cylinder", stone, vertices=64, radius=0.55, depth=0.5, location=(0, 0, 0.4))


def _centerpiece() -> None:
    gold = make_material((1.0, 0.66, 0.25), roughness=0.24, metal=0.7)
    head = add_mesh("monkey", gold, size=1.4, location=(0, 0, 1.3), rotation=(-0.1, 0, -0.15))
    head.name = "Head"
    head.data.set_sharp_from_angle(angle=math.pi)
    head.modifiers.new("Smooth", "SUBSURF").levels = 2
    ring = {"major_segments": 96, "minor_radius": 0.022, "rotation": (math.pi / 2, 0, 0)}
    cyan, pink = make_material((0.05, 0.6, 1), glow=12), make_material((1, 0.06, 0.35), glow=12)
    for name, neon, radius, y in (("Near Ring", cyan, 1.35, 1.2), ("Far Ring", pink, 1.75, 5)):
        add_mesh(
            "torus", neon, major_radius=radius, location=(0, y, radius + 0.05), **ring
        ).name = name
    balls = (
        ((0.75, 0.04, 0.03), -1.75, -0.9, 0.36),
        ((0.05, 0.45, 0.12), 1.75, -0.6, 0.3),
        ((0.9, 0.62, 0.04), 0.75, -3.1, 0.2),
        ((0.04, 0.16, 0.75), -2.1, 2.5, 0.42),
        ((0.8, 0.8, 0.8), -1.95, -3.2, 0.17),
    )
    for color, x, y, radius in balls:
        add_mesh(
            "uv_sphere",
            make_material(color, roughness=0.25),
            radius=radius,
            location=(x, y, radius),
        )
    spark = add_mesh("uv_sphere", make_material((1, 0.5, 0.12), glow=60), radius=0.06)
    spark.name = "Spark"
    for material in (cyan, pink, spark.active_material):  # the head reflects these
        material.cycles.emission_sampling = "FRONT"
    for frame in range(0, LAST_FRAME + 2):
        angle = frame * math.tau / 48 - 0.9
        spark.location = (1.5 * math.cos(angle), math.sin(angle), 1.3 + 0.3 * math.cos(angle))
        spark.keyframe_insert("location", frame=frame)


def _string_lights() -> None:
    chance = random.Random(1)
    bulbs = [make_material(color, glow=45) for color in ((1, 0.55, 0.18), (1, 0.75, 0.45))]
    for y in range(4, 28, 4):
        for step in range(1, 10):
            across = step / 5 - 1
            location = (3.4 * across, y, 3.0 + 0.8 * across**2 + chance.uniform(-0.05, 0.05))
            bulb = add_mesh("ico_sphere", chance.choice(bulbs), radius=0.04, location=location)
            bulb.visible_glossy = False


def _lamps(scene: Any) -> None:
    lamps = (
        ("Sun", "SUN", (1, 0.5, 0.22), 3.0, (24, 34, 7)),
        ("Key", "SUN", (0.75, 0.85, 1), 1.3, (-3, -7, 6)),
    )
    for name, kind, color, energy, location in lamps:
        lamp = bpy.data.objects.new(name, bpy.data.lights.new(name, kind))
        lamp.data.color, lamp.data.energy, lamp.data.angle = color, energy, 0.02
        lamp.location = location
        lamp.rotation_euler = Vector(location).to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(lamp)


def _camera(scene: Any) -> None:
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.lens, camera.data.clip_end = 42, 300
    aim = camera.constraints.new("TRACK_TO")
    aim.target = bpy.data.objects["Head"]
    for frame, location in ((1, (-1.5, -7.2, 1.15)), (LAST_FRAME, (0.8, -4.6, 1.3))):
        camera.location = location
        camera.keyframe_insert("location", frame=frame)
    camera.data.dof.focus_distance, camera.data.dof.aperture_fstop = 7.0, 0.4
    scene.frame_set(1)
