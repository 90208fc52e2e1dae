"""An item's own settings: from its properties, to them, from a preset, and in the panel."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..effects import EFFECTS
from ..errors import PostFXError
from ..pipeline import Effect, Values
from .fields.base import draw_values, dump_values, parse_values, read_values, write_values


def declared_effect(item: Any) -> Effect:
    if item.type not in EFFECTS:
        raise PostFXError(
            f'the effect "{item.type}" is missing; enable the add-on that it comes with'
        )
    return EFFECTS[item.type]


def read(item: Any, is_final: bool) -> tuple[Effect, Values]:
    """`is_final` is false for the viewport, where an effect may show its last good state."""
    effect = declared_effect(item)
    return _specialized(effect, read_values(item.params, effect.params))


def write(item: Any, effect: Effect, values: Values) -> None:
    write_values(item.params, effect.params, values)


def parse(effect: Effect, given: Any, folder: Path) -> tuple[Effect, Values]:
    return _specialized(effect, parse_values(effect.params, given, folder))


def dump(effect: Effect, values: Values) -> dict[str, Any]:
    return dump_values(effect.params, values)


def draw(layout: Any, item: Any) -> None:
    draw_values(layout, item.params, declared_effect(item).params)


def _specialized(effect: Effect, values: Values) -> tuple[Effect, Values]:
    """`specialize` gives the same object for the same definition, so that stacks compare equal."""
    return effect.specialize(values) if effect.specialize else effect, values
