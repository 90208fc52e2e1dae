"""Keeps the bloom of a file from before Blender 4.2 on offer, and restores it.

Blender drops those values as it loads the file, and the first save destroys them. So they are read
from disk at once, and kept in each scene as a preset until the artist restores or dismisses it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ..files.blend import legacy_bloom
from ..host.errors import PostFXError, describe, print_error
from ..interchange import eevee_legacy
from ..interchange.import_builder import ImportBuilder
from ..scene import fcurves
from ..stack import presets
from ..stack.edit import operations

_SWITCH = "eevee.use_bloom"

_is_file_checked = False  # the open file may have been loaded before PostFX was enabled


def register() -> None:
    global _is_file_checked
    _is_file_checked = False


def after_load() -> None:
    """Reads the bloom of an old file from disk, and puts it on offer in each scene that had it."""
    global _is_file_checked
    _is_file_checked = True
    saved_by: Any = bpy.data.version
    if not bpy.data.filepath or not (2, 80) <= tuple(saved_by) < (4, 2):
        return
    path = Path(bpy.data.filepath)
    try:
        blooms = {bloom.scene: bloom for bloom in legacy_bloom.read(path)}
    except (PostFXError, OSError) as error:
        print_error(PostFXError(f"Can't look for bloom in {path.name}: {describe(error)}"))
        return
    for scene in bpy.data.scenes:
        bloom = None if scene.library else blooms.get(scene.name)
        was_on = bloom and (bloom.is_on or _SWITCH in fcurves.animated_paths(scene))
        if bloom and was_on and not scene.postfx.is_property_set("old_bloom"):
            builder = ImportBuilder()
            eevee_legacy.add(bloom, builder)
            scene.postfx.old_bloom = presets.encode(builder.preset())


def catch_up() -> None:
    if not _is_file_checked:
        after_load()


def scenes_on_offer() -> list[Scene]:
    return [scene for scene in bpy.data.scenes if is_on_offer(scene)]


def is_on_offer(scene: Scene) -> bool:
    return bool(scene.postfx.old_bloom) and not scene.library


def restore(scene: Scene) -> int:
    """Adds the scene's old bloom with its animation. Returns the height that it was made for.

    That becomes the reference height, unless other effects depend on the present one.
    """
    if not is_on_offer(scene):
        raise PostFXError("This scene has no bloom to restore")
    settings = scene.postfx
    stack = presets.parse(presets.decode(settings.old_bloom))
    if not settings.effects:
        settings.reference_height, settings.enabled = stack.reference_height, True
    layer = stack.layers[0]
    item = operations.insert(scene, layer, operations.default_index(settings.effects, layer.effect))
    paths = {f"eevee.bloom_{x}": item.params.path_from_id(x) for x in legacy_bloom.SETTINGS}
    fcurves.move_animation(scene, paths | {_SWITCH: item.path_from_id("enabled")})
    dismiss(scene)
    return stack.reference_height


def dismiss(scene: Scene) -> None:
    scene.postfx.old_bloom = ""  # it stays set, so the offer is not made again
