"""The artist's list as Blender data: properties, snapshots, presets and volumes."""

from ..host import watch
from . import dropped_looks, fields, live, panes, properties, relative_paths

__all__ = ["fields", "register", "unregister"]


def register() -> None:
    live.register()
    properties.register()
    panes.register()
    relative_paths.register()
    watch.add(dropped_looks.poll)


def unregister() -> None:
    relative_paths.unregister()
    panes.unregister()
    properties.unregister()
    live.unregister()
