"""Resolves a mask's `Selection` to the names of its objects."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy

from ..host.datablocks import find
from ..pipeline.graph.params import Selection


def members(selection: Selection) -> frozenset[str]:
    collection = find(bpy.data.collections, selection.collection)
    in_collection = (member.name_full for member in collection.all_objects) if collection else ()
    return frozenset((*selection.objects, *in_collection))


def screen_grab_members(selections: Iterable[Any]) -> frozenset[str]:
    """Returns the objects of screen-grab masks, which are hidden from the render."""
    groups = (members(x) for x in selections if isinstance(x, Selection) and x.is_screen_grab)
    return frozenset().union(*groups)
