"""Buttons for final frames and playblasts."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, Operator

from ..host.errors import PostFXError, describe
from ..host.translation.sentences import translated
from ..host.workarounds import messages, render_result
from ..render.frame.paths import frame_path
from ..render.frame.request import RenderRequest
from ..render.playblast import Playblast, saved_view
from ..render.result.regrade import regrader
from ..render.session.session import start_render
from .base import report


class POSTFX_OT_render(Operator):
    """Render with effects, and save to the scene's output path"""

    bl_idname = "postfx.render"
    bl_label = "Render with Effects"

    animation: BoolProperty(name="Animation", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Any:
        return self._render(context, "INVOKE_DEFAULT")

    def execute(self, context: Context) -> Any:
        return self._render(context, "EXEC_DEFAULT")

    def _render(self, context: Context, mode: Any) -> Any:
        """Start Blender's own render, which PostFX's handlers finish."""
        scene = context.scene
        try:
            if self.animation or scene.render.is_movie_format:
                bpy.ops.render.render(mode, animation=self.animation)
            else:  # Blender names a saved still after the output path alone: "/tmp/.png"
                request = RenderRequest(path=frame_path(scene, scene.frame_current))
                if error := start_render(scene, request, as_job=mode == "INVOKE_DEFAULT").error:
                    raise error
        except (RuntimeError, PostFXError) as error:
            report(self, "ERROR", messages.cause_of(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class POSTFX_OT_playblast(Operator):
    """Viewport Render with effects: draw as this viewport does, at the output's size"""

    bl_idname = "postfx.playblast"
    bl_label = "Viewport Render with Effects"

    animation: BoolProperty(
        name="Animation", description="Save every frame to the output", options={"SKIP_SAVE"}
    )
    write_still: BoolProperty(
        name="Write Image", description="Save the one frame to the output", options={"SKIP_SAVE"}
    )

    def execute(self, context: Context) -> Any:
        try:
            self._start(context)
            for _ in self._frames:
                pass
        except (PostFXError, OSError) as error:
            return self._fail(error)
        return self._show(context)

    def invoke(self, context: Context, event: Event) -> Any:
        if not self.animation:
            return self.execute(context)
        try:
            self._start(context)
        except PostFXError as error:
            return self._fail(error)
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        """Takes every event, since an edit between two frames could free what is being drawn."""
        try:
            if event.type == "ESC":
                self._frames.close()
            if event.type not in ("ESC", "TIMER"):
                return {"RUNNING_MODAL"}
            number = next(self._frames, None)
        except (PostFXError, OSError) as error:
            self.cancel(context)
            return self._fail(error)
        if number is None:
            self.cancel(context)
            return self._show(context)
        last = context.scene.frame_end
        status = f"Viewport Render: frame {number} of {last}. Esc stops"
        context.workspace.status_text_set(translated(status))
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)

    def _start(self, context: Context) -> None:
        scene, space = context.scene, context.space_data
        if space and space.type == "VIEW_3D":
            region = next(x for x in reversed(context.area.regions) if x.type == "WINDOW")
            self._playblast = Playblast(scene, space, region, space.region_3d)
        else:
            self._playblast = Playblast(scene, *saved_view())
        self._frames: Any = iter(())
        if self.animation:
            self._frames = self._playblast.animation(
                scene.frame_start, scene.frame_end, scene.frame_start
            )
        else:
            is_saved = self.write_still and not scene.render.is_movie_format
            self._playblast.still(Path(scene.render.frame_path()) if is_saved else None)

    def _show(self, context: Context) -> Any:
        if self._playblast.last:
            if not (bpy.app.background or render_result.is_on_screen()):
                bpy.ops.render.view_show("INVOKE_DEFAULT")
            try:
                regrader.show_playblast(context.scene, self._playblast.last)
            except PostFXError as error:
                return self._fail(error)
        return {"FINISHED"}

    def _fail(self, error: Exception) -> Any:
        report(self, "ERROR", describe(error))
        return {"CANCELLED"}


CLASSES = (POSTFX_OT_render, POSTFX_OT_playblast)
