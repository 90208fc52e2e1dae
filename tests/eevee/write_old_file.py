"""Writes tests/data/blender-3.4.blend, when Blender 3.4 runs it:

$(tools/get-blender 3.4) -b --python tests/eevee/write_old_file.py
"""

from pathlib import Path

import bpy


def new_scene(name, **bloom):
    scene = bpy.data.scenes.new(name)
    scene.eevee.use_bloom = bool(bloom)
    for key, value in bloom.items():
        setattr(scene.eevee, f"bloom_{key}", value)
    return scene


def key(scene, name, values, index=0):
    """By path, since this version refuses to insert keyframes on EEVEE's settings."""
    data = scene.animation_data or scene.animation_data_create()
    data.action = data.action or bpy.data.actions.new(scene.name)
    curve = data.action.fcurves.new(f"eevee.{name}", index=index)
    for frame, value in values.items():
        curve.keyframe_points.insert(frame, value).interpolation = "CONSTANT"


bpy.ops.wm.read_factory_settings(use_empty=True)
first = bpy.context.scene
new_scene("Day")

night = new_scene(
    "Night 夜", threshold=1.5, knee=0.25, radius=5, color=(1, 0.5, 0.25), intensity=0.125, clamp=8
)
night.render.resolution_y, night.render.resolution_percentage = 1440, 50
bpy.context.window.scene = night
bpy.data.scenes.remove(first)

keyed = new_scene("Keyed", radius=4)
key(keyed, "bloom_intensity", {1: 0.0, 11: 0.5})
key(keyed, "bloom_color", {1: 1.0, 11: 0.5}, index=1)
key(keyed, "use_bloom", {1: False, 5: True})
keyed.eevee.use_bloom = False
driver = keyed.animation_data.drivers.new("eevee.bloom_threshold").driver
driver.type, driver.expression = "SCRIPTED", "frame / 4"

twin = new_scene("Twin", radius=3)
twin.animation_data_create().action = keyed.animation_data.action

strip = new_scene("Strip", radius=2)
key(strip, "bloom_knee", {1: 0.0, 11: 1.0})
data = strip.animation_data
data.nla_tracks.new().strips.new("Knee", 1, data.action)
data.action = None

target = Path(__file__).parents[1] / "data" / "blender-3.4.blend"
bpy.context.preferences.filepaths.save_version = 0
bpy.ops.wm.save_as_mainfile(filepath=str(target), compress=True)
