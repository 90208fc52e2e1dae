"""Overrides of a shared look's values, by a scene, a volume or a camera.

They are custom properties of `item.params.uniforms`, as a shader's settings are. Each is named by
its key, such as "Bloom.intensity". A control is held in the same way, under a key such as "Glow",
but it always has a property, since its slider needs one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..custom.params import Menu
from ..effects import look
from ..effects.algorithms.animated_params import AnimatedFloat
from ..host.errors import PostFXError
from ..pipeline import Choice, Color, Float, Param, Space, Values, Vector
from ..pipeline.record import masks, nested_stack
from ..pipeline.record.effect import Layer
from ..pipeline.record.nested_stack import Setting
from .fields import id_properties
from .fields.animated import with_keys
from .fields.base import field_of, quote
from .fields.overrides import dumped


def settings(values: Values) -> dict[str, Setting]:
    """Returns the look's settings by key, with their values before any override."""
    entry = Layer(look.EFFECT, Values(values, overrides={}), masks.NO_MASK)
    own = {setting.param.name: setting for setting in nested_stack.controls_of(entry)}
    return own | nested_stack.settings_by_key(nested_stack.shared(values))


def value_of(values: Values, key: str) -> Any:
    """Returns the value that a setting has in this look, with its controls and overrides."""
    return nested_stack.changed_values(values).get(key, settings(values)[key].value)


def declare_controls(group: Any, values: Values) -> None:
    """Gives each control its property. One that was never moved follows the look's default."""
    for setting in settings(values).values():
        if setting.is_control:
            id_properties.redeclare(group.uniforms, as_param(setting), Space.LINEAR)


def as_param(setting: Setting) -> Param:
    """Describes an override as a parameter: named by its key, with the look's value as default."""
    param, value = setting.param, setting.value
    if isinstance(param, Choice):
        numbers = {option: index for index, option in enumerate(param.options)}
        common: dict[str, Any] = {"label": param.title, "options": param.options}
        common["context"] = param.context
        numbers = dict(getattr(param, "numbers", numbers))
        return Menu(setting.key, value, param.description, numbers=numbers, **common)
    default = _typed(param, value)
    return replace(param, name=setting.key, default=default, label=param.title, shown=None)


def keys(group: Any) -> list[str]:
    return list(group.uniforms.keys())


def read(group: Any, values: Values) -> Values:
    """Returns `values` with the stored overrides, and the controls that have been moved."""
    known = settings(values)
    overrides = {
        key: value
        for key, value in stored(group, known).items()
        if not (known[key].is_control and dumped(value) == dumped(known[key].value))
    }
    return Values(values, overrides=overrides)


def stored(group: Any, known: Mapping[str, Setting]) -> dict[str, Any]:
    """Returns all that an item holds. An override whose effect has left the look is ignored."""
    params = [as_param(known[key]) for key in keys(group) if key in known]
    overrides = id_properties.read(group, params)
    for x in params:
        if isinstance(x, AnimatedFloat):
            overrides[x.name] = with_keys(overrides[x.name], group.uniforms, f'["{x.name}"]', x)
    return overrides


def write(group: Any, values: Values) -> None:
    for key in keys(group):
        del group.uniforms[key]
    known = settings(values) if values.overrides else {}
    for key, value in values.overrides.items():
        set_override(group, known[key], value)
    declare_controls(group, values)


def set_override(group: Any, setting: Setting, value: Any) -> None:
    param = as_param(setting)
    id_properties.declare(group.uniforms, param, setting.layer.effect.space, _typed(param, value))


def parse(values: Values) -> Values:
    """Checks the overrides of a preset's entry against the look that it refers to."""
    if values.file and values.asset:
        raise PostFXError('give either "file" or "asset", not both')
    return Values(values, overrides=checked(values, values.overrides))


def checked(values: Values, given: Mapping[str, Any]) -> dict[str, Any]:
    """Parses `given` by the look's own parameters, and refuses a key that the look lacks."""
    known = settings(values) if given else {}
    check_known(known, given)
    params = {key: replace(known[key].param, name=key) for key in given}
    return {key: field_of(x).parse(x, given[key], Path()) for key, x in params.items()}


def check_known(known: Mapping[str, Setting], given: Iterable[str]) -> None:
    """Refuses a key that the look lacks, and names those that it has."""
    for key in given:
        if key not in known:
            effect = str(key).rpartition(".")[0]
            near = [x for x in known if x.rpartition(".")[0] == effect]
            groups = (f"{x.rpartition('.')[0]}.*" if "." in x else x for x in known)
            near = near or list(dict.fromkeys(groups))
            raise PostFXError(f"the look has no {quote(key)}; it has: {', '.join(near) or 'none'}")


def _typed(param: Param, value: Any) -> Any:
    """Converts whole numbers to floats, since a custom property takes its type from its value."""
    if isinstance(param, Vector | Color):
        return tuple(map(float, value))
    return float(value) if isinstance(param, Float) else value
