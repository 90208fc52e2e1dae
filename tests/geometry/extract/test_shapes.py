"""The geometry pass beside Cycles, on what is no plain mesh."""

import weakref

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx.geometry.extract import strands
from bl_ext.user_default.postfx.geometry.extract.collect import ShapeCache
from bl_ext.user_default.postfx.geometry.extract.material_alpha import opacity_of
from bl_ext.user_default.postfx.geometry.render_aovs import complete
from bl_ext.user_default.postfx.host.workarounds import gpu_context
from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.pipeline.graph.params import Selection
from bl_ext.user_default.postfx.render.frame.engine_setup import needs_geometry
from bl_ext.user_default.postfx.scene.camera import scene_camera
from support import scenes, shapes

SIZE, WHITE = (192, 192), (1, 1, 1)


def miss_beside_cycles(scene, folder):
    """What our mask of all objects differs from the render's alpha, as a share of that."""
    scene.render.film_transparent, scene.cycles.samples = True, 8
    scene.cycles.filter_width = 1
    alpha = scenes.rendered(scene, folder)[..., 3]
    gpu_context.ensure()
    everything, inputs = Selection(tuple(scene.objects.keys())), {}
    found = ShapeCache().collect(bpy.context.evaluated_depsgraph_get(), frozenset())
    complete(inputs, [everything], found, scene_camera(scene, SIZE), SIZE, (0, 0, *SIZE))
    assert alpha.sum() > 200
    return np.abs(inputs[everything] - alpha).sum() / alpha.sum()


def particle_hair(scene, x, y, distance, color):
    scalp = scenes.card(scene, "Scalp", x, y - 0.4, distance, 0.4, color)
    scalp.rotation_euler.x, scalp.scale = -1.4, (1.2, 1.2, 1.2)
    scalp.show_instancer_for_render = scalp.show_instancer_for_viewport = False
    settings = scalp.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length = "HAIR", 3, 0.7
    settings.child_type, settings.child_percent, settings.rendered_child_count = "SIMPLE", 2, 2
    settings.radius_scale, settings.tip_radius, settings.use_close_tip = 0.08, 0.5, False


def turned_drawing(scene, *arguments):
    made = shapes.drawing(scene, *arguments)
    made.scale, layer = (0.8, 0.8, 0.8), made.data.layers[0]
    layer.rotation, layer.translation = (0, 0, 0.5), (0.1, 0, 0)


@pytest.mark.parametrize(
    "make",
    [
        shapes.hair,
        particle_hair,
        shapes.points,
        pytest.param(turned_drawing, marks=pytest.mark.since_4_3),
    ],
)
def test_strands_cover_what_they_cover_in_a_render(scene, tmp_path, make):
    make(scenes.stage(scene, SIZE), 0, 0, 1.5, WHITE)
    assert miss_beside_cycles(scene, tmp_path) < 0.12


def through(tree, kind, **settings):
    """Put a node between the image and the mix of `shapes.cut_out`."""
    share = tree.nodes["Mix Shader"].inputs[0]
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    tree.links.new(share.links[0].from_socket, node.inputs[-1 if kind == "Invert" else 0])
    tree.links.new(node.outputs[0], share)
    return node


def as_gltf_clips(tree):
    through(tree, "Math", operation="LESS_THAN")
    through(tree, "Invert")


def halved(tree):
    through(tree, "Math", operation="MULTIPLY")


def reversed_by_a_ramp(tree):
    first, second = through(tree, "ValToRGB").color_ramp.elements
    first.color, second.color = (1, 1, 1, 1), (0, 0, 0, 1)


def tiled(tree):
    place, mapping = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Scale"].default_value = (2, 1, 1)
    mapping.inputs["Rotation"].default_value = (0, 0, 0.4)
    tree.links.new(place.outputs["UV"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], tree.nodes["Image Texture"].inputs[0])


def principled_in_a_group(tree):
    inner = bpy.data.node_groups.new("Leaf", "ShaderNodeTree")
    inner.interface.new_socket("Alpha", in_out="INPUT", socket_type="NodeSocketFloat")
    inner.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    kinds = ("NodeGroupInput", "NodeReroute", "ShaderNodeBsdfPrincipled", "NodeGroupOutput")
    start, reroute, surface, end = map(inner.nodes.new, kinds)
    inner.links.new(start.outputs[0], reroute.inputs[0])
    inner.links.new(reroute.outputs[0], surface.inputs["Alpha"])
    inner.links.new(surface.outputs[0], end.inputs[0])
    group = tree.nodes.new("ShaderNodeGroup")
    group.node_tree = inner
    tree.links.new(tree.nodes["Image Texture"].outputs["Alpha"], group.inputs[0])
    tree.links.new(group.outputs[0], tree.get_output_node("ALL").inputs["Surface"])


@pytest.mark.parametrize(
    "rewire", [as_gltf_clips, halved, reversed_by_a_ramp, tiled, principled_in_a_group]
)
def test_an_image_cuts_as_it_does_in_a_render(scene, tmp_path, rewire):
    leaf = shapes.cut_out(scenes.stage(scene, SIZE), "Leaf", 0, 0, 1.2, WHITE)
    rewire(leaf.active_material.node_tree)
    assert miss_beside_cycles(scene, tmp_path) < 0.06


