"""Caches `bpy.context` for one handler. Blender takes microseconds to find each member."""

from __future__ import annotations

from typing import Any, cast

import bpy
from bpy.types import Context


class _Remembering:
    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = getattr(bpy.context, name)
        return found


def remembered() -> Context:
    return cast(Context, _Remembering())
