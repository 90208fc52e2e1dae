"""The artist's list as Blender data: properties, snapshots, presets and volumes."""

from . import fields, properties

__all__ = ["fields", "register", "unregister"]


def register() -> None:
    properties.register()


def unregister() -> None:
    properties.unregister()
