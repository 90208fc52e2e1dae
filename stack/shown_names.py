"""An entry's name in the user's language. The stored one stays English: keys are made of it."""

from __future__ import annotations

import re
from typing import Any

from bpy.app.translations import pgettext_iface

from ..effects import EFFECTS
from ..host.translation import contexts
from ..pipeline import Effect


def shown_name(name: str, effect: Effect | None) -> str:
    """Translates a name that PostFX gave, such as "Bloom.001". The user's own stays as it is."""
    stem = re.sub(r"\.\d+$", "", name)
    if effect is None or not stem:
        return name
    given_by_look = contexts.LOOK if effect.is_look else contexts.IN_LOOK
    context = contexts.EFFECT if stem == effect.label else given_by_look
    return f"{pgettext_iface(stem, context)}{name.removeprefix(stem)}"


def name_of(item: Any) -> str:
    return shown_name(item.name, EFFECTS.get(item.type))


def rename(item: Any, typed: str) -> None:
    """Stores what was typed, unless the field was left as it was shown."""
    if typed != name_of(item):
        item.name = typed
