"""Buttons that load and save presets and looks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Scene
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..frames.output import thumbnails
from ..host.blend_paths import relative
from ..host.errors import PostFXError
from ..host.ui_text import popup
from ..library import catalog, preset_files, sharing
from ..pipeline.record import nested_stack
from ..scene.view_transform import ViewSettings
from ..stack import presets
from ..stack.snapshot import read_list
from .base import BaseOperator

_PATTERNS = ";".join(f"*{suffix}" for suffix in preset_files.SUFFIXES)


def _save(scene: Scene, path: Path) -> tuple[str, ...]:
    preset = presets.dump(read_list(scene))
    on_strips = (item.name for item in scene.postfx.effects if item.on_strips)
    left_out = (f"{name} is left out, since it shows only on strips" for name in on_strips)
    return (*preset_files.write(path, preset), *left_out)


def _report_notes(operator: BaseOperator, path: Path, notes: Sequence[str]) -> None:
    """Reports warnings, and shows them in a popup too, since the status bar shows only the last."""
    operator.warn(notes)
    if notes and operator.options.is_invoke and not bpy.app.background:
        popup(f"{path.name}: not all of it was carried", *notes, icon="INFO")


class ImportOptions:
    """Mix-in with the options for loading a look: replace or add, and copy or link."""

    mode: EnumProperty(
        name="List",
        items=(
            ("replace", "Replace", "The look takes the place of the list", 0),
            ("add", "Add", "The look joins the list, where a grade belongs", 1),
        ),
    )
    is_shared: BoolProperty(
        name="Keep Linked",
        description="Refer to the look's file, and follow when it changes, instead of copying it",
    )

    def import_look(self: Any, scene: Scene, path: Path, as_look: bool = False) -> None:
        loaded = preset_files.read(path)
        if self.is_shared:
            stack = sharing.reference_to_file(relative(path))
        else:
            stack = nested_stack.as_look(loaded.stack) if as_look else loaded.stack
        self.warn(sharing.import_stack(scene, stack, replaces=self.mode == "replace"))
        scene.postfx.enabled = True
        _report_notes(self, path, loaded.notes)


class POSTFX_OT_load_preset(ImportOptions, BaseOperator, ImportHelper):
    """Take the effects of a preset, a Godot Environment or a Unity profile"""

    bl_idname = "postfx.load_preset"
    bl_label = "Load Preset"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default=_PATTERNS, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Any:
        if not self.properties.is_property_set("filepath"):
            return ImportHelper.invoke(self, context, event)
        dropped = Path(self.filepath).name
        return context.window_manager.invoke_props_dialog(self, title=dropped, confirm_text="Load")

    def act(self, context: Context) -> None:
        self.import_look(context.scene, Path(bpy.path.abspath(self.filepath)).absolute())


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
    bl_label = "Save Preset"
    bl_options: Any = set()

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
        _report_notes(self, path, _save(context.scene, path))


class POSTFX_OT_use_look(ImportOptions, BaseOperator):
    """Use this look"""

    bl_idname = "postfx.use_look"
    bl_label = "Use Look"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name")

    def act(self, context: Context) -> None:
        self.import_look(context.scene, catalog.find(self.name).path, as_look=True)


class POSTFX_OT_save_look(BaseOperator):
    """Keep these effects among your own looks, for use in any file"""

    bl_idname = "postfx.save_look"
    bl_label = "Save as Look"
    bl_options: Any = set()
    bl_property = "name"

    name: StringProperty(name="Name", default="My Look")

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def act(self, context: Context) -> None:
        look = catalog.own_look(self.name)
        if look.path.exists():
            raise PostFXError(
                f'You have a look "{look.title}" already; delete it or pick a new name'
            )
        _save(context.scene, look.path)
        with suppress(PostFXError):  # the look is saved, and has an icon instead
            colors = ViewSettings.of(context.scene)
            thumbnails.write(preset_files.read(look.path).stack, colors, look.thumbnail)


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
    POSTFX_OT_save_look,
    POSTFX_OT_delete_look,
)
