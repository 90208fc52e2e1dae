"""Depth, object masks and motion on really rendered frames, with each engine."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline import Input
from bl_ext.user_default.postfx.render.result.regrade import regrader
from support import scenes, shapes
from support.pictures import effect, preset
from support.scenes import EEVEE, card, rendered

every_engine = pytest.mark.parametrize("name", ["CYCLES", EEVEE, "BLENDER_WORKBENCH"])
GREY = (0.2, 0.2, 0.2)


def grey_stage(scene, name="CYCLES", ortho=False):
    """Everything in it is the same grey, so an exposure's mask can be read off the picture."""
    scenes.stage(scene, engine=name).cycles.samples = 32
    scene.world.color = GREY
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*GREY, 1)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO" if ortho else "PERSP", 8
    return scene


def weight(scene, folder, **mask):
    api.load_preset(scene, preset())
    plain = rendered(scene, folder)
    api.load_preset(scene, preset(effect("exposure", stops=1) | {"mask": mask}))
    return rendered(scene, folder)[..., 1] / plain[..., 1] - 1


@every_engine
@pytest.mark.parametrize("ortho", [False, True])
def test_depth_is_the_distance_along_the_view_axis(scene, tmp_path, name, ortho):
    grey_stage(scene, name, ortho)
    card(scene, "Near", -3, 0, 8, 0.9, GREY)
    card(scene, "Far", 0, 0, 9, 0.9, GREY)
    found = weight(scene, tmp_path, type="depth", near=7.95, far=8.05, falloff=0)
    assert found[24, [4, 8, 32, 60]] == pytest.approx([1, 1, 0, 0], abs=0.01)
    found = weight(scene, tmp_path, type="background")
    assert found[24, [8, 32, 60]] == pytest.approx([0, 0, 1], abs=0.01)


@every_engine
@pytest.mark.parametrize("kind", ["objects", "screen_grab"])
def test_an_object_mask_is_occluded_and_anti_aliased(scene, tmp_path, name, kind):
    grey_stage(scene, name)
    chosen = card(scene, "Chosen", 0, 0, 8, 2, GREY if kind == "objects" else (9, 0, 9))
    chosen.rotation_euler.z = 0.2
    card(scene, "In Front", 0, 0, 4, 0.25, GREY)
    card(scene, "Behind", 0, 0, 12, 9, GREY)
    api.load_preset(
        scene, preset(effect("exposure", stops=1) | {"mask": {"type": kind, "objects": ["Chosen"]}})
    )
    picture = rendered(scene, tmp_path)
    found = picture[..., 1] / picture[0, 0, 1] - 1
    np.testing.assert_allclose(picture[..., 0], picture[..., 1], atol=1e-3)
    assert found[24, [2, 22, 32]] == pytest.approx([0, 1, 0], abs=0.01)
    assert found.sum() == pytest.approx(32**2 - 8**2, rel=0.02)
    assert ((found > 0.1) & (found < 0.9)).sum() > 60


@pytest.mark.parametrize("ortho", [False, True])
def test_a_pane_casts_no_shadow_and_shows_in_no_mirror(scene, tmp_path, ortho):
    grey_stage(scene, ortho=ortho)
    wall = card(scene, "Wall", 0, 0, 9, 20, GREY)
    wall.data.materials.clear()
    plain = rendered(scene, tmp_path)
    card(scene, "Pane", 0, 0, 8, 2, (50, 0, 0))
    grab = {"mask": {"type": "screen_grab", "objects": ["Pane"]}}
    api.load_preset(scene, preset(effect("exposure", stops=1) | grab))
    ratio = rendered(scene, tmp_path) / plain
    np.testing.assert_allclose(ratio[10:38, 18:46, :3], 2, atol=0.01)
    np.testing.assert_allclose(ratio[:, :14, :3], 1, atol=0.01)


def test_a_mask_follows_deformation_collections_and_one_instancers_instances(scene, tmp_path):
    grey_stage(scene)
    source = bpy.data.collections.new("Source")
    piece = card(scene, "Piece", 0, 0, 0, 0.5, GREY)
    scene.collection.objects.unlink(piece)
    source.objects.link(piece)
    for name, x in (("Chosen", -3), ("Other", -1)):
        instancer = bpy.data.objects.new(name, None)
        instancer.instance_type, instancer.instance_collection = "COLLECTION", source
        instancer.location = (x, 0, -8)
        scene.collection.objects.link(instancer)
    moved = card(scene, "Moved", 1, 0, 8, 0.5, GREY)
    push = moved.modifiers.new("Push", "DISPLACE")
    push.direction, push.mid_level, push.strength, push.show_viewport = "X", 0, 2, False
    group = bpy.data.collections.new("Group")
    group.objects.link(moved)
    found = weight(
        scene, tmp_path, type="objects", objects={"objects": ["Chosen"], "collection": "Group"}
    )
    assert found[24, [8, 24, 40, 56]] == pytest.approx([1, 0, 0, 1], abs=0.01)


