"""Looks and presets outside the scene: their files, assets, sharing and hot reload."""

from ..host import poll_timer
from ..stack.fields.base import add_fields
from . import asset_drop, hot_reload, linked_asset, linked_file, relative_paths


def register() -> None:
    add_fields(linked_file.FIELD, linked_asset.LookAssetField())
    hot_reload.register()
    relative_paths.register()
    poll_timer.add(asset_drop.poll)


def unregister() -> None:
    relative_paths.unregister()
    hot_reload.unregister()
