"""Reads a scene's sequencer: which other scenes it shows, and through which cameras."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from bpy.types import Object, Scene

from ...frames.frame_state import may_have_effects, possible_stack
from ...host import compat
from ...host.errors import PostFXError
from ...host.temp_data import plain_settings
from ...scene import fcurves
from ...scene.view_transform import ViewSettings
from ...stack.look_strips import is_channel_off, span


class Angle(NamedTuple):
    """The camera and the view layer through which a strip shows its scene."""

    camera: Object | None  # None is the scene's own
    layer: str  # "" where the compositor chooses

    @staticmethod
    def of(strip: Any) -> Angle:
        layers = strip.scene.view_layers
        layer = getattr(strip, "view_layer", None)  # before Blender 5.2, the first that is on
        layer = layer or next((x for x in layers if x.use), layers[0])
        return Angle(strip.scene_camera, "" if compat.compositor_trees(strip.scene) else layer.name)


def is_edit(scene: Scene) -> bool:
    """Whether the scene's final picture comes from the sequencer."""
    strips = compat.all_strips(scene) if scene.render.use_sequencer else ()
    return any(strip.type != "SOUND" for strip in strips)


def shots_of(edit: Scene) -> list[Scene]:
    """The scenes that an edit renders, also through the edits that it nests."""
    strips = scene_strips(edit)
    return list(dict.fromkeys(x.scene for x in strips if x.scene_input == "CAMERA"))


def nested_edits(edit: Scene) -> list[Scene]:
    return [strip.scene for strip in scene_strips(edit) if strip.scene_input == "SEQUENCER"]


def has_effects(edit: Scene) -> bool:
    """Whether the scene, or a shot of it, may have an effect on. Any thread may ask."""
    return any(map(may_have_effects, (edit, *shots_of(edit), *nested_edits(edit))))


def playing_strips(edit: Scene) -> list[Any]:
    """The scene strips that may play at the edit's current frame."""
    return [strip for strip in scene_strips(edit) if _may_play(strip, edit)]


def strips_at_frame(edit: Scene) -> list[Any]:
    """The edit's own picture strips that may play at its current frame."""
    strips = _live_strips(edit) if edit.render.use_sequencer else ()
    return [strip for strip in strips if strip.type != "SOUND" and _may_play(strip, edit)]


def angles_at(edit: Scene, shot: Scene) -> list[Angle]:
    """The angles of that shot's strips that may play at the edit's current frame."""
    strips = [x for x in scene_strips(edit) if x.scene == shot and x.scene_input == "CAMERA"]
    playing = [strip for strip in strips if _may_play(strip, edit)]
    return list(dict.fromkeys(map(Angle.of, playing or strips)))


def edit_view(edit: Scene) -> ViewSettings | None:
    """The edit's view transform, if its shots must get that before the cut.

    One that has had its own must get no second, so then the edit is of displayed pictures.
    """
    view = ViewSettings.for_output(edit)
    if view == view.standard:
        return None
    for shot in shots_of(edit):
        try:
            if possible_stack(shot).is_display_referred:
                return view
        except PostFXError as error:
            raise PostFXError(f'Scene "{shot.name}": {error}') from error
    return None


def scene_strips(edit: Scene) -> Iterator[Any]:
    edits = [edit] if edit.render.use_sequencer else []
    for each in edits:
        for strip in _live_strips(each):
            if strip.type == "SCENE" and strip.scene not in (None, edit, each):
                yield strip
                if strip.scene_input == "SEQUENCER" and strip.scene not in edits:
                    edits.append(strip.scene)


def _live_strips(edit: Scene) -> list[Any]:
    """The strips that Blender may render. A muted one still feeds an effect or a mask."""
    keyed = fcurves.animated_paths(edit)

    def is_on(strip: Any) -> bool:
        is_muted = strip.mute and strip.path_from_id("mute") not in keyed
        return not (is_muted or is_channel_off(strip))

    found = list(filter(is_on, compat.strips(edit))) if edit.sequence_editor else []
    known = set(found)
    for strip in found:
        sources = [getattr(strip, name, None) for name in ("input_1", "input_2")]
        sources += [getattr(x, "input_mask_strip", None) for x in getattr(strip, "modifiers", ())]
        sources += filter(is_on, compat.strips_in(strip)) if strip.type == "META" else ()
        found += [x for x in dict.fromkeys(sources) if x and x not in known]
        known.update(sources)
    return found


def strip_settings(part: Any, skip: tuple[str, ...]) -> dict[str, Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # some have two names for now
        return plain_settings(part, skip)


def _may_play(strip: Any, edit: Scene) -> bool:
    """Whether a strip may play now. Within a meta strip, time may run at any speed."""
    if strip.id_data != edit:
        return True
    while meta := strip.parent_meta():
        strip = meta
    return span(strip)[0] <= edit.frame_current < span(strip)[1]
