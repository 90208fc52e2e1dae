"""Buttons for looks that are shared: from files, as assets, and on strips."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper

from ..host import compat
from ..host.blend_paths import relative
from ..host.datablocks import find
from ..host.errors import PostFXError
from ..library import catalog, linked_asset, sharing
from ..pipeline.record.effect import Stack
from ..scene import fcurves
from ..stack import look_overrides, look_strips, volumes
from ..stack.edit import operations
from .base import BaseOperator, EffectOperator


class POSTFX_OT_share_look(BaseOperator, ExportHelper):  # type: ignore[misc]
    """Move the effects to a file that other shots can use too, and refer to it here"""

    bl_idname = "postfx.share_look"
    bl_label = "Save Look"
    bl_options = {"UNDO", "INTERNAL"}

    filename_ext = ".json"
    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def act(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        sharing.write_file(sharing.shareable_stack(context.scene), path)
        self.warn(
            sharing.replace_with_reference(context.scene, sharing.reference_to_file(relative(path)))
        )


class POSTFX_OT_unpack_look(EffectOperator):
    """Put the look's effects into the list, to change them one by one"""

    bl_idname = "postfx.unpack_look"
    bl_label = "Unpack"

    def act(self, context: Context) -> None:
        self.item(context)
        self.warn(sharing.unpack(context.scene, self.index))


class POSTFX_OT_override_in_look(EffectOperator):
    """Give this scene a value of its own for this setting"""

    bl_idname = "postfx.override_in_look"
    bl_label = "Override"

    key: StringProperty(name="Setting")

    def act(self, context: Context) -> None:
        item = self.item(context)
        param = volumes.overridable(volumes.effect_of(item)).get(self.key)
        volumes.set_own_overrides(item, {self.key: param and volumes.shown_value(item, param)})


class POSTFX_OT_revert_in_look(EffectOperator):
    """Leave this setting to the look again"""

    bl_idname = "postfx.revert_in_look"
    bl_label = "Remove Override"

    key: StringProperty(name="Setting")

    def act(self, context: Context) -> None:
        item = self.item(context)
        if item.type != "look" or self.key not in look_overrides.keys(item.params):
            raise PostFXError(f'{item.name} has no override of "{self.key}"')
        fcurves.remove_curves(context.scene, volumes.data_path(item, self.key))
        del item.params.uniforms[self.key]


class POSTFX_OT_apply_to_look(EffectOperator):
    """Write this scene's overrides to the look itself, so that every shot gets them"""

    bl_idname = "postfx.apply_to_look"
    bl_label = "Apply to Look"

    def invoke(self, context: Context, event: Event) -> Any:
        if self.item(context).params.asset:
            return self.execute(context)
        text = "Undo does not bring the file's values back"
        return context.window_manager.invoke_confirm(self, event, message=text)

    def act(self, context: Context) -> None:
        if self.item(context).type != "look":
            raise PostFXError(f"{self.item(context).name} is not a shared look")
        sharing.apply_overrides(context.scene, self.index)


class POSTFX_OT_add_look_strip(BaseOperator):
    """Lay a look on the selected strips' stretch of the edit, or from the current frame on"""

    bl_idname = "postfx.add_look_strip"
    bl_label = "Add Look Strip"
    bl_options = {"UNDO"}

    name: StringProperty(
        name="Look", description="Empty, to choose it later", options={"SKIP_SAVE"}
    )
    is_asset: BoolProperty(name="Asset", options={"SKIP_SAVE"})
    length: IntProperty(name="Length", description="Without a selection", default=48, min=1)

    def act(self, context: Context) -> None:
        scene: Any = context.scene
        (layer,) = self._stack().layers
        look_strips.check(layer)
        operations.check_capacity(scene, 1)
        strips = list(compat.strips(scene))
        spans = [look_strips.span(strip) for strip in strips if strip.select]
        spans = spans or [(scene.frame_current, scene.frame_current + self.length)]
        first, last = min(x for x, _ in spans), max(x for _, x in spans) - 1
        above = max((x.channel for x in strips if x.select and x.type != "SOUND"), default=None)
        item = operations.insert(scene, layer, sum(x.on_strips for x in scene.postfx.effects))
        made = look_strips.add(scene, item, first, last, above)
        for strip in strips:
            strip.select = False
        made.select, scene.sequence_editor.active_strip = True, made

    def _stack(self) -> Stack:
        if not self.is_asset:
            path = self.name and str(catalog.find(self.name).path)
            return sharing.reference_to_file(path) if path else sharing.empty_reference()
        asset = find(bpy.data.objects, self.name)
        if not (asset and linked_asset.is_look(asset)):
            raise PostFXError(f'There is no look asset "{self.name}"')
        return sharing.reference_to_asset(asset)


CLASSES = (
    POSTFX_OT_share_look,
    POSTFX_OT_unpack_look,
    POSTFX_OT_override_in_look,
    POSTFX_OT_revert_in_look,
    POSTFX_OT_apply_to_look,
    POSTFX_OT_add_look_strip,
)
