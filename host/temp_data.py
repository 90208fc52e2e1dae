"""Temporary scenes, images and settings. Each puts back what it changed, also after an error."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from . import gate

_PREFIX = ".PostFX scratch "
_holders = 0
_may_have_leftovers = False


@contextmanager
def overridden(owner: Any, **values: Any) -> Iterator[None]:
    """Set properties for a while, in the given order. Those that Blender lacks are skipped."""
    originals = {name: getattr(owner, name) for name in values if hasattr(owner, name)}
    try:
        assign(owner, {name: values[name] for name in originals})
        yield
    finally:
        assign(owner, originals)


@contextmanager
def preferring(section: Any, **values: Any) -> Iterator[None]:
    """Change preferences for a while, without marking them as due to be saved."""
    preferences = bpy.context.preferences
    with overridden(preferences, is_dirty=preferences.is_dirty), overridden(section, **values):
        yield


def assign(owner: Any, values: dict[str, Any]) -> None:
    """Set only what differs, since each assignment tells the dependency graph."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)


def set_range(scene: Scene, first: int, last: int) -> None:
    """Set the scene's frame range, in an order in which neither end pushes the other."""
    assign(scene, {"frame_end": max(last, scene.frame_end)})
    assign(scene, {"frame_start": first, "frame_end": last})


def in_scene(scene: Scene) -> AbstractContextManager[Any]:
    context: Any = bpy.context
    layer = context.view_layer if context.view_layer.id_data == scene else scene.view_layers[0]
    return context.temp_override(scene=scene, view_layer=layer)


def hold() -> None:
    """Keep and reuse scratch data until `release`, as a render must; see `sync_view_layers`."""
    global _holders
    _holders += 1


def is_holding() -> bool:
    return _holders > 0


def is_copy(block: object) -> bool:
    """Whether this is a scene that `scratch_copy` has made."""
    return isinstance(block, Scene) and block.name.startswith(f"{_PREFIX}copy")


def release() -> None:
    global _holders
    _holders -= 1
    note_leftovers()
    remove_leftovers()


def note_leftovers() -> None:
    """Make the next `remove_leftovers` look. An undo step, too, can bring scratch data back."""
    global _may_have_leftovers
    _may_have_leftovers = True


def remove_leftovers() -> None:
    """Remove the scratch data that was kept, as soon as nothing holds it and the gate allows it."""
    global _may_have_leftovers
    if _may_have_leftovers and _may_remove():
        _may_have_leftovers = False
        blocks: Any = (*bpy.data.scenes, *bpy.data.images)
        remove(*(block for block in blocks if block.name.startswith(_PREFIX)))


def _may_remove() -> bool:
    return not _holders and gate.may_edit_scene()


def remove(*blocks: Any) -> None:
    """Remove data-blocks. `bpy.data.scenes.remove` crashes Blender 4 where there is no window."""
    if blocks:
        bpy.data.batch_remove(blocks)


def sync_view_layers() -> None:
    """Bring every view layer's list of objects up to date, before a render goes on.

    Removing any data-block or hiding an object marks them all as out of date. Blender 5 crashes if
    a render then copies its scene, which it does between two frames.
    """
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            _ = layer.objects.active  # asking is what updates it


def scratch_scene(role: str) -> AbstractContextManager[Any]:
    """Lend an empty scene. It may have the settings that the last user of this `role` left."""
    name = _PREFIX + role
    return _lent(bpy.data.scenes.get(name) or bpy.data.scenes.new(name))


def scratch_copy(scene: Scene) -> AbstractContextManager[Any]:
    copy: Any = scene.copy()
    copy.name = f"{_PREFIX}copy"
    return _lent(copy)


@contextmanager
def scratch_image(role: str, path: Path) -> Iterator[Any]:
    image: Any = bpy.data.images.get(_PREFIX + role)
    if image is None:
        image = bpy.data.images.load(str(path))
        image.name = _PREFIX + role
    else:
        image.filepath = str(path)
    with _lent(image):
        try:
            yield image
        finally:
            image.buffers_free()


def scratch_float_image(role: str, width: int, height: int) -> AbstractContextManager[Any]:
    images, name = bpy.data.images, _PREFIX + role
    return _lent(images.get(name) or images.new(name, width, height, float_buffer=True))


@contextmanager
def _lent(block: Any) -> Iterator[Any]:
    try:
        yield block
    finally:
        if _may_remove():
            remove(block)
        else:
            block.is_runtime_data = True  # so that no file is saved with it
            note_leftovers()


def copy_settings(source: Any, target: Any, skip: tuple[str, ...] = ()) -> None:
    """Copy every plain property, in Blender's order."""
    assign(target, plain_settings(source, skip))


def plain_settings(source: Any, skip: tuple[str, ...] = ()) -> dict[str, Any]:
    settings = {}
    for prop in source.bl_rna.properties:
        name = prop.identifier
        if prop.is_readonly or prop.type in ("POINTER", "COLLECTION") or name in skip:
            continue
        value = getattr(source, name)
        if value != "" or prop.type != "ENUM":  # an enum that the format has no use for is ""
            settings[name] = value[:] if getattr(prop, "is_array", False) else value
    return settings
