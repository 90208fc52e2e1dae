"""Buttons that load and save presets and looks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Scene
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..frames.output import thumbnails
from ..host.blend_paths import relative
from ..host.errors import PostFXError
from ..host.translation import contexts
from ..host.ui_text import popup
from ..library import browsing, catalog, linked_asset, preset_files, sharing
from ..pipeline.record.effect import Stack
from ..scene.view_transform import ViewSettings
from ..stack import presets
from ..stack.shown_names import name_of
from ..stack.snapshot import read_list
from .base import BaseOperator, report

_PATTERNS = ";".join(f"*{suffix}" for suffix in preset_files.SUFFIXES)


def _save(scene: Scene, stack: Stack, path: Path) -> tuple[str, ...]:
    on_strips = (item.name for item in scene.postfx.effects if item.on_strips)
    left_out = (f"{name} is left out, since it shows only on strips" for name in on_strips)
    return (*preset_files.write(path, presets.dump(stack)), *left_out)


def _report_notes(operator: BaseOperator, path: Path, notes: Sequence[str]) -> None:
    """Reports warnings, and shows them in a popup too, since the status bar shows only the last."""
    operator.warn(notes)
    if notes and operator.options.is_invoke and not bpy.app.background:
        popup(f"{path.name}: not all of it was carried", *notes, icon="INFO")


def _keep_linked() -> Any:
    return BoolProperty(
        name="Keep Linked",
        description="Refer to the look's file, and follow when it changes, instead of copying it",
    )


class POSTFX_OT_load_preset(BaseOperator, ImportHelper):
    """Take the effects of a preset, a Godot Environment or a Unity profile"""

    bl_idname = "postfx.load_preset"
    bl_label = "Load Preset"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default=_PATTERNS, options={"HIDDEN"})
    mode: EnumProperty(
        name="List",
        items=(
            ("replace", "Replace", "The look takes the place of the list", 0),
            ("add", "Add", "The look joins the list, where a grade belongs", 1),
        ),
    )
    is_shared: _keep_linked()

    def invoke(self, context: Context, event: Event) -> Any:
        if not self.properties.is_property_set("filepath"):
            return ImportHelper.invoke(self, context, event)
        dropped = Path(self.filepath).name
        return context.window_manager.invoke_props_dialog(self, title=dropped, confirm_text="Load")

    def act(self, context: Context) -> None:
        scene, path = context.scene, Path(bpy.path.abspath(self.filepath)).absolute()
        loaded = preset_files.read(path)
        stack, before = loaded.stack, {item.uid for item in scene.postfx.effects}
        if self.is_shared or stack.controls:
            stack = sharing.reference_to_file(relative(path), self.is_shared)
        self.warn(sharing.import_stack(scene, stack, replaces=self.mode == "replace"))
        for item in (x for x in scene.postfx.effects if x.uid not in before):
            item.show_expanded = len(stack.layers) == 1
        scene.postfx.enabled = True
        _report_notes(self, path, loaded.notes)


class POSTFX_FH_preset(bpy.types.FileHandler):
    """Loads a preset file that is dropped into a 3D viewport."""

    bl_label = "PostFX Preset"
    bl_import_operator = POSTFX_OT_load_preset.bl_idname
    bl_file_extensions = ";".join(preset_files.SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(context.area) and context.area.type == "VIEW_3D"


class POSTFX_OT_save_preset(BaseOperator, ExportHelper):  # type: ignore[misc]
    """Save the effects as a preset, a Godot Environment or a Unity profile"""

    bl_idname = "postfx.save_preset"
    bl_label = "Save Look"
    bl_options: Any = {"INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default=_PATTERNS, options={"HIDDEN"})
    filename_ext: EnumProperty(
        name="Format",
        items=(
            (".json", "PostFX Preset", "Everything, as JSON"),
            (".tres", "Godot Environment", "Without depth of field and auto exposure"),
            (".tscn", "Godot Scene", "A WorldEnvironment, with camera attributes"),
            (".asset", "Unity URP Profile", "Save it inside the Unity project"),
        ),
    )
    last_format: StringProperty(default=".json", options={"HIDDEN"})

    def check(self, context: Any) -> bool:
        """Keeps the suffix and the format in step. The one that the user has just changed wins."""
        typed, before = Path(self.filepath).suffix.lower(), self.filename_ext
        if before == self.last_format and typed in preset_files.SUFFIXES:
            self.filename_ext = typed
        self.last_format = self.filename_ext
        return bool(ExportHelper.check(self, context)) or self.filename_ext != before

    def act(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        _report_notes(self, path, _save(context.scene, read_list(context.scene), path))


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
    is_shared: _keep_linked()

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
    is_shared: _keep_linked()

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
        self.warn(_save(scene, stack, look.path))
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


CLASSES = (
    POSTFX_OT_load_preset,
    POSTFX_FH_preset,
    POSTFX_OT_save_preset,
    POSTFX_OT_use_look,
    POSTFX_OT_use_no_look,
    POSTFX_OT_save_look,
    POSTFX_OT_delete_look,
)
