"""A render engine that only calls back, for the things that Blender lets only an engine do.

Those are: add metadata or a pass to the Render Result, supply a frame's pixels, get a render's
dependency graph, and get a GPU context before `gpu.init()` existed.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import bpy
from bpy.types import Depsgraph, RenderEngine, Scene

from .. import gate, handlers
from ..console import captured_console
from ..errors import PostFXError
from ..temp_data import in_scene, overridden, scratch_scene
from . import messages

FrameCallback = Callable[[RenderEngine], None]
LayerCallback = Callable[[RenderEngine, Depsgraph], None]

_numbers = itertools.count(1)
_unused: list[type[RenderEngine]] = []


@contextmanager
def registered(
    on_frame: FrameCallback | None = None,
    on_layer: LayerCallback | None = None,
    uses_gpu: bool = False,
) -> Iterator[dict[str, Any]]:
    """Register a stub engine, and give the render settings that choose it.

    It calls `on_layer` for each view layer that is on, and then `on_frame`. The first error of a
    callback, which Blender would only print, is raised when the block ends.
    """
    if not gate.may_switch_engine():
        raise PostFXError("Blender is busy with a render, a bake or a preview; try again after it")
    errors: list[Exception] = []

    def call(callback: Callable[..., None] | None, *arguments: object) -> None:
        try:
            if callback:
                callback(*arguments)
        except Exception as error:
            errors.append(error)

    class StubEngine(RenderEngine):
        """Hands each of Blender's calls to a callback."""

        bl_idname = bl_label = f"POSTFX_STUB_{next(_numbers)}"
        bl_use_postprocess = False
        bl_use_gpu_context = uses_gpu

        def render(self, depsgraph: Depsgraph) -> None:  # type: ignore[override]
            call(on_layer, self, depsgraph)

        def render_frame_finish(self) -> None:
            call(on_frame, self)

    plain = dict.fromkeys(("use_single_layer", "use_freestyle", "use_stamp"), False)
    bpy.utils.register_class(StubEngine)
    try:
        yield {"engine": StubEngine.bl_idname, **plain}
    finally:
        _unused.append(StubEngine)
        unregister_unused()
    if errors:
        raise errors[0]


def unregister_unused() -> None:
    """Unregister the stub engines that are done, as soon as the gate allows it."""
    while _unused and gate.may_switch_engine():
        bpy.utils.unregister_class(_unused.pop())


@contextmanager
def as_engine(scene: Scene, on_frame: FrameCallback) -> Iterator[None]:
    """Make each frame of `scene` call `on_frame`, and evaluate no object."""
    with registered(on_frame) as settings, overridden(scene.render, **settings), _layers_off(scene):
        yield


@contextmanager
def _layers_off(scene: Scene) -> Iterator[None]:
    """Turn every view layer off. `foreach_set` tells no dependency graph."""
    used = [layer.use for layer in scene.view_layers]
    scene.view_layers.foreach_set("use", [False] * len(used))
    try:
        yield
    finally:
        scene.view_layers.foreach_set("use", used)


@contextmanager
def unnoticed() -> Iterator[None]:
    """Keep a render of our own from all handlers and from the console."""
    with (
        handlers.silenced("render_", "frame_change", "depsgraph_update"),
        captured_console(),
        redirect_stdout(None),
    ):
        yield


def render_still(scene: Scene, layer: str = "") -> None:
    """Render the current frame of `scene` with whatever engine it has, and save nothing."""
    # Afterwards Blender resets the context's scene to its keyframes, and a pose may have none.
    with scratch_scene("empty") as empty, in_scene(empty):
        empty.frame_current = scene.frame_current  # Blender copies it to the scene that is named
        options: Any = {"layer": layer} if layer else {}
        try:
            bpy.ops.render.render(scene=scene.name, **options)
        except RuntimeError as error:
            raise PostFXError(messages.cause_of(error)) from error


def blank(engine: RenderEngine) -> None:
    """Allocate the frame's passes. Blender crashes if it saves one that no engine has touched."""
    engine.end_result(engine.begin_result(0, 0, 1, 1))
