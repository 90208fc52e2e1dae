"""Shows effects in the sequencer's preview: rendered between redraws, and drawn over Blender's."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Region, Scene, SpaceSequenceEditor

from ..frames.finish import Destination, finish
from ..frames.output import image_writer
from ..frames.processor import FrameProcessor
from ..frames.raw import RawFrame
from ..host import compat, editors
from ..host.arrays import PixelArray
from ..host.errors import PostFXError, describe
from ..host.temp_data import plain_settings
from ..pipeline.execute.blit import Blit
from ..pipeline.execute.transfer import Grabber, upload
from ..pipeline.graph.frame import Rect
from ..scene.camera import frame_rate
from ..scene.view_transform import ViewSettings
from ..stack import look_strips
from ..stack.snapshot import snapshot
from .result.editor_region import drawing_in, place_in, visible_part
from .sequencer.adjustment_layers import AdjustmentLayers, Names
from .sequencer.preview_render import draft
from .sequencer.strips import Angle, edit_view, has_effects, is_edit, playing_strips, strip_settings

_HEIGHT_STEP = 128  # pixels; zooming needs few new pictures
_NOT_SEEN = ("select", "select_left_handle", "select_right_handle", "lock", "color_tag")


@dataclass
class _Preview:
    processor: FrameProcessor = field(default_factory=FrameProcessor)
    grabber: Grabber = field(default_factory=Grabber)
    cut_from: object = None  # all that `cut` depends on
    cut: RawFrame | None = None
    graded_with: object = None
    texture: Any = None
    frame: int = 0
    error: str = ""


class Previews:
    """Keeps a finished picture for each edit whose preview is on screen."""

    def __init__(self) -> None:
        self._by_edit: dict[int, _Preview] = {}
        self._revision = 0  # grows as objects change
        self._is_working = False

    def error_of(self, edit: Scene) -> str:
        preview = self._by_edit.get(edit.session_uid)
        return preview.error if preview else ""

    def poll(self) -> None:
        """Render the previews that are out of date, unless the user is dragging something."""
        wanted: dict[Scene, int] = {}
        for edit, region in _regions():
            wanted[edit] = max(wanted.get(edit, 0), _height_in(region, edit))
        for uid in self._by_edit.keys() - {edit.session_uid for edit in wanted}:
            self._by_edit.pop(uid).processor.close()
            _redraw()
        windows = bpy.context.window_manager.windows
        if any(x.bl_idname.startswith(_DRAGS) for each in windows for x in each.modal_operators):
            return
        for edit, height in wanted.items():
            if edit.postfx.preview_while_playing or not _is_playing():
                self._update(self._by_edit.setdefault(edit.session_uid, _Preview()), edit, height)

    def note(self, depsgraph: Depsgraph) -> None:
        if self._by_edit and not self._is_working:
            updates = depsgraph.updates
            self._revision += any(not isinstance(x.id, Scene | bpy.types.Sound) for x in updates)

    def forget(self) -> None:
        while self._by_edit:
            self._by_edit.popitem()[1].processor.close()

    def draw(self) -> None:
        context = bpy.context
        edit = editors.scene_in(context)
        preview = edit and self._by_edit.get(edit.session_uid)
        if not (preview and preview.texture and _shows_the_edit(context.space_data)):
            return
        may_lag = edit.postfx.preview_while_playing and _is_playing()
        if preview.frame != edit.frame_current and not may_lag:
            return
        place = _place(context.region, edit)
        box = visible_part(context.region, place)
        if box is None:
            return
        # A glow may be opaque where Blender's own picture is not.
        has_holes = any(x.scene.render.film_transparent for x in playing_strips(edit))
        keeps_lines = compat.PREVIEW_HAS_LINES_APART and not has_holes
        lines = preview.grabber.grab(box) if keeps_lines else preview.texture
        with drawing_in(box):
            Blit("lib/image_editor", "sequencer_cover").draw(
                picture=preview.texture,
                place=place,
                lines=lines,
                origin=box[:2],
                keeps_lines=keeps_lines,
            )

    def _update(self, preview: _Preview, edit: Scene, height: int) -> None:
        before = (preview.texture, preview.error)
        try:
            self._bring_up_to_date(preview, edit, height)
        except (PostFXError, OSError) as error:
            preview.texture, preview.graded_with, preview.error = None, None, describe(error)
        if before != (preview.texture, preview.error):
            _redraw()

    def _bring_up_to_date(self, preview: _Preview, edit: Scene, height: int) -> None:
        tiers = AdjustmentLayers.of(edit)
        state = (self._revision, height, tiers.hidden_at_first, _state_of(edit))
        if state != preview.cut_from:
            preview.cut_from, preview.cut, preview.graded_with = state, None, None
            preview.cut = self._draft(edit, height, tiers.hidden_at_first)
            preview.cut.is_displayed = edit_view(edit) is not None
        stack, view = snapshot(edit, is_final=False), ViewSettings.for_output(edit)
        view = view.standard if preview.cut and preview.cut.is_displayed else view
        settings = (stack, view, tiers)
        if preview.cut and settings != preview.graded_with:
            destination = Destination(view, frame_rate(edit))
            over = partial(self._draft, edit, height)
            raw, stack, destination = tiers.lay(
                preview.cut, stack, destination, lambda _: preview.processor, over
            )
            picture = finish(raw, stack, preview.processor, destination)
            (shown,) = image_writer.premultiplied_display_values(picture).values()
            preview.texture = upload(shown, precise=False)
            preview.graded_with, preview.frame, preview.error = settings, edit.frame_current, ""

    def _draft(
        self, edit: Scene, height: int, hidden: Names, below: PixelArray | None = None
    ) -> RawFrame:
        """Render a draft. Its temporary settings must not count as an edit of the user's."""
        try:
            return draft(edit, height, hidden, below)
        finally:
            self._is_working = True
            for window in bpy.context.window_manager.windows:
                window.view_layer.update()
            self._is_working = False


