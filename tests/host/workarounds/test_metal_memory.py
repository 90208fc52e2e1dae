"""Only Metal needs the render steps. Here they must run, and disturb nothing."""

import bpy
import numpy as np

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.host.workarounds import metal_memory
from support import scenes
from support.pictures import effect, noise, preset


def state():
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    spaces = [area.spaces.active for area in areas if area.type == "VIEW_3D"]
    return bpy.data.scenes.keys(), [(x.shading.type, x.overlay.show_overlays) for x in spaces]


def test_a_processor_keeps_its_history_and_the_file_its_settings(scene):
    def last_frame(between):
        processor = api.Processor(preset(effect("trails")))
        processor.process(noise(8, 8, peak=9), frame=1)
        between()
        return processor.process(noise(8, 8), frame=2)

    before = state()
    assert np.array_equal(last_frame(metal_memory.take_render_steps), last_frame(lambda: None))
    assert state() == before


def test_a_render_goes_on(scene, tmp_path):
    scenes.with_moving_card(scenes.stage(scene, (16, 12)))
    api.add_effect(scene, "exposure").params.stops = 1
    steps = []

    def frames(name):
        scene.render.filepath = f"{tmp_path / name}/"
        bpy.ops.render.render(animation=True)
        return [scenes.read(path) for path in sorted((tmp_path / name).iterdir())]

    plain = frames("plain")
    bpy.app.handlers.render_post.append(lambda *_: steps.append(metal_memory.take_render_steps()))
    assert np.array_equal(frames("stepped"), plain)
    assert len(steps) == len(plain) == 3
