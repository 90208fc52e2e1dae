"""Decides whether viewports may sample Blender's own textures, with no copy (DIRECT capture).

That leans on Blender's memory layout, which only host/workarounds/viewport_textures.py knows. Its
self-test finds the offsets in a framebuffer of our own and checks the pixels. It then points a
spare `GPUTexture` at Blender's for the length of a handler.

A wrong layout could crash Blender. So a marker file is written before each first try and removed
after that redraw, and a start that finds one does not try.

Depth has a self-test and a marker of its own, since Metal has another type of texture for it. If
only depth fails, it is copied through the CPU, and the color and the overlays stay on the GPU.

To allow a later Blender, raise `NEWEST_TESTED` there, and run tests/host and tests/window.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import gpu
from bpy.props import BoolProperty
from bpy.types import Context
from gpu.types import GPUFrameBuffer, GPUTexture

from ..host.errors import PostFXError, describe
from ..host.translation.sentences import translated
from ..pipeline import Size
from ..pipeline.execute.runner import plain_state

if TYPE_CHECKING:
    from ..host.workarounds.viewport_textures import TextureAlias

_ADD_ON = __name__.rsplit(".", 2)[0]
_SWITCHED_OFF = "turned off in the preferences"
_CRASHED = "Blender quit during the last try"

_alias: TextureAlias | None = None
_obstacle = ""  # with no alias either, nothing has been tried yet
_depth_obstacle = ""
_marker: Path | None = None  # while a first try is not known to have gone well
_tried: set[tuple[str, str]] = set()


def texture_alias() -> TextureAlias | None:
    """The alias, if zero-copy may be used. The first call runs the self-test, in a GPU context."""
    global _alias, _obstacle
    if _alias is None and not _obstacle and _is_wanted():
        try:
            _alias = _first_try()
        except ImportError:
            _obstacle = "not part of this installation"
        except Exception as error:
            _obstacle = describe(error)
    return _alias


def is_in_use() -> bool:
    return _alias is not None


def obstacle() -> str:
    """Why zero-copy is not in use, or "" if it is or has not been tried."""
    return _obstacle if _is_wanted() else _SWITCHED_OFF


def depth_obstacle() -> str:
    """Why zero-copy is in use for all but depth, or else ""."""
    return _depth_obstacle if _alias else ""


def self_test() -> str:
    """Run the self-test, which needs a GPU context, and give the `obstacle`."""
    texture_alias()
    return obstacle()


def borrow_color(
    alias: TextureAlias, framebuffer: GPUFrameBuffer, name: str, size: Size
) -> GPUTexture:
    """The color texture of the viewport's buffer `name`. An error ends zero-copy."""
    global _alias, _obstacle
    try:
        _note_try(name, "color")
        return alias.lend(framebuffer, "color", size)
    except (PostFXError, OSError) as error:
        _alias, _obstacle = None, describe(error)
        raise


def borrow_depth(alias: TextureAlias, framebuffer: GPUFrameBuffer, size: Size) -> GPUTexture | None:
    """The viewport's depth texture, or None if depth must be copied."""
    global _depth_obstacle
    try:
        if not _depth_obstacle:
            _note_try("scene", "depth")
            return alias.lend(framebuffer, "depth", size)
    except (PostFXError, OSError) as error:
        _depth_obstacle = describe(error)
    return None


def poll() -> None:
    """Remove the marker, and follow the preference: reverting preferences calls no update."""
    global _alias
    note_survival()
    if not _is_wanted():
        _alias = None


def note_survival() -> None:
    """Remove the marker. Call it between redraws, when the last one has reached the screen."""
    global _marker
    if _marker:
        with suppress(OSError):
            _marker.unlink()
        _marker = None


def free() -> None:
    global _alias, _obstacle, _depth_obstacle
    note_survival()
    _alias, _obstacle, _depth_obstacle = None, "", ""
    _tried.clear()


def _first_try() -> TextureAlias:
    global _depth_obstacle
    from ..host.workarounds.viewport_textures import TextureAlias

    alias = TextureAlias()
    _self_test(alias, "color")
    try:
        _self_test(alias, "depth")
    except Exception as error:  # a driver's refusal can be of any kind
        _depth_obstacle = describe(error)
    return alias


def _self_test(alias: TextureAlias, part: str) -> None:
    if _marker_path(part).exists():
        raise PostFXError(_CRASHED)
    _leave_marker(part)
    try:
        with plain_state():
            alias.self_test(part)
    finally:
        note_survival()  # the test has waited for its pixels


def _note_try(name: str, part: str) -> None:
    if (name, part) not in _tried:
        _leave_marker(part)
        _tried.add((name, part))


def _leave_marker(part: str) -> None:
    """Write the marker, which a crash would leave for the next start.

    A redraw that tries both parts blames depth. If color was at fault, the next start learns that.
    """
    global _marker
    if part == "depth" or not _marker:
        note_survival()
        _marker = _marker_path(part)
        _marker.touch()


def _marker_path(part: str) -> Path:
    suffix = "-depth" if part == "depth" else ""
    return _marker_folder() / f"trying-{gpu.platform.backend_type_get().lower()}{suffix}"


def _marker_folder() -> Path:
    return Path(bpy.utils.extension_path_user(_ADD_ON, path="direct-route", create=True))


def _is_wanted() -> bool:
    add_on = bpy.context.preferences.addons.get(_ADD_ON)
    return add_on is None or add_on.preferences.use_direct_route


def _try_again(_preferences: Preferences, context: Context) -> None:
    free()
    with suppress(OSError):
        for marker in _marker_folder().iterdir():
            marker.unlink()
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


class Preferences(bpy.types.AddonPreferences):
    """The add-on's preferences: the switch for zero-copy."""

    bl_idname = _ADD_ON

    use_direct_route: BoolProperty(
        name="Keep the Viewport on the GPU",
        description="Sample the viewport's own textures. Without this, the picture is copied "
        "through the CPU, which is slower but does not depend on Blender's memory layout",
        default=True,
        update=_try_again,
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "use_direct_route")
        if self.use_direct_route and (cause := _obstacle or depth_obstacle()):
            lost = f"Not in use: {cause}" if _obstacle else f"Not in use for depth: {cause}"
            self.layout.label(text=translated(lost), icon="INFO")
            self.layout.label(text="Turn it off and on to try again", icon="BLANK1")
