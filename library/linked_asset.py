"""A shared look as an asset: an empty that holds a list of effects, and is in no scene.

An object is the one kind of asset that can be dropped anywhere in a viewport and replaces nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import Context, UILayout

from ..effects import look
from ..host.datablocks import find
from ..host.errors import PostFXError
from ..pipeline import Space
from ..pipeline.record.effect import Layer, Stack
from ..pipeline.record.nested_stack import AssetData, LookAsset, LookData
from ..stack import item_values, look_controls, migration, user_shaders
from ..stack.edit import operations
from ..stack.fields import trust
from ..stack.fields.base import Field, quote
from ..stack.fields.references import find_named
from ..stack.snapshot import read_layer
from . import embedded_copy, linked_file

TAG = "PostFX"

_copies: dict[int, LookData] = {}  # by asset: the last that was made


def is_look(candidate: Any) -> bool:
    return bool(candidate.postfx.is_look)


def data_of(asset: Any) -> AssetData:
    """Reads a look asset's list."""
    settings = asset.postfx
    migration.check_format(settings.format)
    with embedded_copy.cycle_guard(asset.name_full, asset.name):
        stack = Stack(tuple(map(_layer_of, settings.effects)), settings.reference_height)
    stack = look_controls.with_stored(asset, stack)
    return AssetData(asset.name_full, embedded_copy.checked_look(stack))


def local_look(name: str) -> Any:
    """Returns this file's own look asset of that name, or None."""
    found = bpy.data.objects.get((name, None))
    return found if found and is_look(found) else None


def publish(name: str, stack: Stack) -> Any:
    """Creates a look asset, or replaces the effects of this file's own of that name."""
    asset = local_look(name)
    if asset and asset in _reached_from(stack):
        raise PostFXError(f'The look "{name}" would include itself')
    embedded_copy.checked_look(stack)
    if asset is None:
        asset = bpy.data.objects.new(name, None)
        asset.postfx.is_look = True
    operations.replace(asset, stack)
    asset.update_tag()
    keep_copies()
    if asset.asset_data is None:
        asset.asset_mark()
        about: Any = asset.asset_data
        about.tags.new(TAG)
        about.description = "A PostFX look. Drag it into a 3D viewport"
    return asset


def owners() -> list[Any]:
    """Returns the scenes, and the look assets that they use."""
    return [*bpy.data.scenes, *used_by(*bpy.data.scenes)]


def used_by(*scenes: Any) -> list[Any]:
    """Returns the look assets that these scenes use, directly or through other looks."""
    found = list(scenes)
    for owner in found:
        assets = (item.look.asset for item in owner.postfx.effects if item.type == "look")
        found += [x for x in dict.fromkeys(assets) if x and x not in found]
    return found[len(scenes) :]


def keep_copy(group: Any) -> None:
    """Updates an item's embedded copy, which is used if the asset is missing or deleted."""
    asset = group.asset
    if not asset or asset.is_missing:
        return
    migration.upgrade(asset)
    try:
        stack, copy = data_of(asset).stack, _copies.get(asset.session_uid)
        if copy is None or copy.stack != stack:
            copy = _copies[asset.session_uid] = embedded_copy.copy_of(stack)
    except PostFXError:
        return  # reading the effect says why
    if group.file_digest != copy.digest:
        linked_file.FIELD.store(group, look.EFFECT.by_name["file"], copy)


def keep_copies() -> None:
    for owner in owners():
        for item in owner.postfx.effects:
            if item.type == "look":
                keep_copy(item.look)


def forget() -> None:
    _copies.clear()


def _layer_of(item: Any) -> Layer:
    """Reads an asset's item without asking for trust. A broken shader is an error."""
    layer, declared = read_layer(item, is_final=False), item_values.declared_effect(item)
    if user_shaders.is_shader(declared) and (error := user_shaders.state_of(item, declared).error):
        raise PostFXError(f"{item.name}: {error}")
    return layer


def _reached_from(stack: Stack) -> Iterator[Any]:
    for layer in stack.layers:
        if layer.effect.is_look and (data := layer.values.asset):
            yield find(bpy.data.objects, data.name)
            yield from _reached_from(data.stack)


class LookAssetField(Field):
    """The pointer from a Shared Look to its asset."""

    kind = LookAsset

    def properties(self, param: Any, space: Space) -> dict[str, Any]:
        def on_new_asset(group: Any, context: Context) -> None:
            if group.asset or not group.file:
                group.file = ""  # which drops the copy
                trust.approve(group)
                keep_copy(group)

        asset = PointerProperty(
            type=bpy.types.Object,
            name=param.title,
            description=param.description,
            poll=lambda group, candidate: is_look(candidate),
            update=on_new_asset,
        )
        return {param.name: asset}

    def read(self, group: Any, param: Any) -> AssetData | None:
        asset = group.asset
        if asset and asset.original.is_missing and not group.file_digest:
            raise PostFXError(f"the library of the look {quote(asset.name)} is missing")
        return _checked_data(asset) if asset and not asset.original.is_missing else None

    def write(self, group: Any, param: Any, value: AssetData | None) -> None:
        asset = value and find(bpy.data.objects, value.name)
        is_away = group.asset and group.asset.is_missing  # it reads as None, but may come back
        if group.asset != asset and (asset or not is_away):
            group.asset = asset
        else:  # writing the file has dropped it
            keep_copy(group)

    def parse(self, param: Any, given: Any, folder: Path) -> AssetData | None:
        asset = find_named(param, given, bpy.data.objects, "a look")
        return asset and _checked_data(asset)

    def dump(self, param: Any, value: AssetData | None) -> str | None:
        return value.name if value else None

    def draw(self, layout: UILayout, group: Any, param: Any) -> None:
        if not linked_file.is_local(group):
            layout.prop(group, param.name, icon="ASSET_MANAGER")


def _checked_data(asset: Any) -> AssetData:
    if not is_look(asset):
        raise PostFXError(f"the object {quote(asset.name)} is not a look")
    return data_of(asset)