@pytest.mark.parametrize("name", ["CYCLES", EEVEE])
@pytest.mark.since_4_3
def test_grease_pencil_is_in_its_mask_and_hides_that_of_what_is_behind(scene, tmp_path, name):
    scenes.stage(scene, (128, 96), name).cycles.samples = 16
    scene.view_layers[0].use_pass_z = True  # without it, Blender puts drawings in front of all
    card(scene, "Wall", 0, 0, 3, 9, (0, 0.2, 0))
    shapes.drawing(scene, 0, 0, 1.5, (0.5, 0.2, 0))
    shapes.cut_out(scene, "Lace", 0, -0.35, 1, (0, 0.2, 0.5), by="nodes")
    red, _, blue, _ = np.moveaxis(rendered(scene, tmp_path), -1, 0) / 0.5
    assert red.sum() > 200 and blue.sum() > 200
    for chosen, expected in (("Drawing", red), ("Wall", 1 - red - blue)):
        found = weight(scene, tmp_path, type="objects", objects=[chosen])
        assert np.abs(found - expected).sum() < 0.15 * red.sum(), chosen


@pytest.mark.since_4_3
def test_an_animation_of_cycles_with_grease_pencil_gets_its_effects(scene, tmp_path):
    shapes.drawing(grey_stage(scene), 0, 0, 2, GREY)
    api.add_effect(scene, "exposure").params.stops = 9
    scene.render.filepath = f"{tmp_path}/frames/"
    scenes.blender(scenes.save(tmp_path), "-a")
    assert [scenes.read(path).min() for path in (tmp_path / "frames").iterdir()] == [1, 1, 1]


def test_a_renamed_object_stays_masked_and_a_deleted_one_raises_nothing(scene, tmp_path):
    grey_stage(scene)
    chosen = card(scene, "Chosen", 0, 0, 8, 2, GREY)
    weight(scene, tmp_path, type="objects", objects=["Chosen"])
    chosen.name = 'Now "renamed"'
    assert rendered(scene, tmp_path)[24, 32, 1] == pytest.approx(0.4, abs=0.01)
    bpy.data.objects.remove(chosen)
    np.testing.assert_allclose(rendered(scene, tmp_path)[..., :3], 0.2, atol=1e-3)


def test_bloom_from_chosen_objects_alone_spreads_past_their_outline(scene, tmp_path):
    scenes.stage(scene, (128, 48))
    for name, x in (("Chosen", -2), ("Other", 2)):
        card(scene, name, x, 0, 8, 0.25, (20, 20, 20))
    source = {"type": "objects", "objects": ["Chosen"]}
    api.load_preset(scene, preset(effect("bloom", radius=16, source_mask=source)))
    picture = rendered(scene, tmp_path)[..., 0]
    assert picture[31, 32] > 0.08 and picture[31, 96] == pytest.approx(0.05, abs=1e-3)


def test_only_chosen_objects_get_an_outline(scene, tmp_path):
    scenes.stage(scene, (128, 48))
    for name, x in (("Chosen", -2), ("Other", 2)):
        card(scene, name, x, 0, 8, 0.5, (1, 1, 1))
    source = {"type": "objects", "objects": ["Chosen"]}
    api.load_preset(scene, preset(effect("outline", color=(0, 0, 0), source_mask=source)))
    is_ink = rendered(scene, tmp_path)[24, :, 0] < 0.02
    assert 6 <= is_ink[:64].sum() <= 10 and not is_ink[64:].any()


@pytest.mark.parametrize("name", ["CYCLES", EEVEE])
def test_velocity_is_in_pixels_a_frame(scene, tmp_path, name):
    scenes.with_moving_card(scenes.stage(scene, engine=name))
    api.add_effect(scene, "motion_blur")
    scene.frame_set(2)
    seen = []
    bpy.app.handlers.render_post.append(lambda *_: seen.append(regrader.last_frame.raw))
    rendered(scene, tmp_path)
    velocity = seen[0].views[""].inputs[Input.VELOCITY]
    assert velocity[24, 32, :2] == pytest.approx([0.75 / 5 * 64, 0], abs=0.1)


@every_engine
def test_a_pan_blurs_as_cycles_own_motion_blur_does(scene, tmp_path, name):
    scenes.stage(scene).cycles.samples = 256
    card(scene, "Card", 0, 0, 5, 1, (0.8, 0.8, 0.8))
    card(scene, "Wall", 0, 0, 5.01, 30, (0.1, 0.1, 0.1))
    for frame in range(4):
        scene.camera.location.x = (frame - 2) * 1.2
        scene.camera.keyframe_insert("location", frame=frame)
    scene.frame_set(2)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.5
    real = rendered(scene, tmp_path)[24, :, 0]
    scene.render.engine = name
    api.load_preset(scene, preset(effect("motion_blur", shutter=0.5), reference_height=0))
    ours = rendered(scene, tmp_path)[24, :, 0]
    assert np.abs(ours - real).max() < 0.12
    assert 12 <= ((ours > 0.13) & (ours < 0.77)).sum() <= 16


