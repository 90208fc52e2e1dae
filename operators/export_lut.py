"""The button that exports the stack's color effects as a LUT."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ..color.log_spaces import LOG_SPACES
from ..files.luts.lut import MAX_3D_SIZE
from ..frames.output import lut_export
from ..host.errors import PostFXError, describe
from ..host.ui_text import paragraph
from ..scene.view_transform import ViewSettings
from ..stack.snapshot import snapshot
from .base import report

_SIZES = {"grid": 64, "hald": 64, "atlas": 32}  # in place of 33, which does not suit them


class POSTFX_OT_export_lut(bpy.types.Operator):
    """Save the color effects as a look-up table, for a game engine or a video editor"""

    bl_idname = "postfx.export_lut"
    bl_label = "Export LUT"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.cube;*.png", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    file_format: EnumProperty(
        name="Format",
        items=(
            ("cube", ".cube", "For Resolve, Premiere, Photoshop, OBS and most others"),
            ("strip_down", "Strip, Green Down", "A PNG as Unreal and ReShade lay it out"),
            ("strip_up", "Strip, Green Up", "A PNG as Unity lays it out"),
            ("grid", "Square Grid", "A PNG of slices in a square, as OBS lays it out"),
            ("hald", "Hald Image", "A PNG for ImageMagick, G'MIC, RawTherapee and FFmpeg"),
            ("atlas", "Add to Atlas", "One more strip at the bottom of ReShade's MultiLUT PNG"),
        ),
    )
    input_space: EnumProperty(
        name="Input",
        description="What the table will receive. Its output is always for the screen",
        items=(
            ("auto", "Automatic", "Log for a .cube with effects on scene light, else Display"),
            ("display", "Display", "A finished picture, after tone mapping"),
            *((name, space.label, space.description) for name, space in LOG_SPACES.items()),
        ),
    )
    size: IntProperty(
        name="Size",
        description="Entries along each side. Editors take 33 or 65, Unity 32, and Unreal 16",
        default=33,
        min=2,
        max=MAX_3D_SIZE,
        soft_max=65,
    )

    def invoke(self, context: Context, event: Event) -> Any:
        self.filepath = self.filepath or Path(bpy.data.filepath or "look").stem
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Keeps the suffix and the size in step with the format. Returns whether one changed."""
        before, size = self.filepath, self.size
        if size == 33 and self.file_format in _SIZES:
            self.size = _SIZES[self.file_format]
        stem, _, suffix = before.rpartition(".")
        stem = stem if f".{suffix.lower()}" in lut_export.SUFFIXES.values() else before
        wanted = lut_export.SUFFIXES[self.file_format]
        if bpy.path.basename(stem) and not before.lower().endswith(wanted):
            self.filepath = stem + wanted
        return (self.filepath, self.size) != (before, size)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("file_format", "input_space", "size"):
            layout.prop(self, name)
        try:
            lines = self._plan(context).summary(one_each=True)
        except PostFXError as error:
            lines = [describe(error)]
        box = layout.box()
        for line in lines:
            paragraph(box, line)

    def execute(self, context: Context) -> Any:
        is_chosen = self.properties.is_property_set("file_format", ghost=False)
        if self.filepath.lower().endswith(".png") and self.file_format == "cube" and not is_chosen:
            self.file_format = "strip_down"
        self.check(context)
        path = Path(bpy.path.abspath(self.filepath))
        try:
            if not bpy.path.basename(self.filepath):
                raise PostFXError("The LUT needs a file name")
            export = self._plan(context)
            lut_export.write(export, path, self.file_format, self.size)
        except (PostFXError, OSError) as error:
            report(self, "ERROR", describe(error))
            return {"CANCELLED"}
        level = "WARNING" if export.left_out or export.moved else "INFO"
        report(self, level, ". ".join([f"Saved {path.name}", *export.summary(one_each=True)]))
        return {"FINISHED"}

    def _plan(self, context: Context) -> lut_export.Export:
        # Engines put a strip on the finished picture, and 8 bits are too few for log.
        is_for_engine = self.input_space == "auto" and self.file_format != "cube"
        space = "display" if is_for_engine else self.input_space
        return lut_export.plan(snapshot(context.scene), ViewSettings.of(context.scene), space)


CLASSES = (POSTFX_OT_export_lut,)
