"""What is no plain mesh, facing the camera of `scenes.stage`: hair, points, drawings, cut-outs."""

import math
from itertools import pairwise

import bmesh
import bpy
import numpy as np

from .scenes import card, glowing


def _placed(scene, name, data, x, y, distance):
    made = bpy.data.objects.new(name, data)
    made.location = (x, y, -distance)
    scene.collection.objects.link(made)
    return made


def _set(owner, name, kind, domain, values):
    attribute = owner.attributes.get(name) or owner.attributes.new(name, kind, domain)
    attribute.data.foreach_set("vector" if kind == "FLOAT_VECTOR" else "value", np.ravel(values))


def hair(scene, x, y, distance, color, radius=0.035, count=5):
    """Upright strands, a unit long and a unit across in all."""
    scene.render.hair_type = "STRIP"
    data = bpy.data.hair_curves.new("Hair")
    data.add_curves([5] * count)
    points = [
        (across + 0.08 * np.sin(3 * up), up, 0)
        for across in np.linspace(-0.4, 0.4, count)
        for up in np.linspace(-0.5, 0.5, 5)
    ]
    _set(data, "position", "FLOAT_VECTOR", "POINT", points)
    _set(data, "radius", "FLOAT", "POINT", [radius] * len(points))
    data.materials.append(glowing(color))
    return _placed(scene, "Hair", data, x, y, distance)


def points(scene, x, y, distance, color):
    """Four balls, from geometry nodes."""
    made = card(scene, "Points", x, y, distance, 0.25, color)
    tree = made.modifiers.new("Points", "NODES").node_group = bpy.data.node_groups.new(
        "Points", "GeometryNodeTree"
    )
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial")
    nodes = [tree.nodes.new(kind) for kind in (*kinds, "NodeGroupOutput")]
    for first, second in pairwise(nodes):
        tree.links.new(first.outputs[0], second.inputs[0])
    nodes[1].inputs["Radius"].default_value = 0.18
    nodes[2].inputs["Material"].default_value = made.active_material
    return made


def drawing(scene, x, y, distance, color):
    """Grease Pencil: a thick stroke above a filled triangle."""
    data = getattr(bpy.data, "grease_pencils_v3", bpy.data.grease_pencils).new("Drawing")
    for is_fill in (False, True):
        material = bpy.data.materials.new("Ink")
        bpy.data.materials.create_gpencil_data(material)
        ink = material.grease_pencil
        ink.color = ink.fill_color = (*color, 1)
        if bpy.app.version < (5, 1):
            ink.show_stroke, ink.show_fill = not is_fill, is_fill
        data.materials.append(material)
    layer = data.layers.new("Lines")
    layer.use_lights = False
    sheet = layer.frames.new(0).drawing
    sheet.add_strokes([3, 3])
    corners = [(-0.4, 0.25), (0, 0.4), (0.4, 0.25), (-0.45, -0.5), (0.45, -0.5), (0, 0.1)]
    _set(sheet, "position", "FLOAT_VECTOR", "POINT", [(*corner, 0) for corner in corners])
    _set(sheet, "radius", "FLOAT", "POINT", [0.08] * 6)
    _set(sheet, "opacity", "FLOAT", "POINT", [1] * 6)
    _set(sheet, "material_index", "INT", "CURVE", [0, 1])
    if bpy.app.version >= (5, 1):
        _set(sheet, "fill_id", "INT", "CURVE", [0, 1])
        _set(sheet, "hide_stroke", "BOOLEAN", "CURVE", [False, True])
    data.stroke_depth_order = "3D"
    return _placed(scene, "Drawing", data, x, y, distance)


def cut_out(scene, name, x, y, distance, color, by="image"):
    """A card a unit across with a round hole of radius 0.3, cut by an image or by nodes alone."""
    made = card(scene, name, x, y, distance, 0.5, color)
    made.data.uv_layers.new().data.foreach_set("uv", [0, 0, 1, 0, 1, 1, 0, 1])
    tree = made.active_material.node_tree
    if by == "image":
        image = bpy.data.images.new(name, 128, 128, alpha=True)
        pixels = np.ones((128, 128, 4), dtype=np.float32)
        pixels[..., 3] = np.hypot(*(np.mgrid[:128, :128] - 63.5)) > 0.3 * 128
        image.pixels.foreach_set(pixels.ravel())
        image.pack()
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        opacity = texture.outputs["Alpha"]
    else:
        kinds = ("TexCoord", "TexGradient", "Math")
        place, gradient, test = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
        gradient.gradient_type, test.operation = "SPHERICAL", "LESS_THAN"
        test.inputs[1].default_value = 0.7
        tree.links.new(place.outputs["Object"], gradient.inputs[0])
        tree.links.new(gradient.outputs[1], test.inputs[0])
        opacity = test.outputs[0]
    surface = tree.get_output_node("ALL").inputs["Surface"]
    mix, clear = tree.nodes.new("ShaderNodeMixShader"), tree.nodes.new("ShaderNodeBsdfTransparent")
    for index, socket in enumerate((opacity, clear.outputs[0], surface.links[0].from_socket)):
        tree.links.new(socket, mix.inputs[index])
    tree.links.new(mix.outputs[0], surface)
    return made


def displaced(scene, x, y, distance, color):
    """A card that its shader moves to (x, y, distance) from well behind and below."""
    made = card(scene, "Displaced", x, y - 0.3, distance + 1, 0.4, color)
    material = made.active_material
    material.displacement_method = "DISPLACEMENT"
    push = material.node_tree.nodes.new("ShaderNodeCombineXYZ")
    push.inputs["Y"].default_value, push.inputs["Z"].default_value = 0.3, 1
    output = material.node_tree.get_output_node("ALL")
    material.node_tree.links.new(push.outputs[0], output.inputs["Displacement"])
    return made


def bending_arm(scene, x, y, distance, color):
    """A card whose top an armature pushes to the right, by 0.5 a frame. Its bottom stays."""
    made = card(scene, "Arm", x, y, distance, 0.5, color)
    rig = _placed(scene, "Rig", bpy.data.armatures.new("Rig"), x, y, distance)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Bone").tail = (0, 0.5, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    made.vertex_groups.new(name="Bone").add([2, 3], 1, "REPLACE")
    made.modifiers.new("Rig", "ARMATURE").object = rig
    bone = rig.pose.bones["Bone"]
    for frame in range(5):
        bone.location.x = 0.5 * (frame - 2)
        bone.keyframe_insert("location", frame=frame)
    return made


def make_heavy(made):
    """Subdivides a mesh of quads to about 100,000 face corners."""
    mesh = bmesh.new()
    mesh.from_mesh(made.data)
    cuts = math.isqrt(100_000 // len(made.data.loops))
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=cuts, use_grid_fill=True)
    mesh.to_mesh(made.data)
    mesh.free()
    made.data.update()
    return made
