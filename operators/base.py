"""Base classes of the operators."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from bpy.app.translations import pgettext_rpt
from bpy.props import IntProperty
from bpy.types import Context, Operator

from ..host import editors
from ..host.errors import PostFXError, describe
from ..host.temp_data import in_scene
from ..host.translation.sentences import translated


def report(operator: Operator, level: Any, text: str) -> None:
    """Reports a message in the user's language."""
    operator.report({level}, translated(text, pgettext_rpt))


class BaseOperator(Operator):
    """An operator that reports the error and cancels if its `act` raises."""

    bl_options: Any = {"REGISTER", "UNDO"}

    def act(self, context: Context) -> None:
        raise NotImplementedError

    def warn(self, notes: Iterable[str]) -> None:
        for note in notes:
            report(self, "WARNING", note)

    def execute(self, context: Context) -> Any:
        try:
            scene = editors.scene_in(context)  # a sequencer's may not be the window's
            with in_scene(scene) if scene not in (None, context.scene) else nullcontext():
                self.act(context)
        except (PostFXError, OSError) as error:
            report(self, "ERROR", describe(error))
            return {"CANCELLED"}
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}


class InViewport:
    """Mix-in for an operator that is available only in a 3D viewport."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.space_data and context.space_data.type == "VIEW_3D")


class EffectOperator(BaseOperator):
    """An operator on the effect at `index`."""

    bl_options: Any = {"UNDO", "INTERNAL"}

    index: IntProperty(
        name="Index", description="The effect's place in the list", min=0, options={"SKIP_SAVE"}
    )

    def item(self, context: Context) -> Any:
        effects = editors.scene_in(context).postfx.effects
        if self.index >= len(effects):
            raise PostFXError(f"There is no effect at index {self.index}")
        return effects[self.index]
