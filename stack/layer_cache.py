"""Caches snapshots of items: a viewport reads the list at each redraw, when little has changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from operator import attrgetter
from typing import Any

from ..effects import EFFECTS
from ..host.bounded_cache import BoundedCache
from ..pipeline import Bool, Choice, Color, Effect, Float, Int, Mask, Vector
from ..pipeline.record.effect import MAX_EFFECTS, Layer

# By `is_final`. `enabled` and that side's own switch are on for every item that is cached.
_HEADERS = {
    is_final: attrgetter("uid", "name", other, "mix", "blend", "mask.type")
    for is_final, other in ((True, "show_viewport"), (False, "show_render"))
}
_layers = BoundedCache[Hashable, Layer](4 * MAX_EFFECTS)  # a slider adds one at each step


def cached_layer(item: Any, read: Callable[[Any, bool], Layer], is_final: bool) -> Layer:
    """Returns the layer of an enabled item: the same object while its settings are the same."""
    effect = EFFECTS.get(item.type)
    settings_of = effect and _settings_getter(effect)
    if not settings_of:
        return read(item, is_final)
    key = (effect, is_final, _HEADERS[is_final](item), settings_of(item))
    if layer := _layers.get(key):
        return layer
    layer = read(item, is_final)
    if item.uid and all(mask.type == "none" for mask in layer.masks()):
        _layers[key] = layer
    return layer


@lru_cache(maxsize=256)
def _settings_getter(effect: Effect) -> Callable[[Any], Hashable] | None:
    """Returns a function that reads an item's settings as a cache key.

    None if a setting refers to data that can change by itself, such as a file or an object.
    """
    single = [x.name for x in effect.params if type(x) in (Float, Int, Bool, Choice)]
    single += [f"{x.name}.type" for x in effect.params if type(x) is Mask]
    arrays = [x.name for x in effect.params if type(x) in (Vector, Color)]
    if not single or len(single) + len(arrays) < len(effect.params):
        return None
    read_single = attrgetter(*single)

    def settings_of(item: Any) -> Hashable:
        group = getattr(item, effect.type)
        return read_single(group), *[getattr(group, name)[:] for name in arrays]

    return settings_of
