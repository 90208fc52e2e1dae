"""Builds a film of three shots that share one look, and an edit that renders it to a video.

blender -b --python tools/film.py -- FOLDER [PERCENT] [FRAMES_PER_SHOT]
blender -b FOLDER/film.blend -S Edit -a
"""

import math
import sys
from pathlib import Path
from typing import Any

import bpy

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.host import compat
from bl_ext.user_default.postfx.host.temp_data import assign

sys.path.append(str(Path(__file__).parent))
import demo_scene

SHOW = [
    {"type": "bloom", "params": {"intensity": 0.12}},
    {"type": "vignette"},
    {"type": "white_balance", "params": {"temperature": 7400}},
    {"type": "tone_map", "params": {"method": "aces"}},
    {"type": "film_grain", "mix": 0.3},
]
FAREWELL = [{"type": "color_adjust", "params": {"saturation": 0.0, "contrast": 1.15}}]
# Each shot: where its camera starts and ends, its lens, its own effects, and its overrides.
SHOTS: dict[str, Any] = {
    "Wide": (
        ((-1.8, -8.5, 1.4), (-1.2, -7.2, 1.2)),
        32,
        [{"type": "fog", "params": {"distance": 70, "color": [0.45, 0.2, 0.2], "background": 0}}],
        {},
    ),
    "Close": (
        ((1.2, -4.2, 1.3), (0.6, -4.4, 1.4)),
        70,
        [{"type": "depth_of_field"}],
        {"White Balance.temperature": 5200},
    ),
    "Spark": (
        ((-2.4, -4.0, 2.2), (-2.4, -4.0, 2.2)),
        42,
        [{"type": "trails", "params": {"persistence": 0.6}}],
        {"Bloom.intensity": 0.3},
    ),
}


def add_shot(name: str, stage: Any, show: Path, length: int) -> Any:
    """A scene of its own, with the set's objects and a camera."""
    places, lens, own, overrides = SHOTS[name]
    shot = stage.copy()
    shot.name, shot.frame_end = name, length
    shot.camera = camera = stage.camera.copy()
    camera.name, camera.data = name, camera.data.copy()
    shot.collection.objects.link(camera)
    camera.animation_data_clear()
    for frame, camera.location in zip((1, length), places, strict=True):
        camera.keyframe_insert("location", frame=frame)
    camera.data.lens, camera.data.dof.focus_object = lens, bpy.data.objects["Head"]
    api.load_preset(shot, {"effects": own})
    look = api.add_effect(shot, "look")
    look.name, look.params.file = "Show", f"//{show.name}"
    api.override(shot, look, **overrides)
    return shot


def add_edit(shots: list[Any], farewell: Path, length: int) -> Any:
    """A cut, a cross-fade, and a look strip that drains the colour at the end."""
    edit: Any = bpy.data.scenes.new("Edit")
    sizes = ("resolution_x", "resolution_y", "resolution_percentage", "fps")
    assign(edit.render, {name: getattr(shots[0].render, name) for name in sizes})
    assign(edit.render.image_settings, compat.format_settings("FFMPEG"))
    assign(edit.render.ffmpeg, {"format": "MPEG4", "codec": "H264"})
    edit.render.filepath = "//film.mp4"

    strips, fade = compat.strips(edit), math.ceil(length / 3)
    starts = (1, 1 + length, 1 + 2 * length - fade)
    cut = [
        strips.new_scene(shot.name, shot, channel, start)
        for shot, channel, start in zip(shots, (1, 1, 2), starts, strict=True)
    ]
    compat.new_effect_strip(edit, "Fade", "CROSS", 3, (starts[2], starts[2] + fade), *cut[1:])
    edit.frame_end = last = starts[2] + length - 1

    look = api.add_effect(edit, "look")
    look.name, look.params.file = "Farewell", f"//{farewell.name}"
    strip = api.add_look_strip(edit, look, last - fade, last)
    for frame, strip.blend_alpha in ((last - fade, 0.0), (last, 1.0)):
        strip.keyframe_insert("blend_alpha", frame=frame)
    return edit


def build(folder: Path, percent: int = 50, length: int = 24) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    show, farewell, blend = (folder / x for x in ("show.json", "farewell.json", "film.blend"))
    api.write_preset(show, {"effects": SHOW})
    api.write_preset(farewell, {"effects": FAREWELL})
    stage = demo_scene.build()
    render = stage.render
    for side in ("resolution_x", "resolution_y"):  # a video's must be even
        setattr(render, side, 2 * round(getattr(render, side) * percent / 200))
    render.resolution_percentage = 100
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))  # "//" starts here
    add_edit([add_shot(name, stage, show, length) for name in SHOTS], farewell, length)
    blend.unlink()  # or it would stay as a backup
    bpy.ops.wm.save_mainfile()
    return blend


if __name__ == "__main__":
    target, *numbers = sys.argv[sys.argv.index("--") + 1 :]
    build(Path(target).absolute(), *map(int, numbers))
