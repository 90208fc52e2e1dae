"""A relative path stays true through Save As, Append and a paste. Blender remaps only its own.

A shot would otherwise go on with its copy of the show's look, and no longer follow it.
"""

from __future__ import annotations

import filecmp
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..effects import EFFECTS
from ..host import handlers
from ..host.blend_paths import from_library, is_relative, located, relative
from ..pipeline import File, FileData, Values
from ..pipeline.record.effect import Layer
from ..stack.fields.base import field_of
from ..stack.fields.file import stamp
from . import linked_asset

_before_saving: list[tuple[Callable[[str], None], str]] = []


def like(original: Layer, parsed: Layer) -> Layer:
    """`parsed` went through a preset, whose paths are absolute."""
    changed = {
        name: replace(value, path=relative(Path(value.path)))
        for name, value in parsed.values.items()
        if isinstance(value, FileData) and not is_relative(value.path)
        if (before := original.values.get(name)) and is_relative(before.path)
    }
    return replace(parsed, values=Values(parsed.values | changed))


def _paths_of(owners: Iterable[Any]) -> Iterator[tuple[Callable[[str], None], str]]:
    """Each relative one in their lists, after a function that renames it."""
    items = (item for owner in owners if not owner.library for item in owner.postfx.effects)
    for item in (x for x in items if x.type in EFFECTS):
        for param in (x for x in EFFECTS[item.type].params if isinstance(x, File)):
            field: Any = field_of(param)
            if is_relative(path := getattr(item.params, param.name)):
                yield partial(field.rename, item.params, param), path


@persistent
def _on_import(context: Any, *_: object) -> None:
    for each in context.import_items:
        is_new = each.append_action in ("MAKE_LOCAL", "COPY_LOCAL")
        if is_new and isinstance(each.id, bpy.types.Scene | bpy.types.Object):
            for rename, path in _paths_of([each.id]):
                rename(from_library(path, each.source_library))


@persistent
def _on_save(target: str = "", *_: object) -> None:
    _before_saving.clear()
    folder = Path(target).parent
    for rename, path in _paths_of(linked_asset.owners() if target else ()):
        found = located(path)
        if stamp(found) and not _is_same(found, located(path.removeprefix("//"), folder)):
            _before_saving.append((rename, path))
            rename(relative(found, folder))


@persistent
def _after_saving(target: str = "", *_: object) -> None:
    """A copy, or a save that failed, leaves the open file where it was."""
    if target != bpy.data.filepath:
        for rename, path in _before_saving:
            rename(path)
    _before_saving.clear()


def _is_same(found: Path, there: Path) -> bool:
    """A file that has come along serves. Another show's of the same name must not."""
    with suppress(OSError):
        return filecmp.cmp(found, there, shallow=False)
    return False


_HANDLERS: tuple[tuple[str, handlers.Handler], ...] = (
    ("blend_import_post", _on_import),  # from Blender 4.3 on
    ("save_pre", _on_save),
    ("save_post", _after_saving),
    ("save_post_fail", _after_saving),
)


def register() -> None:
    for event, handler in _HANDLERS:
        handlers.listed(event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS:
        handlers.remove(event, handler)
