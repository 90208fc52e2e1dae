"""Real productions: other add-ons' handlers, edits, layers, libraries, working spaces."""

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest

from bl_ext.user_default.postfx import api, cli
from support import scenes
from support.pictures import effect, flat, preset, to_srgb
from support.scenes import EEVEE, card, names, read, rendered

GREY = (0.05, 0.05, 0.05)


def masked(**mask):
    return preset(effect("exposure", stops=1) | {"mask": mask})


def strips_of(scene):
    editor = scene.sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


@pytest.mark.parametrize("event", ["render_pre", "frame_change_pre", "frame_change_post"])
def test_a_handler_that_names_each_frame_gets_finished_frames(scene, tmp_path, event):
    scenes.stage(scene).render.filepath = f"{tmp_path}/"
    api.add_effect(scene, "exposure").params.stops = 2

    def name_frame(*_):
        folder = scene.render.filepath.rpartition("/")[0]
        scene.render.filepath = f"{folder}/take{scene.frame_current}_#"

    getattr(bpy.app.handlers, event).append(name_frame)
    bpy.ops.render.render(animation=True)
    assert names(tmp_path) == ["take1_1.png", "take2_2.png", "take3_3.png"]
    for name in names(tmp_path):
        assert read(tmp_path / name)[0, 0, 0] == pytest.approx(to_srgb(0.2), abs=1 / 255)


def test_an_edit_gets_its_own_effects_after_its_strips_own(scene, tmp_path):
    scenes.stage(scene)
    edit = scenes.stage(bpy.data.scenes.new("Edit"))
    strips_of(edit).new_scene("Shot", scene, 1, 1)
    edit.render.filepath = "//out/"
    api.add_effect(edit, "exposure").params.stops = 3
    api.add_effect(scene, "exposure").params.stops = -1
    scenes.blender(scenes.save(tmp_path), "-S", "Edit", "-a")
    found = [read(tmp_path / "out" / name)[0, 0, 0] for name in names(tmp_path / "out")]
    assert found == pytest.approx([to_srgb(0.2)] * 3, abs=1 / 255)


def composite_layers(scene, both):
    """Cards A and B in a view layer each. The compositor shows B's, with `both` over A's."""
    scenes.stage(scene)
    second = scene.view_layers.new("Second")
    for name, x, hidden_in in (("A", -1, second), ("B", 1, scene.view_layers[0])):
        collection, made = bpy.data.collections.new(name), card(scene, name, x, 0, 5, 0.5, GREY)
        scene.collection.objects.unlink(made)
        collection.objects.link(made)
        scene.collection.children.link(collection)
        hidden_in.layer_collection.children[name].exclude = True
    tree, source, result = scenes.compositor(scene)
    source.layer = "Second"
    over = tree.nodes.new("CompositorNodeAlphaOver")
    pictures = [socket for socket in over.inputs if socket.type == "RGBA"]
    tree.links.new(source.outputs[0], pictures[1])
    if both:
        first = tree.nodes.new("CompositorNodeRLayers")
        first.scene, first.layer = scene, scene.view_layers[0].name
        tree.links.new(first.outputs[0], pictures[0])
    tree.links.new(over.outputs[0], result)


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize(
    "mask", [{"type": "foreground"}, {"type": "objects", "objects": ["A", "B"]}]
)
def test_depth_and_masks_are_those_of_the_composited_layers(scene, tmp_path, both, mask):
    composite_layers(scene, both)
    api.load_preset(scene, masked(**mask))
    found = rendered(scene, tmp_path)[24, [19, 32, 45], 0] / 0.05
    assert found == pytest.approx([2 if both else 1, 1, 2], abs=0.01)


@pytest.mark.parametrize("far", ["A", "B"])
def test_a_layer_beyond_the_artists_mist_keeps_its_depth(scene, tmp_path, far):
    composite_layers(scene, both=True)
    scene.objects[far].location *= 2
    scene.view_layers[0].use_pass_mist, mist = True, scene.world.mist_settings
    mist.start, mist.depth = 0, 7
    api.load_preset(scene, masked(type="foreground"))
    found = rendered(scene, tmp_path)[24, [19, 32, 45], 0] / 0.05
    assert found == pytest.approx([2, 1, 2], abs=0.01)


