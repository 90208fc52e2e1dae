"""Chooses a look from the thumbnails, saves the list as one, and deletes the user's own."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, cast

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Scene

from ..frames.output import thumbnails
from ..host.errors import PostFXError
from ..host.translation import contexts
from ..library import browsing, catalog, linked_asset, sharing
from ..scene.view_transform import ViewSettings
from ..stack.shown_names import name_of
from .base import BaseOperator, report
from .preset_files import keep_linked_option, save_list


class _BrowsingOperator(BaseOperator):
    """An operator that changes the current look, and says what it has switched off."""

    bl_options: Any = {"UNDO"}

    def change(self, scene: Scene) -> None:
        raise NotImplementedError

    def act(self, context: Context) -> None:
        effects = context.scene.postfx.effects
        were_on = {item.uid for item in effects if item.enabled}
        self.change(context.scene)
        if off := [name_of(item) for item in effects if item.uid in were_on and not item.enabled]:
            report(self, "INFO", f"Kept in the list, but switched off: {', '.join(off)}")


class POSTFX_OT_use_look(_BrowsingOperator):
    """Use this look. What you have changed or keyframed stays in the list"""

    bl_idname = "postfx.use_look"
    bl_label = "Use Look"

    name: StringProperty(name="Name")
    mode: EnumProperty(
        name="List",
        items=(
            ("replace", "Replace", "The look takes the place of the current look", 0),
            ("add", "Add", "The look joins the current look", 1),
        ),
        translation_context=contexts.BLENDERS_OPERATORS,  # Add is no sum here
    )
    is_shared: keep_linked_option()

    def change(self, scene: Scene) -> None:
        browsing.choose(scene, catalog.find(self.name), self.mode == "replace", self.is_shared)


class POSTFX_OT_use_no_look(_BrowsingOperator):
    """Go back to your own effects"""

    bl_idname = "postfx.use_no_look"
    bl_label = "No Look"

    def change(self, scene: Scene) -> None:
        browsing.choose_none(scene)


class POSTFX_OT_save_look(BaseOperator):
    """Keep these effects for other shots: among your looks, in a file, or as an asset"""

    bl_idname = "postfx.save_look"
    bl_label = "Save Look"
    bl_options = {"UNDO"}
    bl_property = "name"

    name: StringProperty(name="Name", default="My Look")
    place: EnumProperty(
        name="Save To",
        items=(
            ("looks", "Your Looks", "A thumbnail in Looks, for every .blend", 0),
            ("file", "File", "A file for other shots, other people, Godot or Unity", 1),
            ("asset", "Asset", "An asset of this .blend, which its shots follow", 2),
        ),
        options={"SKIP_SAVE"},
    )
    is_shared: keep_linked_option()

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self, width=360, confirm_text="Save")

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.row().prop(self, "place", expand=True)
        layout.prop(self, "is_shared" if self.place == "file" else "name")
        if self.place == "asset" and linked_asset.local_look(self.name):
            layout.label(text="This changes that look for all its shots", icon="INFO")
        elif self.place == "asset" or (self.place == "file" and self.is_shared):
            layout.label(text="The list becomes one entry that follows the look", icon="INFO")

    def act(self, context: Context) -> None:
        if self.place == "file":
            files = cast(Any, bpy.ops).postfx
            (files.share_look if self.is_shared else files.save_preset)("INVOKE_DEFAULT")
        elif self.place == "asset":
            self._save_as_asset(context.scene)
        else:
            self._save_as_own(context.scene)

    def _save_as_own(self, scene: Scene) -> None:
        look = catalog.own_look(self.name)
        if look.path.exists():
            raise PostFXError(
                f'You have a look "{look.title}" already; delete it or pick a new name'
            )
        stack = sharing.shareable_stack(scene)
        self.warn(save_list(scene, stack, look.path))
        with suppress(PostFXError):  # the look is saved, and has an icon instead
            thumbnails.write(stack, ViewSettings.of(scene), look.thumbnail)

    def _save_as_asset(self, scene: Scene) -> None:
        if not self.name.strip():
            raise PostFXError("The look needs a name")
        stack = sharing.shareable_stack(scene)
        asset = linked_asset.publish(self.name, stack)
        thumbnails.fill(asset.preview_ensure(), thumbnails.picture(stack, ViewSettings.of(scene)))
        self.warn(sharing.replace_with_reference(scene, sharing.reference_to_asset(asset)))


class POSTFX_OT_delete_look(BaseOperator):
    """Delete one of your own looks from your user folder"""

    bl_idname = "postfx.delete_look"
    bl_label = "Delete Look"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name")

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Context) -> None:
        look = catalog.own_look(self.name)
        look.path.unlink()
        look.thumbnail.unlink(missing_ok=True)


CLASSES = (POSTFX_OT_use_look, POSTFX_OT_use_no_look, POSTFX_OT_save_look, POSTFX_OT_delete_look)
