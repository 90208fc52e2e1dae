import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.pipeline.graph.curve_param import HANDLES, evaluate
from bl_ext.user_default.postfx.stack.edit import copy_paste, operations
from bl_ext.user_default.postfx.stack.fields.curves import tidy
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import effect, noise, preset, run, to_linear, to_srgb

BENT = {
    "red": [[0.0, 0.1], [0.4, 0.6, "vector"], [1.0, 0.9]],
    "combined": [[0.0, 0.0], [0.3, 0.2], [0.7, 0.85, "auto_clamped"], [1.0, 1.0]],
}


@pytest.fixture
def bent(scene):
    api.load_preset(scene, preset(effect("curves", curves=BENT)))
    return scene


def mapping(scene, index=0):
    return scene.postfx.effects[index].curves.curves.nodes[0].mapping


def stored(scene, index=0):
    return api.dump_preset(scene)["effects"][index]["params"]["curves"]


def drag(scene, index=0):
    """What the widget does."""
    mapping(scene, index).curves[1].points.new(0.5, 0.75)
    mapping(scene, index).update()


def test_random_curves_have_the_shape_that_blender_gives_them(scene):
    random, x = np.random.default_rng(5), np.linspace(-0.25, 1.25, 97)
    for _ in range(60):
        places = np.sort(random.choice(11, random.integers(2, 7), replace=False)) / 10
        points = [[place, random.random(), str(random.choice(HANDLES))] for place in places]
        given = {"combined": points, "extrapolate": bool(random.integers(2))}
        api.load_preset(scene, preset(effect("curves", curves=given)))
        curves = snapshot(scene).layers[0].values.curves
        blenders = mapping(scene)
        blenders.use_clip = False
        expected = np.array([blenders.evaluate(blenders.curves[3], place) for place in x])
        sane = abs(expected) < 100  # past an upright end handle, Blender's jumps by thousands
        ours = evaluate(curves.combined, x, curves.extrapolate)
        np.testing.assert_allclose(
            ours[sane], expected[sane], atol=0.01, rtol=0.01, err_msg=str(given)
        )


def test_the_combined_curve_comes_first_and_both_work_on_srgb_values():
    source = noise(16, 16, peak=60) * noise(16, 16, seed=1) ** 4
    given = {"combined": [[0, 0.1], [1, 0.9]], "blue": [[0, 0], [1, 0.5]]}
    expected = to_linear((0.1 + 0.8 * to_srgb(source[..., :3])) * [1, 1, 0.5])
    result = run(source, "curves", curves=given)
    np.testing.assert_allclose(result[..., :3], expected, rtol=1e-3, atol=1e-5)


def test_a_preset_comes_back_as_it_was_and_an_edit_is_read(bent):
    assert stored(bent) == BENT
    evaluated = bent.evaluated_get(bpy.context.evaluated_depsgraph_get())
    before = snapshot(evaluated)
    assert before == snapshot(bent)
    drag(bent)
    assert stored(bent)["green"] == [[0, 0], [0.5, 0.75], [1, 1]]
    assert snapshot(evaluated) == snapshot(bent) != before


def test_it_survives_save_and_load(bent, tmp_path):
    path = str(tmp_path / "curves.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    drag(bent)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert stored(bpy.context.scene) == BENT


def test_undo_brings_back_a_point_and_a_deleted_effect(bent):
    bpy.ops.ed.undo_push(message="Start")
    drag(bpy.context.scene)
    bpy.ops.ed.undo_push(message="Drag")
    operations.remove(bpy.context.scene, 0)
    tidy(bpy.data.scenes)
    bpy.ops.ed.undo_push(message="Delete")
    bpy.ops.ed.undo()
    assert "green" in stored(bpy.context.scene)
    bpy.ops.ed.undo()
    assert stored(bpy.context.scene) == BENT


def test_a_duplicate_has_curves_of_its_own(bent):
    copy_paste.duplicate(bent, 0)
    drag(bent, 0)
    assert stored(bent, 1) == BENT != stored(bent, 0)


@pytest.mark.parametrize("kind", ["EMPTY", "LINK_COPY", "FULL_COPY"])
def test_a_copied_scene_gets_curves_of_its_own(bent, kind):
    bpy.ops.scene.new(type=kind)
    (copy,) = set(bpy.data.scenes) - {bent}
    tidy(bpy.data.scenes)
    drag(bent)
    assert stored(copy) == BENT
    bpy.data.scenes.remove(copy)
    tidy(bpy.data.scenes)
    assert len(bpy.data.node_groups) == 1


def test_resetting_in_a_copied_scene_leaves_the_original_alone(bent):
    copy = bent.copy()
    operations.reset(copy, 0)
    assert (stored(copy), stored(bent)) == ({}, BENT)


def test_no_node_group_is_left_behind(bent):
    for _ in range(3):
        api.load_preset(bent, api.dump_preset(bent))
    assert len(bpy.data.node_groups) == 1
    operations.remove(bent, 0)
    tidy(bpy.data.scenes)
    assert not bpy.data.node_groups


def test_reading_makes_no_data_and_a_deleted_node_group_is_replaced(bent):
    bpy.data.node_groups.remove(bpy.data.node_groups[0])
    assert snapshot(bent).is_idle
    run(noise(2, 2), "curves", curves=BENT)
    assert not bpy.data.node_groups
    tidy(bpy.data.scenes)
    assert len(mapping(bent).curves[3].points) == 2


def test_points_outside_the_square_are_kept(scene):
    wide = {"combined": [[-0.5, 0.0], [2.0, 1.5]], "extrapolate": False}
    api.load_preset(scene, preset(effect("curves", curves=wide)))
    assert stored(scene) == wide


def test_points_above_each_other_make_a_step():
    source = noise(16, 16)
    step = [[0, 0, "vector"], [0.5, 0, "vector"], [0.5, 1, "vector"], [1, 1, "vector"]]
    result, level = run(source, "curves", curves=step)[..., :3], to_srgb(source[..., :3])
    clear = abs(level - 0.5) > 0.005
    np.testing.assert_allclose(result[clear], (level > 0.5)[clear], atol=1e-5)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([[0, 0]], "2 to 256 points"),
        ([[0, 0]] * 257, "2 to 256 points"),
        ([0, 1], r"\[x, y\]"),
        ([[0, 0], [1, "a"]], "numbers"),
        ([[0, 0], [1, float("nan")]], "numbers"),
        ([[0, 0], [1, 1, "smooth"]], "auto_clamped"),
        ({"luma": []}, "unknown key"),
        ({"extrapolate": 1}, "true or false"),
    ],
)
def test_a_bad_preset_is_refused_with_its_cause(given, cause):
    with pytest.raises(api.PostFXError, match=cause):
        run(noise(2, 2), "curves", curves=given)
