"""Renders from a Python thread and from a debugger's prompt."""

import io
import pdb
import threading

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.render.session.session import sessions
from support import scenes
from support.pictures import to_srgb
from support.scenes import names, read
from support.situations import Witness, state_of


@pytest.fixture
def shot(scene, tmp_path):
    scenes.with_moving_card(scenes.stage(scene))
    scene.render.filepath = f"{tmp_path}/out/a"
    api.add_effect(scene, "exposure").params.stops = 2
    scene.frame_set(1)
    return scene


@pytest.mark.parametrize("options", [{"write_still": True}, {"animation": True}])
def test_a_background_render_from_a_thread_raises_there_and_writes_nothing(shot, tmp_path, options):
    before, raised = state_of(shot), []
    witness = Witness(shot, tmp_path).watch(("render_complete", "render_cancel"))

    def work():
        try:
            bpy.ops.render.render(**options)
        except RuntimeError as error:
            raised.append(str(error))

    thread = threading.Thread(target=work, name="Server")
    thread.start()
    thread.join()
    assert len(raised) == 1 and "main thread" in raised[0] and '"Server"' in raised[0]
    assert names(tmp_path / "out") == [] and state_of(shot) == before
    assert [x[0] for x in witness.events] == ["render_cancel"]
    assert scenes.rendered(shot, tmp_path)[0, 0, 0] == pytest.approx(0.2)


def at_a_prompt(*lines):
    typed = io.StringIO("\n".join(("next", *lines, "continue\n")))
    pdb.Pdb(stdin=typed, stdout=io.StringIO(), nosigint=True, readrc=False).set_trace()
    for _ in range(2):  # lines for the debugger to stop at
        pass


@pytest.mark.parametrize("has_preroll", [False, True])
def test_a_render_at_a_debuggers_prompt_ends_as_from_a_script(shot, tmp_path, has_preroll):
    if has_preroll:
        api.add_effect(shot, "trails")
    shot.frame_set(3)
    expected, before = to_srgb(scenes.rendered(shot, tmp_path)[..., :3]), state_of(shot)
    shot.frame_set(1)
    bpy.ops.render.render()  # so that the history no longer leads to frame 3
    shot.frame_set(3)
    scenes.set_format(shot, "PNG")
    shot.render.filepath = f"{tmp_path}/out/a"
    save = f"bpy.data.images['Render Result'].save_render('{(tmp_path / 'shown.png').as_posix()}')"
    at_a_prompt(f"bpy.ops.render.render(write_still=True); {save}")
    for path in (tmp_path / "out" / "a.png", tmp_path / "shown.png"):
        assert read(path)[..., :3] == pytest.approx(expected.clip(0, 1), abs=1 / 255)
    assert not sessions and state_of(shot)[-3] == before[-3]
