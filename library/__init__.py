"""Looks and presets outside the scene: their files, assets, sharing and hot reload."""

from ..stack.fields.base import add_fields
from . import hot_reload, linked_asset, linked_file


def register() -> None:
    add_fields(linked_file.FIELD, linked_asset.LookAssetField())
    hot_reload.register()


def unregister() -> None:
    hot_reload.unregister()
