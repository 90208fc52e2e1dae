"""Sets and clears the flag that Esc sets, since Python has no call to cancel a render.

Every render clears that flag as it starts, and one that finds no camera sets it. Neither needs an
engine, so both are safe while a material preview runs.
"""

from __future__ import annotations

from contextlib import suppress

from ..errors import PostFXError
from ..temp_data import assign, scratch_scene
from . import render_result, stub_engine


def raise_flag() -> None:
    """Cancel the render under way. Call it only while that render waits in a handler."""
    with (
        scratch_scene("no camera") as scene,
        stub_engine.unnoticed(),
        render_result.last_slot_chosen(),
        suppress(PostFXError),
    ):
        assign(scene.render, {"resolution_x": 4, "resolution_y": 4})
        stub_engine.render_still(scene)


def lower_flag() -> None:
    """Clear it. While it is set, a background Blender skips `-a` and ends with status 1."""
    with scratch_scene("no camera") as scene, render_result.last_slot_chosen():
        render_result.render_nothing(scene)