@pytest.mark.parametrize("kind", ["objects", "screen_grab"])
def test_a_linked_object_is_not_its_local_namesake(scene, tmp_path, kind):
    scenes.stage(scene)
    twin = card(scene, "Twin", 1, 0, 5, 0.5, GREY)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {twin})
    twin.location.x = -1
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, loaded):
        loaded.objects = ["Twin"]
    scene.collection.objects.link(loaded.objects[0])
    api.load_preset(scene, masked(type=kind, objects=[loaded.objects[0].name_full]))
    assert rendered(scene, tmp_path)[24, [19, 45], 0] / 0.05 == pytest.approx([1, 2], abs=0.01)


def test_a_scripts_loop_of_stills_has_trails_which_stay_in_their_scene(scene, tmp_path):
    scenes.stage(scene)
    flash = card(scene, "Flash", 0, 0, 5, 9, (1.05, 1.05, 1.05))
    api.load_preset(scene, preset(effect("trails", persistence=0.5)))
    rendered(scene, tmp_path)
    flash.hide_render, other = True, scene.copy()
    for shot, frame, light in ((scene, 2, 0.55), (scene, 2, 0.55), (other, 3, 0.05)):
        shot.frame_set(frame)
        assert rendered(shot, tmp_path)[0, 0, 0] == pytest.approx(light, abs=1e-3)


@pytest.mark.parametrize("dither", [0, 1])
@pytest.mark.parametrize("file_format", ["PNG", "OPEN_EXR"])
def test_colours_are_right_in_the_files_working_space(scene, tmp_path, file_format, dither):
    if hasattr(bpy.data, "colorspace"):  # Blender 4 has only Rec. 709
        bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=False)
    scene = scenes.stage(bpy.context.scene)
    card(scene, "Card", 0, 0, 5, 9, (0.5, 0.2, 0.1))
    scenes.set_format(scene, file_format)
    scene.render.filepath, scene.render.dither_intensity = str(tmp_path / "still"), dither
    means = []
    for stack in (preset(), preset(effect("exposure", stops=1e-4))):
        api.load_preset(scene, stack)
        bpy.ops.render.render(write_still=True)
        means.append(read(next(tmp_path.iterdir())).mean(axis=(0, 1)))
    np.testing.assert_allclose(*means, atol=1 / 255)


@pytest.mark.parametrize("shading", ["solid", "rendered"])
def test_a_playblast_is_framed_as_the_final_frame(scene, tmp_path, shading):
    scenes.stage(scene, engine=EEVEE).camera.data.shift_x = 0.1
    card(scene, "Card", 0, 0, 5, 1, (1, 1, 1))
    options = ["--frames", "1", "--output", str(tmp_path / "blast.png")]
    assert cli.main(["render", "--viewport", shading, *options]) == 0
    columns = np.flatnonzero(read(tmp_path / "blast.png")[24, :, 0] > 0.55)
    assert (columns.min(), columns.max()) == pytest.approx((13, 38), abs=1)


def test_apply_reads_a_z_channel_as_depth_and_refuses_a_gap_in_a_video(scene, tmp_path, capsys):
    pixels = flat(16, 16, (0.25, 0.25, 0.25, 7))
    image = oiio.ImageBuf(pixels)
    image.specmod().channelnames, image.specmod().alpha_channel = ("R", "G", "B", "Z"), -1
    for number in (1, 2, 30):
        image.write(str(tmp_path / f"{number}.exr"))
    stack = ["--preset", str(scenes.write_preset(tmp_path, masked(type="depth", near=6, far=8)))]
    assert (
        cli.main(["apply", str(tmp_path / "1.exr"), *stack, "--output", f"{tmp_path}/o/a.png"]) == 0
    )
    assert read(tmp_path / "o" / "a.png")[0, 0, 0] == pytest.approx(to_srgb(0.5), abs=1.5 / 255)
    assert cli.main(["apply", str(tmp_path), *stack, "--output", f"{tmp_path}/o/a.mp4"]) == 1
    assert "lack frame 3" in capsys.readouterr().err
