"""A render engine that renders nothing. Some things only an engine may do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

import bpy
from bpy.types import Depsgraph, RenderEngine, Scene

from .. import handlers
from ..console import captured_console
from ..errors import PostFXError
from ..temp_data import in_scene, overridden, scratch_scene

Work = Callable[[RenderEngine], None]


@contextmanager
def registered(work: Work) -> Iterator[dict[str, Any]]:
    """Gives the render settings under which a frame calls `work`, and does nothing else."""

    class StandIn(RenderEngine):
        bl_idname = bl_label = "POSTFX_STAND_IN"
        bl_use_postprocess = False

        def render(self, depsgraph: Depsgraph) -> None:  # type: ignore[override]
            """Blender calls this for each view layer that is on."""

        def render_frame_finish(self) -> None:
            work(self)

    plain = dict.fromkeys(("use_single_layer", "use_freestyle", "use_stamp"), False)
    bpy.utils.register_class(StandIn)
    try:
        yield {"engine": StandIn.bl_idname, **plain}
    finally:
        bpy.utils.unregister_class(StandIn)


@contextmanager
def as_engine(scene: Scene, work: Work) -> Iterator[None]:
    with registered(work) as settings, overridden(scene.render, **settings), _layers_off(scene):
        yield


@contextmanager
def _layers_off(scene: Scene) -> Iterator[None]:
    """So that no object is evaluated. `foreach_set` tells no dependency graph."""
    used = [layer.use for layer in scene.view_layers]
    scene.view_layers.foreach_set("use", [False] * len(used))
    try:
        yield
    finally:
        scene.view_layers.foreach_set("use", used)


def render(work: Work, scene: Scene | None = None) -> None:
    """One frame of `scene`, or of an empty one, unseen by handlers and the console."""
    with scratch_scene("stand-in") as empty, captured_console(), redirect_stdout(None):
        scene = scene or empty
        empty.frame_current = scene.frame_current
        # Afterwards Blender resets the context's scene to its keyframes, and a pose may have none.
        with (
            handlers.silenced("render_", "frame_change", "depsgraph_update"),
            as_engine(scene, work),
            in_scene(empty),
        ):
            bpy.ops.render.render(scene=scene.name)


def render_apart(scene: Scene, layer: str = "") -> None:
    """With its own engine. Blender then resets the context's scene, so that is an empty one."""
    with scratch_scene("stand-in") as empty, in_scene(empty):
        empty.frame_current = scene.frame_current  # Blender copies it to the scene that is named
        options: Any = {"layer": layer} if layer else {}
        try:
            bpy.ops.render.render(scene=scene.name, **options)
        except RuntimeError as error:
            raise PostFXError(str(error).removeprefix("Error: ").strip()) from error


def blank(engine: RenderEngine) -> None:
    """Blender crashes if it saves a frame that no engine has touched."""
    engine.end_result(engine.begin_result(0, 0, 1, 1))


def raise_break_flag() -> None:
    """Cancel the render under way, as Esc does. An engine's error raises the same flag."""
    with suppress(RuntimeError):
        render(lambda engine: engine.report({"ERROR"}, "PostFX stopped the render"))


def lower_break_flag() -> None:
    """While it is up, a background Blender skips `-a` and ends with status 1."""
    render(lambda engine: None)