previews = Previews()
_DRAGS = ("TRANSFORM_OT", "ANIM_OT_change_frame", "POSTFX_OT", "SCULPT_OT", "PAINT_OT")
_handles: list[Any] = []


def _regions() -> list[tuple[Scene, Region]]:
    found = []
    for window, area in editors.of_kind("SEQUENCE_EDITOR"):
        edit = editors.edit_in(window)
        is_on = edit and edit.postfx.show_in_preview and _shows_the_edit(area.spaces.active)
        if is_on and is_edit(edit) and has_effects(edit):
            found += [(edit, x) for x in area.regions if x.type == "PREVIEW" and x.height > 1]
    return found


def _shows_the_edit(space: Any) -> bool:
    """Whether the editor shows the whole picture, and not a scope or a single channel."""
    is_picture = space.view_type != "SEQUENCER" and space.display_mode == "IMAGE"
    return is_picture and space.display_channel == 0 and space.proxy_render_size != "NONE"


def _is_playing() -> bool:
    return any(x.screen.is_animation_playing for x in bpy.context.window_manager.windows)


def _place(region: Region, edit: Scene) -> Rect:
    """The frame's corner and size in the region. Its middle is the view's origin."""
    render = edit.render
    width = render.resolution_x * render.pixel_aspect_x / render.pixel_aspect_y
    size = np.array([width, render.resolution_y])
    return place_in(region, -size / 2, size)


def _height_in(region: Region, edit: Scene) -> int:
    height = min(float(np.nan_to_num(_place(region, edit)[3])), 2 * region.height)
    return _HEIGHT_STEP * max(1, int(np.ceil(height / _HEIGHT_STEP)))


def _state_of(edit: Scene) -> object:
    """What decides the cut at this frame, short of the shots' objects."""
    frame = edit.frame_current
    strips = [
        [strip_settings(part, _NOT_SEEN) for part in _parts(strip)]
        for strip in compat.all_strips(edit)
        if strip.type != "SOUND" and look_strips.plays(strip, frame)
        if not look_strips.effect_uid(strip)
    ]
    shots = [
        (
            x.scene.name_full,
            x.scene_camera and x.scene_camera.name_full,
            Angle.of(x).layer,
            x.scene.camera and x.scene.camera.name_full,
            plain_settings(x.scene.render),
            ViewSettings.for_output(x.scene),
            snapshot(x.scene),
        )
        for x in playing_strips(edit)
    ]
    return frame, plain_settings(edit.render), edit_view(edit), strips, shots


def _parts(strip: Any) -> list[Any]:
    parts = [strip, getattr(strip, "transform", None), getattr(strip, "crop", None)]
    parts += getattr(strip, "retiming_keys", ())
    for modifier in strip.modifiers:
        parts += [modifier, getattr(modifier, "color_balance", None)]
        for curve in getattr(getattr(modifier, "curve_mapping", None), "curves", ()):
            parts += curve.points
    return [part for part in parts if part]


def _redraw() -> None:
    for _, area in editors.of_kind("SEQUENCE_EDITOR"):
        for region in area.regions:
            if region.type in ("PREVIEW", "UI"):
                region.tag_redraw()


def register() -> None:
    if not bpy.app.background:
        _handles.append(
            SpaceSequenceEditor.draw_handler_add(previews.draw, (), "PREVIEW", "POST_VIEW")
        )


def unregister() -> None:
    previews.forget()
    while _handles:
        SpaceSequenceEditor.draw_handler_remove(_handles.pop(), "PREVIEW")
