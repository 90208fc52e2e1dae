"""Moves a dropped, linked or appended look asset from the scene into its list of effects."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Scene

from ..host.errors import PostFXError, describe
from ..host.ui_text import popup
from ..stack import presets
from ..stack.snapshot import read_list
from . import linked_asset, sharing

_object_count = [0]


def poll() -> None:
    """Adopt new look assets. A drop makes one active, and an append changes the object count."""
    context: Any = bpy.context
    if not context.scene or context.scene.library:
        return
    active, count = context.view_layer.objects.active, len(bpy.data.objects)
    if count == _object_count[0] and not (active and linked_asset.is_look(active)):
        return
    _object_count[0] = count
    for dropped in [
        x for x in context.scene.objects if x.type == "EMPTY" and linked_asset.is_look(x)
    ]:
        try:
            adopt(context.scene, dropped)
        except PostFXError as error:
            popup("PostFX can't use that look", describe(error))


def adopt(scene: Scene, dropped: Any) -> None:
    holders = [x for x in dropped.users_collection if not x.library]
    if not holders:  # within a linked collection, which is not ours to change
        return
    for collection in holders:
        collection.objects.unlink(dropped)
    asset = _original_of(dropped)
    if asset != dropped:
        bpy.data.objects.remove(dropped)
    if all(item.type != "look" or item.look.asset != asset for item in scene.postfx.effects):
        sharing.import_stack(scene, sharing.reference_to_asset(asset), replaces=False)
    scene.postfx.enabled = True


def _original_of(dropped: Any) -> Any:
    """The asset that an earlier drop made, if it is the same, so that shots share it."""
    stem = dropped.name.rpartition(".")[0]
    original = bpy.data.objects.get(stem) if stem and not dropped.library else None
    is_same = original and linked_asset.is_look(original) and _preset(original) == _preset(dropped)
    return original if is_same else dropped


def _preset(asset: Any) -> dict[str, Any]:
    return presets.dump(read_list(asset))
