"""Resolves a mask's `Selection` to the names of its objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

import bpy

from ..host.datablocks import find
from ..pipeline.graph.params import Selection


def members(selection: Selection) -> frozenset[str]:
    """The chosen objects with all their descendants, and the objects of the collection."""
    collection = find(bpy.data.collections, selection.collection)
    in_collection = (member.name_full for member in collection.all_objects) if collection else ()
    return frozenset((*_with_descendants(selection.objects), *in_collection))


def screen_grab_members(selections: Iterable[Any]) -> frozenset[str]:
    """Returns the objects of screen-grab masks, which are hidden from the render."""
    groups = (members(x) for x in selections if isinstance(x, Selection) and x.is_screen_grab)
    return frozenset().union(*groups)


def forget_parents() -> None:
    """Drop the cached children of all objects. Call it after each edit, undo and load."""
    _children.cache_clear()


def _with_descendants(names: Iterable[str]) -> list[str]:
    if bpy.app.background:  # a script may change parents with no update to tell us
        forget_parents()
    found = list(names)
    for name in found:  # the list grows as it is read, so grandchildren are found too
        found += _children().get(name, ())
    return found


@cache
def _children() -> dict[str, list[str]]:
    """Each object's children, by name. Finding them reads every object: too slow for a redraw."""
    children = defaultdict(list)
    for child in bpy.data.objects:
        if child.parent:
            children[child.parent.name_full].append(child.name_full)
    return children
