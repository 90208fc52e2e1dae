"""Which glass counts as a pane, and which panes bend rays."""

import bmesh
import bpy
import pytest

from bl_ext.user_default.postfx.geometry.extract.collect import ShapeCache
from bl_ext.user_default.postfx.geometry.extract.material_glass import glass_of
from support import scenes
from support.glass import glass, made_of, slab


@pytest.fixture(autouse=True)
def stage(scene):
    scenes.stage(scene)


def kinds():
    """The number of triangles that are solid, straight panes and bending panes."""
    found = {}
    for group in ShapeCache().collect(bpy.context.evaluated_depsgraph_get(), frozenset()):
        mesh = group.shape
        kind = "bending" if mesh.bending else "straight" if mesh.is_pane else "solid"
        found[kind] = found.get(kind, 0) + len(mesh.triangles)
    return found


def mixed(first, second, factor=None, output=0):
    material = glass()
    nodes, links = material.node_tree.nodes, material.node_tree.links
    mix = nodes.new("ShaderNodeMixShader")
    for kind, socket in zip((first, second), mix.inputs[1:], strict=True):
        node = nodes.new(f"ShaderNodeBsdf{kind}")
        if "Roughness" in node.inputs:
            node.inputs["Roughness"].default_value = 0
        links.new(node.outputs[0], socket)
    if factor:
        links.new(nodes.new(f"ShaderNode{factor}").outputs[output], mix.inputs[0])
    links.new(mix.outputs[0], nodes["Material Output"].inputs["Surface"])
    return material


def test_the_usual_recipes_for_a_window_are_clear():
    assert glass_of(glass(1.25, **{"Base Color": (0.3, 0.5, 0.4, 1)})).ior == 1.25
    assert glass_of(mixed("Glass", "Transparent", "LightPath", "Is Shadow Ray")).ior > 1.4
    assert glass_of(mixed("Transparent", "Anisotropic", "Fresnel")).ior == 1
    assert glass_of(glass(**{"Transmission Weight": 0, "Alpha": 0.15})).ior == 1


def test_frosted_painted_black_and_glowing_glass_and_mirrors_are_not():
    changes = [
        {"Roughness": 0.3},
        {"Metallic": 1},
        {"Transmission Weight": 0.3},
        {"Base Color": (0.01, 0.01, 0.01, 1)},
        {"Emission Strength": 1, "Emission Color": (1, 1, 1, 1)},
    ]
    others = [mixed("Glass", "Diffuse", "TexNoise"), mixed("Anisotropic", "Anisotropic"), None]
    assert not any(map(glass_of, [*(glass(**x) for x in changes), *others]))


@pytest.mark.parametrize("primitive", ["uv_sphere", "cylinder", "cube", "cone", "torus"])
@pytest.mark.parametrize("is_split", [False, True])
def test_a_body_of_glass_is_solid_even_in_loose_faces(primitive, is_split):
    made = made_of(glass(), primitive)
    if is_split:
        made.modifiers.new("Split", "EDGE_SPLIT").split_angle = 0
    assert list(kinds()) == ["solid"]


def test_a_slab_is_straight_unless_smooth_shading_makes_it_a_lens():
    made = slab(glass())
    assert kinds() == {"straight": 12}
    bpy.ops.object.transform_apply()
    made.data.shade_smooth()
    assert kinds() == {"solid": 12}


def test_a_slab_whose_rim_is_its_frame_is_straight():
    made = slab(glass())
    made.data.materials.append(scenes.glowing((1, 1, 1)))
    for face in made.data.polygons:
        face.material_index = abs(face.normal.z) < 0.5
    assert kinds() == {"straight": 4, "solid": 8}


def test_one_mesh_may_hold_a_single_face_and_a_bottle():
    made, mesh = made_of(glass(), "plane", location=(0, 0, -5)), bmesh.new()
    bmesh.ops.create_icosphere(mesh, subdivisions=1, radius=0.2)
    mesh.from_mesh(made.data)
    mesh.to_mesh(made.data)
    assert kinds() == {"bending": 2, "solid": 20}


def test_eevees_glass_follows_its_own_settings(scene):
    material = glass()
    slab(material)
    scene.render.engine, scene.eevee.use_raytracing = scenes.EEVEE, False
    assert kinds() == {"solid": 12}
    scene.eevee.use_raytracing = True
    assert kinds() == {"straight": 12}
    material.thickness_mode = "SPHERE"
    assert kinds() == {"bending": 12}
