"""The list of effects as Blender data: its properties, snapshots, presets and volumes."""

from . import migration, properties, screen_grab


def register() -> None:
    properties.register()
    migration.register()


def unregister() -> None:
    screen_grab.unregister()
    properties.unregister()
