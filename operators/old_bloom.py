"""Restores or dismisses the bloom of a file from before Blender 4.2."""

from __future__ import annotations

from bpy.props import BoolProperty
from bpy.types import Context

from ..library import old_bloom
from .base import BaseOperator


class POSTFX_OT_restore_bloom(BaseOperator):
    """Add the bloom that this file had before Blender 4.2, with its settings and keyframes"""

    bl_idname = "postfx.restore_bloom"
    bl_label = "Restore Bloom"
    bl_options = {"UNDO"}

    all_scenes: BoolProperty(
        name="All Scenes",
        description="Restore the bloom of every scene that had it",
        options={"SKIP_SAVE"},
    )

    def act(self, context: Context) -> None:
        old_bloom.catch_up()
        for scene in old_bloom.scenes_on_offer() if self.all_scenes else [context.scene]:
            height = old_bloom.restore(scene)
            if height != scene.postfx.reference_height:
                self.warn([f"For the same bloom as before, set Reference Height to {height}"])


class POSTFX_OT_dismiss_bloom(BaseOperator):
    """Do without this scene's old bloom. Its settings are lost when you save"""

    bl_idname = "postfx.dismiss_bloom"
    bl_label = "Dismiss Old Bloom"
    bl_options = {"UNDO", "INTERNAL"}

    def act(self, context: Context) -> None:
        old_bloom.dismiss(context.scene)


CLASSES = (POSTFX_OT_restore_bloom, POSTFX_OT_dismiss_bloom)
