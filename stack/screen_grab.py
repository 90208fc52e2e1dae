"""Screen-grab objects are windows: no engine may see them, nor their shadows or reflections."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from ..effects import EFFECTS
from ..host import handlers, poll_timer
from ..host.errors import PostFXError
from ..host.temp_data import assign
from ..pipeline import Mask
from ..pipeline.record.effect import Stack
from ..pipeline.record.masks import PARAMS
from ..scene.selections import members, screen_grab_members
from .fields.base import field_of
from .snapshot import read_layer

RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
UNSEEN = {f"visible_{ray}": False for ray in RAYS}

_HIDDEN = UNSEEN | {"display_type": "WIRE"}
_SAVED = "postfx_before_screen_grab"
_OBJECTS = next(param for param in PARAMS if param.name == "objects")


def panes(scene: Scene) -> set[str]:
    """The objects of every screen-grab mask, also of effects that are off: a window stays one."""
    if not scene.postfx.enabled:
        return set()
    masks = [item.mask for item in scene.postfx.effects]
    for item in scene.postfx.effects:
        params = EFFECTS[item.type].params if item.type in EFFECTS else ()
        masks += [getattr(item.params, p.name) for p in params if isinstance(p, Mask)]
    grabs = (
        field_of(_OBJECTS).read(mask, _OBJECTS) for mask in masks if mask.type == "screen_grab"
    )
    return set().union(*map(members, grabs), *map(_panes_in_look, scene.postfx.effects))


def _panes_in_look(item: Any) -> frozenset[str]:
    try:
        looks = (read_layer(item, is_final=False),) if item.type == "look" else ()
    except PostFXError:  # its panel says why
        return frozenset()
    return screen_grab_members(Stack(looks).needs(even_if_neutral=True))


class PaneKeeper:
    """A viewport can't hide an object for one redraw, so a pane is set to wire while it is one."""

    def __init__(self) -> None:
        self._names: set[str] | None = None

    def forget(self) -> None:
        self._names = None

    def update(self) -> None:
        self._keep(set().union(*map(panes, bpy.data.scenes)))

    def release(self) -> None:
        """For a save too: the file must be right without the add-on."""
        self._keep(set())

    def _keep(self, names: set[str]) -> None:
        if names != self._names:
            self._names = names
            for candidate in bpy.data.objects:
                if not candidate.library:
                    _set_pane(candidate, candidate.name_full in names)


def _set_pane(candidate: Any, is_pane: bool) -> None:
    if is_pane and _SAVED not in candidate:
        candidate[_SAVED] = {name: getattr(candidate, name) for name in _HIDDEN}
        assign(candidate, _HIDDEN)
    elif not is_pane and _SAVED in candidate:
        assign(candidate, candidate[_SAVED].to_dict())
        del candidate[_SAVED]


_keeper = PaneKeeper()


def _keep_up() -> None:
    if not bpy.app.is_job_running("RENDER"):
        _keeper.update()


@persistent
def _on_other_data(*_: object) -> None:
    _keeper.forget()
    if bpy.app.background:  # a file of an earlier version may be saved with panes
        _keeper.release()


@persistent
def _before_save(*_: object) -> None:
    _keeper.release()


@persistent
def _after_save(*_: object) -> None:
    if not bpy.app.background:
        _keeper.update()


_HANDLERS = (
    *((event, _on_other_data) for event in ("load_post", "undo_post", "redo_post")),
    ("save_pre", _before_save),
    ("save_post", _after_save),
    ("save_post_fail", _after_save),
)


def register() -> None:
    for event, handler in _HANDLERS:
        handlers.listed(event).append(handler)
    poll_timer.add(_keep_up)


def unregister() -> None:
    for event, handler in _HANDLERS:
        handlers.remove(event, handler)
    _keeper.forget()
    if hasattr(bpy.data, "objects"):  # not while Blender starts
        _keeper.release()
