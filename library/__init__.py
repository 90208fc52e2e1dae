"""Looks and presets outside the scene: their files, assets, sharing and hot reload."""

from ..host import poll_timer
from . import asset_drop, hot_reload, relative_paths


def register() -> None:
    hot_reload.register()
    relative_paths.register()
    poll_timer.add(asset_drop.poll)


def unregister() -> None:
    relative_paths.unregister()
    hot_reload.unregister()