@pytest.mark.parametrize(("name", "mover"), [("CYCLES", "Card"), ("BLENDER_WORKBENCH", "Camera")])
def test_a_jump_between_constant_keys_smears_neither_frame(scene, tmp_path, name, mover):
    card(scenes.stage(scene, engine=name), "Card", 0, 0, 5, 1, (0.8, 0.8, 0.8))
    scenes.jump(scene.objects[mover], frame=3)
    api.load_preset(scene, preset(effect("motion_blur"), reference_height=0))
    for frame in (2, 3):
        scene.frame_set(frame)
        ours = rendered(scene, tmp_path)
        np.testing.assert_allclose(ours, regrader.last_frame.raw.views[""].color, atol=1e-3)


def test_depth_of_field_matches_cycles_and_is_never_doubled(scene, tmp_path):
    scenes.stage(scene, (96, 64)).cycles.samples = 256
    card(scene, "Focus", -0.5, 0, 2, 0.25, (0.8, 0.1, 0.1))
    card(scene, "Blurred", 2, 0, 10, 1.2, (0.1, 0.8, 0.1))
    dof = scene.camera.data.dof
    dof.use_dof, dof.focus_object, dof.aperture_fstop = True, scene.objects["Focus"], 0.15
    real = rendered(scene, tmp_path)
    api.load_preset(scene, preset(effect("depth_of_field")))
    ours = rendered(scene, tmp_path)
    dof.use_dof = False
    assert np.array_equal(rendered(scene, tmp_path), ours)
    bpy.ops.postfx.use_engine_focus(index=0)
    assert np.array_equal(rendered(scene, tmp_path), real)
    dof.use_dof = scene.postfx.enabled = False
    error_if_sharp = np.abs(rendered(scene, tmp_path) - real).mean()
    assert np.abs(ours - real).mean() < 0.3 * error_if_sharp


def test_an_outline_takes_no_line_from_a_bump_map(scene, tmp_path):
    scenes.stage(scene)
    wall = card(scene, "Wall", 0, 0, 5, 9, GREY)
    tree = wall.active_material.node_tree
    pattern, bump = tree.nodes.new("ShaderNodeTexVoronoi"), tree.nodes.new("ShaderNodeBump")
    surface = tree.nodes.new("ShaderNodeBsdfDiffuse")
    pattern.inputs["Scale"].default_value, bump.inputs["Distance"].default_value = 30, 5
    tree.links.new(pattern.outputs[0], bump.inputs["Height"])
    tree.links.new(bump.outputs[0], surface.inputs["Normal"])
    tree.links.new(surface.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    plain = rendered(scene, tmp_path)
    api.load_preset(scene, preset(effect("outline")))
    np.testing.assert_allclose(rendered(scene, tmp_path), plain, atol=1e-5)


def test_passes_are_asked_for_only_when_an_effect_needs_them(scene, tmp_path):
    scenes.stage(scene)
    seen = []
    for kind in ("bloom", "fog"):
        api.add_effect(scene, kind)
        rendered(scene, tmp_path)
        seen.append({key.pass_name for key in regrader.last_frame.passes.layers.channels})
    assert seen == [{"Combined"}, {"Combined", "Depth", "Mist"}]


@pytest.mark.parametrize("mode", ["OFFAXIS", "PARALLEL", "TOE"])
def test_a_pane_stands_in_its_own_place_for_each_eye(scene, tmp_path, mode):
    scenes.stage(scene).render.use_multiview = True
    stereo = scene.camera.data.stereo
    stereo.convergence_mode, stereo.interocular_distance, stereo.convergence_distance = mode, 1, 12
    card(scene, "Pane", 0, 0, 5, 1, (0.1, 0.1, 0.1))
    scenes.set_format(scene, "OPEN_EXR")
    scene.render.filepath = str(tmp_path / "seen")
    bpy.ops.render.render(write_still=True)
    grab = {"mask": {"type": "screen_grab", "objects": ["Pane"]}}
    api.load_preset(scene, preset(effect("exposure", stops=1) | grab))
    scene.render.filepath = str(tmp_path / "grabbed")
    bpy.ops.render.render(write_still=True)
    for eye in "LR":
        seen, grabbed = (scenes.read(tmp_path / f"{x}_{eye}.exr") for x in ("seen", "grabbed"))
        assert np.abs(seen - grabbed).mean() < 5e-4
