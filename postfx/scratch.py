"""Temporary scenes and settings. Each puts back what it changed, also after an error."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy


@contextmanager
def overridden(owner: Any, **values: Any) -> Iterator[None]:
    """Set properties in the given order. Those that this Blender lacks are passed over."""
    originals = {name: getattr(owner, name) for name in values if hasattr(owner, name)}
    try:
        assign(owner, {name: values[name] for name in originals})
        yield
    finally:
        assign(owner, originals)


def assign(owner: Any, values: dict[str, Any]) -> None:
    """Set only what differs, since each assignment tells the dependency graph."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)


@contextmanager
def scratch_scene() -> Iterator[Any]:
    scene = bpy.data.scenes.new(".PostFX")
    try:
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


@contextmanager
def scratch_image(image: Any) -> Iterator[Any]:
    try:
        yield image
    finally:
        bpy.data.images.remove(image)


def scratch_render(scene: Any, engine: Any = None, **options: Any) -> None:
    """Render a scratch scene, unseen by any add-on's handlers."""
    lens = bpy.data.cameras.new(".PostFX")
    camera = bpy.data.objects.new(".PostFX", lens)
    scene.collection.objects.link(camera)
    scene.camera = scene.camera or camera
    if engine:
        bpy.utils.register_class(engine)
        scene.render.engine = engine.bl_idname
    try:
        with _without_handlers():
            bpy.ops.render.render(scene=scene.name, **options)
    finally:
        if engine:
            bpy.utils.unregister_class(engine)
        bpy.data.objects.remove(camera)
        bpy.data.cameras.remove(lens)


@contextmanager
def _without_handlers() -> Iterator[None]:
    names = [name for name in dir(bpy.app.handlers) if name.startswith(("render_", "frame_change"))]
    saved = {name: list(getattr(bpy.app.handlers, name)) for name in names}
    for name in names:
        getattr(bpy.app.handlers, name).clear()
    try:
        yield
    finally:
        for name, handlers in saved.items():
            getattr(bpy.app.handlers, name)[:] = handlers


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
            settings[name] = value
    return settings
