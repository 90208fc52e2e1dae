"""Moves the overrides of volumes and cameras to the matching effects when a list is replaced."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
from bpy.types import Scene

from ...effects import EFFECTS
from ...host.errors import PostFXError
from ...pipeline import Category
from ...pipeline.record import nested_stack
from .. import item_values, look_overrides, volumes
from . import fcurve_snapshot


@dataclass(frozen=True)
class _Target:
    """What an override applies to: an effect of the list, or one inside a look."""

    uid: str
    path: tuple[str, ...]  # within the look
    type: str
    name: str

    def key(self, setting: str) -> str:
        return nested_stack.key_for(self.path, setting)


@dataclass
class _Override:
    owner: Any
    place: _Target
    setting: str
    value: Any
    curves: list[fcurve_snapshot.SavedFCurve] = field(default_factory=list)


@contextmanager
def remapping(scene: Scene, notes: list[str]) -> Iterator[dict[str, str]]:
    """Remaps the overrides after the `with` block has changed the list.

    Overrides with no matching effect are kept, and named in `notes`. The block may fill the yielded
    dict with the name, by uid, that a new item had before it was made unique.
    """
    before = {item.uid for item in scene.postfx.effects}
    overrides = list(_overrides_in(scene))
    known_as: dict[str, str] = {}
    yield known_as
    items = {item.uid: item for item in scene.postfx.effects}
    overrides = [x for x in overrides if x.place.uid not in items]
    new = [place for uid in items if uid not in before for place in _targets(items[uid])]
    new = [x if x.path else replace(x, name=known_as.get(x.uid, x.name)) for x in new]
    matches = _match_targets(list(dict.fromkeys(x.place for x in overrides)), new)
    for old, place in matches.items():
        if not (old.path or place.path):  # also for linked objects, which can't be changed
            items[place.uid].uid = old.uid
    lost = []
    for override in overrides:
        match = matches.get(override.place)
        is_found = match is not None and not (override.place.path or match.path)
        is_remapped = is_found or (match and _move(override, items[match.uid], match))
        if not is_remapped and override.place.uid in before:
            lost.append(override)
    names = dict.fromkeys(f"{x.place.name} of {x.owner.name}" for x in lost)
    if names:
        notes.append(f"These overrides have no effect to act on now: {', '.join(names)}")


def _targets(item: Any) -> list[_Target]:
    found = [_Target(item.uid, (), item.type, item.name)]
    inner = (_target_of(item.uid, x) for x in _settings_in(item).values() if x.path)
    return found + list(dict.fromkeys(inner))


def _target_of(uid: str, setting: nested_stack.Setting) -> _Target:
    return _Target(uid, setting.path, setting.layer.effect.type, setting.layer.name)


def _settings_in(item: Any) -> dict[str, nested_stack.Setting]:
    with suppress(PostFXError):  # a broken look's overrides go by its uid alone
        if item.type == "look":
            return look_overrides.settings(item_values.read(item, is_final=False)[1])
    return {}


def _overrides_in(scene: Scene) -> Iterator[_Override]:
    """Yields the overrides of the scene's effects, and those whose effect is in no scene."""
    targets = {item.uid: item for item in scene.postfx.effects}
    elsewhere = _uids_in_use() - targets.keys()
    owners: Any = scene.objects
    for owner in (x for x in owners if x.postfx.overridden):
        for index, item in enumerate(owner.postfx.effects):
            if item.uid not in elsewhere and item.type in EFFECTS:
                yield from _overrides_of(owner, index, targets.get(item.uid, item))


def _overrides_of(owner: Any, index: int, target: Any) -> Iterator[_Override]:
    item, within = owner.postfx.effects[index], _settings_in(target)
    try:
        params = volumes.overridable(volumes.effect_of(target))
    except PostFXError:
        params = volumes.overridable(EFFECTS[item.type])
    curves = fcurve_snapshot.read(owner, index)
    for uid, _, key in (x.name.partition("/") for x in owner.postfx.overridden):
        if uid != item.uid:
            continue
        setting, path = within.get(key), volumes.data_path(item, key)
        setting = setting if setting and setting.path else None  # a control goes with its look
        yield _Override(
            owner,
            _target_of(uid, setting) if setting else _Target(uid, (), item.type, target.name),
            setting.param.name if setting else key,
            volumes.read_setting(item, params[key]) if key in params else None,
            [curve for curve in curves if curve.path == path],
        )


def _match_targets(old: list[_Target], new: list[_Target]) -> dict[_Target, _Target]:
    """Pairs old effects with new ones by name, then by type. Shaders and looks go by name alone."""
    matches: dict[_Target, _Target] = {}
    for by_name in (True, False):
        for place in (x for x in old if x not in matches):
            alike = (x for x in new if x.type == place.type and x not in matches.values())
            if by_name or EFFECTS[place.type].category is Category.CUSTOM:
                alike = (x for x in alike if x.name == place.name)
            if match := next(alike, None):
                matches[place] = match
    return matches


def _move(override: _Override, target: Any, match: _Target) -> bool:
    owner, key = override.owner, match.key(override.setting)
    if owner.library or override.value is None:
        return False
    try:
        item = volumes.set_overrides(owner, target, {key: override.value})
    except PostFXError:  # another shader of that name
        return False
    write_curves(owner, override.curves, volumes.data_path(item, key))
    if override.place.uid not in _uids_in_use():  # a copy of the scene may share the object
        old = f"{override.place.uid}/{override.place.key(override.setting)}"
        volumes.remove_override(owner, old)
    return True


def write_curves(owner: Any, curves: list[fcurve_snapshot.SavedFCurve], path: str) -> None:
    """Gives the setting at `path` the keyframes and drivers that were saved from another."""
    in_place = {index: index for index in range(len(owner.postfx.effects))}
    fcurve_snapshot.write(owner, [replace(curve, path=path) for curve in curves], in_place)


def _uids_in_use() -> set[str]:
    scenes: Any = bpy.data.scenes
    return {item.uid for scene in scenes for item in scene.postfx.effects}
