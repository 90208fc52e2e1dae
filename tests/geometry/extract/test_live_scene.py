"""A viewport collects only what has changed, and leaves the smallest objects to the engine."""

import bpy
import pytest

from bl_ext.user_default.postfx.geometry.extract import live_scene
from bl_ext.user_default.postfx.geometry.extract.collect import ShapeCache
from bl_ext.user_default.postfx.geometry.extract.live_scene import (
    Budget,
    ChangeLog,
    LiveScene,
    SceneSource,
)
from support import scenes, shapes

GREY = (0.5, 0.5, 0.5)


class View:
    def __init__(self, scene):
        scenes.stage(scene)
        self.cards = {
            name: scenes.card(scene, name, 0, 0, 5, size, GREY)
            for name, size in (("Small", 1), ("Large", 3), ("Medium", 2))
        }
        self.changes, self._shapes, self._scene = ChangeLog(), ShapeCache(), LiveScene()

    def update(self, budget=Budget.AT_REST):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        source = SceneSource(depsgraph, None, self._shapes, self.changes, "")
        return self._scene.update(source, budget, frozenset(), with_normals=False)


@pytest.fixture
def view(scene):
    return View(scene)


def by_name(collected):
    return {min(group.names): group for group in collected.groups}


def test_only_a_changed_object_is_collected_again(view):
    first = view.update()
    assert first.is_exact and view.update(Budget.CHANGING) is first
    view.cards["Small"].location.x = 7
    view.changes.note(["Small"])
    before, after = by_name(first), by_name(view.update(Budget.CHANGING))
    assert [name for name in after if after[name] is not before[name]] == ["Small"]
    assert after["Small"].shape is before["Small"].shape
    assert after["Small"].matrices[0].translation.x == 7


def test_a_deleted_object_goes(view):
    view.update()
    bpy.data.objects.remove(view.cards["Large"])
    view.changes.note([])
    assert by_name(view.update()).keys() == {"Small", "Medium"}


def test_of_too_many_changes_the_largest_come_first_and_no_mesh_is_read_again(view, monkeypatch):
    monkeypatch.setattr(live_scene, "MOST_CHANGED", 2)
    small = id(by_name(view.update())["Small"].shape)
    view.changes.note_all()
    changing = view.update(Budget.CHANGING)
    assert by_name(changing).keys() == {"Large", "Medium"}
    assert changing.is_behind and not changing.is_exact
    resting = view.update()
    assert resting.is_exact and id(by_name(resting)["Small"].shape) == small


def test_a_scene_that_is_too_large_keeps_its_largest_objects(view, monkeypatch):
    monkeypatch.setattr(live_scene, "MOST_CORNERS", 8)
    limited = view.update()
    assert by_name(limited).keys() == {"Large", "Medium"}
    assert not (limited.is_whole or limited.is_behind)
    assert len(view.update(Budget.NONE).groups) == 3


def test_too_many_instances_cost_no_object_its_place(view, monkeypatch):
    monkeypatch.setattr(live_scene, "MOST_PLACEMENTS", 20)
    holder = shapes.make_heavy(view.cards["Large"])
    view.cards["Small"].parent, holder.instance_type = holder, "VERTS"
    limited = view.update()
    assert frozenset({"Medium"}) in [group.names for group in limited.groups]
    assert sum(len(group.matrices) for group in limited.groups) <= 20 and not limited.is_whole


def test_a_heavy_mesh_in_edit_mode_keeps_its_last_shape_until_rest(view, monkeypatch):
    monkeypatch.setattr(live_scene, "MOST_EDITED_CORNERS", 3)
    before = by_name(view.update())["Large"]
    bpy.context.view_layer.objects.active = view.cards["Large"]
    bpy.ops.object.mode_set(mode="EDIT")
    view.changes.note(["Large"])
    changing, resting = view.update(Budget.CHANGING), view.update()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert changing.is_behind and by_name(changing)["Large"] is before
    assert resting.is_exact and by_name(resting)["Large"] is not before


@pytest.mark.parametrize("add", [shapes.hair, shapes.points])
def test_strands_call_for_the_engines_depth(view, scene, add):
    add(scene, 0, 0, 4, GREY)
    collected = view.update()
    assert collected.is_whole and not collected.is_exact
