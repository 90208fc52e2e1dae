"""The handlers: F12, Ctrl+F12, `-f`, `-a` and scripts all come through here."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from ...host import handlers, main_thread, temp_data
from ...host.handlers import Others
from ...host.workarounds import render_result, script_trace
from ...library import hot_reload
from ..frame import preroll, temp_settings
from ..result.image_editor_overlay import cover
from ..result.regrade import shown
from ..sequencer.scene_strips import SceneStrips
from ..sequencer.strip_history import takes
from ..sequencer.strips import has_effects, shots_of
from . import argv
from .launch_mode import Caller
from .session import Render, renders

Hook = Callable[..., None]

_STARTS = ("render_init", "render_pre")

_hooks: list[tuple[str, Hook]] = []
_slots_before_undo: list[int] = []


def _on(*events: str) -> Callable[[Hook], Hook]:
    def add(hook: Hook) -> Hook:
        _hooks.extend((event, persistent(hook)) for event in events)
        return hook

    return add


def _before_others(event: str) -> Callable[[Hook], Hook]:
    """The hook gets the list's other handlers, and the script that waits for Blender, if any."""

    def add(hook: Hook) -> Hook:
        def handler(*arguments: object) -> None:
            others = Others(event, handler, arguments)
            if arguments and temp_data.is_copy(arguments[0]):  # of an edit, in one of its frames
                others.withhold()
                return
            if event in _STARTS:
                register()  # a script may have cleared a list, or put its own handler first
            hook(others, sys._getframe().f_back, *arguments)

        _on(event)(handler)
        return hook

    return add


@_before_others("render_init")
def _on_init(others: Others, script: FrameType | None, scene: Scene, *_: object) -> None:
    if renders and not renders[-1].has_begun:
        render_result.note_render()
        renders[-1].on_init(others, None)
        return
    caller = Caller.of(script)
    if renders and renders[-1].work.is_in_frame:
        if strips := _strips_with(scene):
            strips.on_init(scene)
        return
    if _is_for_preview(scene, script):
        return
    while renders and _is_left_over(renders[-1], caller):
        main_thread.run(lambda: renders[-1].let_go(may_render=False))
    frames = argv.given.next_render(scene) if caller is Caller.COMMAND_LINE else None
    argv.given.is_cancelled &= caller is Caller.COMMAND_LINE
    shown.forget()
    render_result.note_render()
    if scene.postfx.effects or scene.sequence_editor:
        others.call()  # they may change the effects, too
        if render := _begin(scene, script):
            render.on_init(others, frames)
        elif main_thread.is_current():  # a script's own handler may still read the shaders
            hot_reload.before_render()


@_before_others("render_pre")
def _on_pre(others: Others, script: FrameType | None, scene: Scene, *_: object) -> None:
    is_strip = (renders and renders[-1].work.is_in_frame) or _is_for_preview(scene, script)
    if strips := _strips_with(scene):
        strips.on_pre(others)
    elif render := _render_of(scene) or (not is_strip and _begin(scene, script)):
        render.on_pre(others)


@_before_others("frame_change_pre")
@_before_others("frame_change_post")
def _on_frame_change(
    others: Others, script: FrameType | None, scene: Scene, depsgraph: Depsgraph | None = None
) -> None:
    if render := _render_of(scene):
        render.on_frame_change(others, depsgraph)
    elif renders and renders[-1].work.is_in_frame:
        if strips := _strips_with(scene):
            strips.on_evaluation(others, depsgraph)
    elif depsgraph and depsgraph.mode == "RENDER" and bpy.app.background and _is_unhooked():
        if render := _begin(scene, script):
            render.refuse("A script has cleared both the render_init and the render_pre handlers")
        register()


@_before_others("render_stats")
def _on_stats(others: Others, _: object, text: object = None, *__: object) -> None:
    if renders and renders[-1].work.is_in_frame:
        renders[-1].on_stats(others, text)


@_before_others("render_post")
def _on_post(others: Others, _: object, scene: Scene, *__: object) -> None:
    if render := _render_of(scene):
        render.on_post(others)
    elif strips := _strips_with(scene):
        strips.on_post()


@_before_others("render_write")
def _on_write(others: Others, _: object, scene: Scene, *__: object) -> None:
    if render := _render_of(scene):
        render.on_write(others)


@_before_others("render_complete")
def _on_complete(others: Others, _: object, scene: Scene, *__: object) -> None:
    if render := _render_of(scene):
        render.on_end(others, is_cancelled=False)
    elif strips := _strips_with(scene):
        strips.on_end(is_cancelled=False)
    elif not (renders or bpy.app.background):
        shown.note_plain_render(scene)


