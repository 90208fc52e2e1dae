"""While a heavy scene moves under Cycles, the overlays' depth serves only where it is right."""

import bpy
import pytest

from bl_ext.user_default.postfx.geometry.depth_repair.budget import affordable
from bl_ext.user_default.postfx.geometry.depth_repair.overlay_depth import to_draw_beside
from bl_ext.user_default.postfx.geometry.extract.collect import ShapeCache
from support import scenes, shapes

GREY = (0.5, 0.5, 0.5)


@pytest.fixture
def card(scene):
    """In a scene in which each mesh is over the budget."""
    scenes.stage(scene)
    shapes.make_heavy(scenes.card(scene, "Wall", 0, 0, 9, 9, GREY))
    return shapes.make_heavy(scenes.card(scene, "Card", 0, 0, 3, 1, GREY))


def drawn(has_grid=False):
    names = to_draw_beside(bpy.context.evaluated_depsgraph_get(), ShapeCache(), has_grid)
    return names and names - {"Camera"}


def scatter(scene, made):
    holder = scenes.card(scene, "Holder", 0, 0, 5, 1, GREY)
    made.parent, holder.instance_type = holder, "VERTS"


def test_solid_meshes_and_their_instances_are_left_to_the_buffer(scene, card):
    scatter(scene, card)
    assert drawn() == {"Holder"}  # which is cheap
    card.data = scene.objects["Wall"].data = scene.objects["Holder"].data
    assert drawn() is None


def test_a_face_that_eevee_culls_spoils_the_buffer(card):
    card.active_material.use_backface_culling = True
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert to_draw_beside(depsgraph, ShapeCache(), False, is_traced=True) is not None
    assert to_draw_beside(depsgraph, ShapeCache(), False, is_traced=False) is None


def test_what_the_buffer_lacks_is_drawn(scene, card):
    hair = shapes.hair(scene, 0, 0, 4, GREY)
    hair.data.add_curves([6000])  # over the budget too
    assert hair.name not in affordable(bpy.context.evaluated_depsgraph_get(), is_at_rest=False)
    card.display_type, scene.objects["Wall"].show_in_front = "WIRE", True
    assert drawn() == {"Card", "Wall", hair.name}
    card.visible_camera = False  # as a Boolean's cutter is
    assert "Card" not in drawn()


def test_a_ground_under_the_grid_is_drawn(scene, card):
    card.location.z = 1
    assert drawn(has_grid=True) == {"Wall"}
    card.location.z, scene.objects["Wall"].rotation_euler.x = 0, 1.5
    assert drawn(has_grid=True) == {"Card"}


@pytest.mark.parametrize("mode", ["EDIT", "SCULPT", "WEIGHT_PAINT"])
def test_a_mesh_that_may_have_hidden_faces_is_drawn(card, mode):
    bpy.context.view_layer.objects.active = card
    bpy.ops.object.mode_set(mode=mode)
    found = drawn()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert found == {"Card"}


@pytest.mark.parametrize(
    "case", ["cut-out", "unseen", "indirect", "volume", "hidden emitter", "scattered hair"]
)
def test_all_is_drawn_if_the_buffer_would_mislead(scene, card, case):
    if case == "cut-out":
        shapes.cut_out(scene, "Leaf", 0, 0, 2, GREY)
    elif case == "unseen":
        card.visible_camera = False
    elif case == "indirect":
        scene.collection.objects.unlink(card)
        scene.collection.children.link(bpy.data.collections.new("Bounce"))
        bpy.data.collections["Bounce"].objects.link(card)
        bpy.context.view_layer.layer_collection.children["Bounce"].indirect_only = True
    elif case == "hidden emitter":
        card.modifiers.new("Hair", "PARTICLE_SYSTEM")
        card.show_instancer_for_viewport = False
    elif case == "volume":
        tree = card.active_material.node_tree
        output = tree.get_output_node("ALL")
        tree.links.remove(output.inputs["Surface"].links[0])
        tree.links.new(tree.nodes.new("ShaderNodeVolumeScatter").outputs[0], output.inputs[1])
    else:
        scatter(scene, shapes.hair(scene, 0, 0, 4, GREY))
    assert drawn() is None
