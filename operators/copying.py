"""Buttons that copy effects: in the list, through the clipboard, and to other scenes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar

import bpy
from bpy.app.translations import pgettext_tip
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Scene

from ..host.errors import PostFXError
from ..host.translation.sentences import translated
from ..library import relative_paths
from ..pipeline.record.effect import Stack
from ..render.sequencer.strips import shots_of
from ..stack import presets
from ..stack.edit import copy_paste
from ..stack.shown_names import name_of
from ..stack.snapshot import read_layer
from .base import BaseOperator, EffectOperator, report
from .hover import UsesHoveredEffect, target_index


def other_scenes(scene: Scene) -> list[Scene]:
    """Returns the other scenes that can be edited."""
    scenes: Any = bpy.data.scenes
    return [x for x in scenes if x != scene and not (x.library or x.name.startswith("."))]


class _OnOneOrAll(BaseOperator):
    index: IntProperty(description="One effect, or -1 for all", default=-1, options={"SKIP_SAVE"})

    def chosen(self, context: Context) -> range:
        count = len(context.scene.postfx.effects)
        if self.index >= count:
            raise PostFXError(f"There is no effect at index {self.index}")
        return range(count) if self.index < 0 else range(self.index, self.index + 1)


class POSTFX_OT_duplicate(UsesHoveredEffect, EffectOperator):
    """Add a copy of the effect, with its keyframes, drivers and overrides"""

    bl_idname = "postfx.duplicate"
    bl_label = "Duplicate"

    def act(self, context: Context) -> None:
        self.item(context)
        copy_paste.duplicate(context.scene, self.index)


class POSTFX_OT_copy(UsesHoveredEffect, _OnOneOrAll):
    """Copy to the clipboard, to paste into any scene or file"""

    bl_idname = "postfx.copy"
    bl_label = "Copy Effects"
    bl_options: Any = set()

    # The clipboard gets a plain preset. Drivers are code, so they never come from outside.
    last: ClassVar[tuple[Any, list[copy_paste.CopiedEffect]]] = (None, [])

    def act(self, context: Context) -> None:
        settings, chosen = context.scene.postfx, self.chosen(context)
        items = [settings.effects[index] for index in chosen]
        stack = Stack(tuple(map(read_layer, items)), settings.reference_height)
        text = presets.encode(presets.dump(stack))
        context.window_manager.clipboard = text
        POSTFX_OT_copy.last = (presets.decode(text), copy_paste.copy_items(context.scene, chosen))
        names = ", ".join(map(name_of, items))
        report(self, "INFO", f"Copied {names}" if items else "Copied no effect")


class POSTFX_OT_paste(UsesHoveredEffect, _OnOneOrAll):
    """Add the effects on the clipboard, with their keyframes, drivers and overrides"""

    bl_idname = "postfx.paste"
    bl_label = "Paste Effects"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> Any:
        is_in_tab = context.region and context.region.active_panel_category == "PostFX"
        if is_in_tab and target_index(context) is None:  # as there is nothing to point at at first
            return self.execute(context)
        return UsesHoveredEffect.invoke(self, context, event)

    def act(self, context: Context) -> None:
        try:
            preset = presets.decode(context.window_manager.clipboard)
            stack = presets.parse(preset)
        except PostFXError as error:
            raise PostFXError(f"Can't paste the clipboard: {error}") from error
        pasted = [
            copy_paste.CopiedEffect(layer, reference_height=stack.reference_height)
            for layer in stack.layers
        ]
        copied, taken = POSTFX_OT_copy.last
        if preset == copied:  # its values were read afresh, for the file that is open now
            pairs = zip(taken, stack.layers, strict=True)
            pasted = [replace(x, layer=relative_paths.like(x.layer, y)) for x, y in pairs]
        settings = context.scene.postfx
        if not settings.effects:
            settings.reference_height = stack.reference_height
        copy_paste.paste_items(context.scene, pasted, self.chosen(context).stop)


class POSTFX_OT_copy_to_scenes(_OnOneOrAll):
    """Copy one effect, or the whole list, to other scenes"""

    bl_idname = "postfx.copy_to_scenes"
    bl_label = "Copy to Scenes"
    bl_options = {"UNDO"}

    scene: StringProperty(
        description="Its name; empty for all but its edits", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        text = "Add this effect there, or bring an earlier copy of it up to date"
        if properties.index < 0:
            text = "Replace the effects there with these, with keyframes, drivers and overrides"
        return translated(text, pgettext_tip)

    def act(self, context: Context) -> None:
        source = context.scene
        targets = [x for x in other_scenes(source) if self.scene in ("", x.name)]
        if not self.scene:  # an edit would grade its shots a second time
            targets = [x for x in targets if source not in shots_of(x)]
        if not targets:
            raise PostFXError(
                f"There is no other scene {self.scene} to copy to"
                if self.scene
                else "There is no other scene to copy to"
            )
        taken = copy_paste.copy_items(source, self.chosen(context))
        for target in targets if self.index >= 0 else ():
            copy_paste.check_target_capacity(taken[0], target)
        for target in targets:
            if self.index < 0:
                self.warn(copy_paste.copy_all_to_scene(taken, source, target))
            else:
                copy_paste.copy_one_to_scene(taken[0], target)
        absent = [
            owner.name
            for owner in copy_paste.overriding_objects(source, taken)
            if any(owner.name not in target.objects for target in targets)
        ]
        note = f"The overrides of {', '.join(absent)} count in scenes that you link them to"
        names = ", ".join(target.name for target in targets)
        done = f"Copied to {names}"
        report(self, "INFO", f"{done}. {note}" if absent else done)


CLASSES = (POSTFX_OT_duplicate, POSTFX_OT_copy, POSTFX_OT_paste, POSTFX_OT_copy_to_scenes)