def test_each_material_of_a_mesh_cuts_its_own_faces(scene, tmp_path):
    leaf = shapes.cut_out(scenes.stage(scene, SIZE), "Leaf", -0.5, 0, 2.4, WHITE)
    plain = scenes.card(scene, "Plain", 0.6, 0, 2.4, 0.5, WHITE)
    with bpy.context.temp_override(active_object=leaf, selected_editable_objects=[leaf, plain]):
        bpy.ops.object.join()
    assert miss_beside_cycles(scene, tmp_path) < 0.06


@pytest.mark.parametrize("engine", [scenes.EEVEE, "CYCLES"])
def test_back_faces_are_culled_where_the_engine_culls_them(scene, engine):
    """A mirror turns the corners' order round, but not the face."""
    scenes.stage(scene, SIZE, engine)
    for index, scale in enumerate([(1, 1, 1), (-1, 1, 1), (-1, 1, -1), (1, 1, -1)]):
        made = scenes.card(scene, "Card", index - 1.5, 0, 4, 0.4, WHITE)
        made.scale, made.active_material.use_backface_culling = scale, True
    gpu_context.ensure()
    everything, inputs = Selection(tuple(scene.objects.keys())), {}
    found = ShapeCache().collect(bpy.context.evaluated_depsgraph_get(), frozenset())
    complete(inputs, [everything], found, scene_camera(scene, SIZE), SIZE, (0, 0, *SIZE))
    back = float(engine == "CYCLES")
    assert inputs[everything][96, 24::48].tolist() == [1, 1, back, back]


def test_a_view_layers_material_and_its_indirect_collections_count(scene, tmp_path):
    leaf = shapes.cut_out(scenes.stage(scene, SIZE), "Leaf", 0, 0, 2, WHITE)
    bounce, layer = scenes.card(scene, "Bounce", 0, 0, 1, 1, WHITE), scene.view_layers[0]
    scene.collection.objects.unlink(bounce)
    scene.collection.children.link(bpy.data.collections.new("Indirect"))
    scene.collection.children["Indirect"].objects.link(bounce)
    layer.layer_collection.children["Indirect"].indirect_only = True
    layer.material_override = bounce.active_material
    assert opacity_of(leaf.active_material).image
    assert miss_beside_cycles(scene, tmp_path) < 0.06


def test_blended_materials_join_the_mattes_and_have_eevees_depth(scene):
    """With no render: a software driver takes minutes over EEVEE's forward shaders."""
    scenes.stage(scene, SIZE, scenes.EEVEE)
    for index, make in enumerate([shapes.cut_out, shapes.cut_out, scenes.card]):
        size = (0.5,) if make is scenes.card else ()
        material = make(scene, "Leaf", index - 1.1, 0, 3, *size, WHITE).active_material
        material.surface_render_method, material.use_transparency_overlap = "BLENDED", index != 1
    gpu_context.ensure()
    leaves = Selection(("Leaf", "Leaf.002"))
    assert needs_geometry(scene, [leaves])
    found = ShapeCache().collect(bpy.context.evaluated_depsgraph_get(), frozenset())
    inputs = {leaves: np.zeros(SIZE, np.float32)}  # as Cryptomatte gives it
    complete(inputs, [Input.DEPTH, leaves], found, scene_camera(scene, SIZE), SIZE, (0, 0, *SIZE))
    assert (inputs[Input.DEPTH][122, 32::64] < 4).tolist() == [False, True, True]
    assert inputs[leaves][122, 32::64].tolist() == [1, 0, 1] and inputs[leaves][96, 26] == 0


def test_what_only_a_shader_can_tell_is_left_to_the_engine(scene):
    lace, moved = (
        shapes.cut_out(scene, "Lace", 0, 0, 1, WHITE, "nodes"),
        shapes.displaced(scene, 0, 0, 1, WHITE),
    )
    found = [
        opacity_of(x.active_material).takes_engine for x in (lace, moved, scene.objects["Cube"])
    ]
    assert found == [True, True, False]


def test_an_output_for_one_engine_is_read_too(scene):
    material = shapes.cut_out(scene, "Leaf", 0, 0, 2, WHITE).active_material
    for_all = opacity_of(material)
    material.node_tree.get_output_node("ALL").target = "CYCLES"
    assert opacity_of(material) == for_all and for_all.image


def test_dense_particle_hair_is_thinned_and_covers_as_much(scene, monkeypatch):
    particle_hair(scene, 0, 0, 1.5, WHITE)
    scene.objects["Scalp"].particle_systems[0].settings.count = 60

    def hair():
        found = ShapeCache().collect(bpy.context.evaluated_depsgraph_get(), frozenset())
        return next(x.shape.positions for x in found if "Scalp" in x.names)

    whole = hair()
    monkeypatch.setitem(strands._MOST_PARTICLE_POINTS, False, len(whole) // 4)
    thinned = hair()
    assert len(thinned) == len(whole) // 4
    assert np.abs(thinned[:, 3]).sum() == pytest.approx(np.abs(whole[:, 3]).sum(), rel=1e-4)


def test_a_shape_is_kept_while_any_view_shows_it(scene):
    bpy.ops.mesh.primitive_monkey_add()
    cache, depsgraph = ShapeCache(), bpy.context.evaluated_depsgraph_get()

    def view_of(name):
        return cache.collect(depsgraph, frozenset(), where=lambda shown, _: shown.name == name)

    first, second = view_of("Cube"), view_of("Suzanne")
    assert view_of("Cube")[0].shape is first[0].shape
    cache.outdate({"Cube"})
    assert view_of("Cube")[0].shape is not first[0].shape
    monkey = weakref.ref(second[0].shape)
    assert view_of("Suzanne")[0].shape is monkey()
    del second
    assert monkey() is None
