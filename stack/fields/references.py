"""The fields that point at Blender's images, objects and collections. Presets name them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import bpy
import gpu
from bpy.props import CollectionProperty, PointerProperty
from bpy.types import UILayout

from ...host.datablocks import find
from ...host.errors import PostFXError
from ...pipeline import Picture, Placement, SceneObject, Space
from ...pipeline.graph.nodes import Borrowed
from ...pipeline.graph.params import Objects, Selection
from .base import Field, check_keys, quote, refuse


class ObjectSlot(bpy.types.PropertyGroup):
    """One entry of a list of objects."""

    object: PointerProperty(type=bpy.types.Object, name="Object")


def find_named(param: Any, given: Any, data: Any, what: str) -> Any:
    """Returns the data-block that a preset names, and raises if the file lacks it."""
    if given is None:
        return None
    if not isinstance(given, str):
        refuse(param, f"the name of {what}", given)
    found = find(data, given) if "\0" not in given else None
    if found is None:
        raise PostFXError(f'"{param.name}" names {what} that this file lacks: {quote(given)}')
    return found


def _pointer(param: Any, kind: type[bpy.types.ID]) -> dict[str, Any]:
    return {param.name: PointerProperty(type=kind, name=param.title, description=param.description)}


def _image_texture(name: str) -> gpu.types.GPUTexture:
    image: Any = bpy.data.images[name]
    if not all(image.size):
        raise PostFXError(f"The image {quote(name)} can't be read from {image.filepath}")
    return gpu.texture.from_image(image)


def borrow(image: Any) -> Borrowed | None:
    """Wraps a Blender image for the pipeline, which fetches its texture when it runs."""
    if image is None:
        return None
    width, height = image.original.size
    # A generated float image is premultiplied, whatever its setting says.
    is_straight = image.alpha_mode == "STRAIGHT" and not (
        image.source == "GENERATED" and image.use_generated_float
    )
    fetch = partial(_image_texture, image.name)
    return Borrowed(image.name, (width or 1, height or 1), fetch, is_straight)


class PictureField(Field):
    """An image. A preset gives its name, or the path of a file to load."""

    kind = Picture

    def properties(self, param: Any, space: Space) -> dict[str, Any]:
        return _pointer(param, bpy.types.Image)

    def read(self, group: Any, param: Any) -> Borrowed | None:
        return borrow(getattr(group, param.name))

    def write(self, group: Any, param: Any, value: Borrowed | None) -> None:
        setattr(group, param.name, value and bpy.data.images[value.name])

    def parse(self, param: Any, given: Any, folder: Path) -> Borrowed | None:
        if isinstance(given, str) and given not in bpy.data.images and (folder / given).is_file():
            return borrow(bpy.data.images.load(str(folder / given), check_existing=True))
        return borrow(find_named(param, given, bpy.data.images, "an image"))

    def dump(self, param: Any, value: Borrowed | None) -> str | None:
        if value is None:
            return None
        image = bpy.data.images[value.name]
        path = bpy.path.abspath(image.filepath, library=image.library)
        return path if image.source == "FILE" and not image.packed_file else value.name

    def draw(self, layout: UILayout, group: Any, param: Any) -> None:
        layout.template_ID(group, param.name, open="image.open", text=param.title)


def placement(target: Any) -> Placement | None:
    """Returns an object's location and direction, or None if it has been deleted."""
    if target is None or not target.original.users_collection:  # deleted, but held by this pointer
        return None
    matrix = target.matrix_world
    is_sun = target.type == "LIGHT" and target.data.type == "SUN"
    direction = -matrix.col[2].xyz.normalized()
    return Placement(target.name_full, matrix.translation[:], direction[:], is_sun)


class SceneObjectField(Field):
    """One object, read as its location and direction."""

    kind = SceneObject

    def properties(self, param: Any, space: Space) -> dict[str, Any]:
        return _pointer(param, bpy.types.Object)

    def read(self, group: Any, param: Any) -> Placement | None:
        return placement(getattr(group, param.name))

    def write(self, group: Any, param: Any, value: Placement | None) -> None:
        setattr(group, param.name, value and find(bpy.data.objects, value.name))

    def parse(self, param: Any, given: Any, folder: Path) -> Placement | None:
        return placement(find_named(param, given, bpy.data.objects, "an object"))

    def dump(self, param: Any, value: Placement | None) -> str | None:
        return value.name if value else None


class ObjectsField(Field):
    """A list of objects and a collection, read as their names."""

    kind = Objects

    def properties(self, param: Any, space: Space) -> dict[str, Any]:
        return {
            param.name: CollectionProperty(type=ObjectSlot, name=param.title),
            "collection": PointerProperty(
                type=bpy.types.Collection,
                name="Collection",
                description="Every object in this collection counts too",
            ),
        }

    def read(self, group: Any, param: Any) -> Selection:
        names = tuple(slot.object.name_full for slot in getattr(group, param.name) if slot.object)
        return Selection(names, group.collection.name_full if group.collection else "")

    def write(self, group: Any, param: Any, value: Selection) -> None:
        slots = getattr(group, param.name)
        slots.clear()
        for name in value.objects:
            slots.add().object = find(bpy.data.objects, name)
        group.collection = find(bpy.data.collections, value.collection)

    def parse(self, param: Any, given: Any, folder: Path) -> Selection:
        """Takes a list of names, or {"objects": [...], "collection": name}."""
        given = {"objects": given} if isinstance(given, list) else given
        check_keys(given, ["objects", "collection"])
        names = given.get("objects", [])
        if not isinstance(names, list) or None in names:
            refuse(param, "a list of names", names)
        objects = (find_named(param, name, bpy.data.objects, "an object") for name in names)
        found = tuple(each.name_full for each in objects)
        collection = find_named(
            param, given.get("collection"), bpy.data.collections, "a collection"
        )
        return Selection(found, collection.name_full if collection else "")

    def dump(self, param: Any, value: Selection) -> Any:
        if value.collection:
            return {"objects": list(value.objects), "collection": value.collection}
        return list(value.objects)

    def draw(self, layout: UILayout, group: Any, param: Any) -> None:
        column = layout.column(align=True)
        column.use_property_decorate = False
        column.context_pointer_set("postfx_mask", group)
        for index, slot in enumerate(getattr(group, param.name)):
            column.prop(slot, "object", text=" " if index else param.title)
        row = column.split(factor=0.4, align=True)
        row.separator()
        row.operator("postfx.mask_use_selected", icon="RESTRICT_SELECT_OFF")
        layout.prop(group, "collection")
