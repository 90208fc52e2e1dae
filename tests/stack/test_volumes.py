import bpy
import pytest
from mathutils import Vector

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.stack import volumes
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support import scenes
from support.pictures import effect, preset


def add_volume(scene, shape="box", **values):
    bpy.ops.postfx.add_volume(shape=shape)
    api.override(bpy.context.object, scene.postfx.effects[0], **values)
    return bpy.context.object


def layer_at(scene, *position, camera=None):
    bpy.context.view_layer.update()
    found = volumes.find_volumes(scene)
    return volumes.blend(snapshot(scene), found, camera, Vector(position)).layers[0]


@pytest.fixture
def exposed(scene):
    api.add_effect(scene, "exposure").params.stops = 1
    return scene


def test_a_box_blends_over_its_distance_in_world_units(exposed):
    volume = add_volume(exposed, stops=5)
    volume.scale.x, volume.rotation_euler.z, volume.postfx.blend_distance = 3, 1.5707963, 2
    found = [layer_at(exposed, 0, y, 0).values.stops for y in (0, 5.9, 7, 8.1)]
    assert found == pytest.approx([5, 5, 4, 1], abs=1e-4)
    assert layer_at(exposed, 3, 0, 0).values.stops == pytest.approx(4, abs=1e-4)


def test_a_sphere_has_no_corners(exposed):
    add_volume(exposed, "sphere", stops=5).postfx.blend_distance = 0
    assert layer_at(exposed, 1.9, 0, 0).values.stops == 5
    assert layer_at(exposed, 1.5, 1.5, 0).values.stops == 1


def test_volumes_apply_by_priority_and_weight_and_the_camera_last(exposed):
    high, low = add_volume(exposed, stops=8), add_volume(exposed, stops=4, mix=0.5)
    high.postfx.priority, high.postfx.weight = 1, 0.5
    layer = layer_at(exposed, 0, 0, 0)
    assert (layer.values.stops, layer.mix) == (6, 0.5)
    low.postfx.priority = 2
    assert layer_at(exposed, 0, 0, 0).values.stops == 4
    api.override(exposed.camera, exposed.postfx.effects[0], stops=-1)
    assert layer_at(exposed, 0, 0, 0, camera=exposed.camera).values.stops == -1


def test_an_override_follows_its_effect_and_touches_nothing_else(scene):
    api.add_effect(scene, "bloom").params.intensity = 2
    add_volume(scene, tint=(1, 0, 0), mode="scatter")
    api.add_effect(scene, "bloom")
    scene.postfx.effects[0].name = "Renamed"
    values = layer_at(scene, 0, 0, 0).values
    assert (values.tint, values.mode, values.intensity) == ((1, 0, 0), "scatter", 2)
    bpy.ops.postfx.remove(index=0)
    assert layer_at(scene, 0, 0, 0).values.mode == "add"


def test_a_shaders_own_settings_can_be_overridden(scene):
    source = "uniform float gain = 1.0;\nvec4 effect(vec4 color) { return color * gain; }"
    api.load_preset(scene, preset(effect("glsl", text=source, gain=2)))
    add_volume(scene, gain=4).postfx.weight = 0.5
    assert layer_at(scene, 0, 0, 0).values.gain == 3
    assert layer_at(scene, 9, 0, 0).values.gain == 2


def test_the_buttons_add_and_remove_an_override(exposed):
    bpy.ops.postfx.add_volume()
    bpy.ops.postfx.add_override(index=0, setting="stops")
    settings = bpy.context.object.postfx
    assert settings.effects[0].params.stops == 1
    bpy.ops.postfx.remove_override(key=settings.overridden[0].name)
    assert not settings.effects and not settings.overridden


def test_on_final_frames_a_walk_blends_and_a_cut_changes_the_look(scene, tmp_path):
    scenes.stage(scene)
    api.add_effect(scene, "exposure")
    add_volume(scene, stops=2).postfx.blend_distance = 2
    walker, other = scene.camera, scene.camera.copy()
    scene.collection.objects.link(other)
    api.override(other, scene.postfx.effects[0], stops=-1)
    for frame, x in ((1, 5), (2, 3), (3, 0)):
        walker.location.x = x
        walker.keyframe_insert("location", frame=frame)
    scene.timeline_markers.new("Walk", frame=1).camera = walker
    scene.timeline_markers.new("Cut", frame=4).camera = other
    scene.frame_end, scene.render.filepath = 4, f"{tmp_path}/"
    scenes.set_format(scene, "OPEN_EXR", color_depth="32")
    bpy.ops.render.render(animation=True)
    found = [scenes.read(file)[0, 0, 0] / 0.05 for file in sorted(tmp_path.iterdir())]
    assert found == pytest.approx([1, 2**1.5, 4, 0.5], rel=1e-4)
