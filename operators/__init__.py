"""The operators, `bpy.ops.postfx.*`."""

import bpy

from . import (
    copying,
    diagnostics,
    drop_lut,
    effect_list,
    export_lut,
    farm_passes,
    gestures,
    handles,
    inspection,
    old_bloom,
    preset_files,
    rendering,
    scene_tools,
    shaders,
    shared_looks,
)

_MODULES = (
    copying,
    diagnostics,
    drop_lut,
    effect_list,
    export_lut,
    farm_passes,
    gestures,
    handles,
    inspection,
    old_bloom,
    preset_files,
    rendering,
    scene_tools,
    shaders,
    shared_looks,
)

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    gestures.add_keys()


def unregister() -> None:
    gestures.remove_keys()
    _unregister_classes()