@_before_others("render_cancel")
def _on_cancel(others: Others, _: object, scene: Scene, *__: object) -> None:
    if render := _render_of(scene):
        render.on_end(others, is_cancelled=True)
    elif strips := _strips_with(scene):
        strips.on_end(is_cancelled=True)


@_on("save_pre")
def _before_save(*_: object) -> None:
    for render in reversed(renders):
        render.on_save(is_over=False)
    if not renders:
        preroll.remember_shot_starts()


@_on("save_post", "save_post_fail")
def _after_save(*_: object) -> None:
    for render in renders:
        render.on_save(is_over=True)


@_on("load_pre", "exit_pre")
def _on_leaving(*_: object) -> None:
    main_thread.stop_answering()
    shown.forget()
    cover.forget()
    preroll.history.forget()
    takes.forget()


@_on("load_post")
def _on_load(*_: object) -> None:
    _recover()
    preroll.remember_shot_starts()


@_on("undo_pre", "redo_pre")
def _before_undo(*_: object) -> None:
    _slots_before_undo[:] = render_result.slots()


@_on("undo_post", "redo_post")
def _after_undo(*_: object) -> None:
    render_result.renumber(_slots_before_undo)
    _recover()


def _recover() -> None:
    """Blender has ended any render's job first."""
    while renders:
        renders[-1].abandon()
    for scene in bpy.data.scenes:
        temp_settings.recover(scene)


@_on("depsgraph_update_post")
def _on_edit(*_: object) -> None:
    shown.note_edit()


@_on("composite_post")
def _on_composite(*_: object) -> None:
    shown.note_composite()


def _render_of(scene: Scene) -> Render | None:
    return renders[-1] if renders and renders[-1].scene == scene else None


def _strips_with(scene: Scene) -> SceneStrips | None:
    """Those of the edit under way, if its sequencer is rendering `scene`."""
    is_strip = renders and renders[-1].work.is_in_frame and scene in renders[-1].work.strips
    return renders[-1].work.strips if is_strip else None


def _is_for_preview(scene: Scene, script: FrameType | None) -> bool:
    """A sequencer's preview renders strips as it draws, with their own sequencers turned off."""
    if bpy.app.background or script or not main_thread.is_current() or scene.render.use_sequencer:
        return False
    edits = (x for x in bpy.data.scenes if x.render.sequencer_gl_preview == "RENDERED")
    return any(scene in shots_of(edit) for edit in edits)


def _is_left_over(render: Render, caller: Caller) -> bool:
    """Where Blender gives up at once, as for a video of an odd width, it calls no last handler.

    Only scripts start one render within another, so a second of any other kind ends the first.
    """
    return render.has_ended or (render.caller is caller and caller is not Caller.SCRIPT)


def _is_unhooked() -> bool:
    starts = ((event, hook) for event, hook in _hooks if event in _STARTS)
    return all(hook not in handlers.listed(event) for event, hook in starts)


def _begin(scene: Scene, script: FrameType | None) -> Render | None:
    """A scene with no effect that could be on takes Blender's own path."""
    if not has_effects(scene):
        return None
    render = Render(scene, Caller.of(script))

    def on_return() -> None:
        render.let_go()
        if render.steps.error:
            raise script_trace.fail(f"PostFX: {render.steps.error}")

    def on_interrupt() -> None:
        render.steps.is_cancelled = True

    if script and render.caller is Caller.SCRIPT:
        script_trace.on_return(script, on_return, on_interrupt)
    return render


def keep_up() -> None:
    """With a window, nothing tells us that a render's job has let go."""
    if bpy.app.is_job_running("RENDER"):
        return
    if _is_unhooked():
        register()
    if not renders:
        shown.keep_up()
    elif renders[-1].caller is Caller.JOB and renders[-1].has_begun:
        renders[-1].let_go()


def register() -> None:
    for event, hook in _hooks:
        if event.startswith(("render_", "frame_change")) or hook not in handlers.listed(event):
            handlers.put_first(event, hook)
        if event == "render_stats" and _would_risk_a_freeze():
            handlers.remove(event, hook)


def _would_risk_a_freeze() -> bool:
    """In a job Cycles calls `render_stats` with its scene locked, and so waits for the GIL, while
    an image editor may wait for that lock with the GIL. Only an empty list is safe from that.
    """
    return bpy.app.is_job_running("RENDER") and not handlers.has_others("render_stats")


def unregister() -> None:
    while renders:
        renders[-1].let_go(may_render=False)
    _on_leaving()
    for event, hook in _hooks:
        handlers.remove(event, hook)
