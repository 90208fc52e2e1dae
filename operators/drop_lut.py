"""Adds a LUT effect for a file that is dropped into a 3D viewport."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context

from ..files.luts import formats
from ..host.blend_paths import located
from ..stack import presets
from ..stack.edit import operations
from .base import BaseOperator


class POSTFX_OT_add_lut(BaseOperator):
    """Add a LUT effect with this file"""

    bl_idname = "postfx.add_lut"
    bl_label = "Add LUT"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        path, settings = located(self.filepath), context.scene.postfx
        entry = {"type": "lut", "name": path.stem, "params": {"file": str(path)}}
        (layer,) = presets.parse({"effects": [entry]}).layers
        index = operations.default_index(settings.effects, layer.effect)
        operations.insert(context.scene, layer, index)
        settings.enabled = True


class POSTFX_FH_lut(bpy.types.FileHandler):
    """Takes LUTs in text files. A dropped picture is left to Blender."""

    bl_label = "PostFX LUT"
    bl_import_operator = POSTFX_OT_add_lut.bl_idname
    bl_file_extensions = ";".join(formats.TEXT_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(context.area) and context.area.type == "VIEW_3D"


CLASSES = (POSTFX_OT_add_lut, POSTFX_FH_lut)
