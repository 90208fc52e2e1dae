"""Each viewport's own settings: `space.shading.postfx`. None of them reaches a final frame."""

from __future__ import annotations

import bpy
from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty


class ViewportSettings(bpy.types.PropertyGroup):
    """The switch for effects in one viewport, and its debug views."""

    enabled: BoolProperty(
        name="Show Effects", description="Show the effects in this viewport", default=True
    )
    view: StringProperty(default="result")  # as `Inspection.view`
    view_uid: StringProperty()
    solo_uid: StringProperty()
    handles_uid: StringProperty()
    use_wipe: BoolProperty(
        name="Before / After", description="Show the picture without effects left of a line"
    )
    wipe: FloatProperty(
        name="Position",
        description="Where the line stands; it can also be dragged",
        default=0.5,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    show_histogram: BoolProperty(
        name="Histogram", description="Show the spread of the picture's display values"
    )
    show_timings: BoolProperty(
        name="Timings",
        description="Show each effect's time on the GPU. Measuring slows the viewport a little",
    )
    show_plan: BoolProperty(
        name="Plan", description="List the passes that a redraw takes, with their sizes"
    )


def register() -> None:
    bpy.utils.register_class(ViewportSettings)
    bpy.types.View3DShading.postfx = PointerProperty(type=ViewportSettings)


def unregister() -> None:
    del bpy.types.View3DShading.postfx
    bpy.utils.unregister_class(ViewportSettings)
