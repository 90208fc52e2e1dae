"""The offer of an old file's bloom, in a real window."""

import bpy

from bl_ext.user_default.postfx.library import old_bloom
from support import window
from support.samples import DATA
from support.window import press, settle, until


def test_the_status_bar_restores_it_and_undo_brings_the_offer_back(scene, capsys):
    def load():
        bpy.ops.wm.open_mainfile(filepath=str(DATA / "blender-3.4.blend"))

    bpy.app.timers.register(load)
    yield from until(lambda: bpy.data.filepath)
    yield from window.open_sidebar()
    assert not bpy.data.is_dirty
    yield from press("LEFTMOUSE", x=window.window().width - 90, y=12)
    yield from until(lambda: bpy.context.scene.postfx.effects, seconds=10)
    assert not old_bloom.is_on_offer(bpy.context.scene)
    yield from settle()
    yield from press("Z", ctrl=True)
    yield from until(lambda: not bpy.context.scene.postfx.effects, seconds=10)
    assert old_bloom.is_on_offer(bpy.context.scene)
    assert "Traceback" not in capsys.readouterr().err
