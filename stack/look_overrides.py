"""Overrides of a shared look's values, by a scene, a volume or a camera.

They are custom properties of `item.params.uniforms`, as a shader's settings are. Each is named by
its key, such as "Bloom.intensity".
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..custom.params import Menu
from ..effects.algorithms.animated_params import AnimatedFloat
from ..host.errors import PostFXError
from ..pipeline import Choice, Color, Float, Param, Values, Vector
from ..pipeline.record import nested_stack
from ..pipeline.record.nested_stack import Setting
from .fields import id_properties
from .fields.animated import with_keys
from .fields.base import field_of, quote


def settings(values: Values) -> dict[str, Setting]:
    """Returns the look's settings by key, with their values before any override."""
    return {setting.key: setting for setting in nested_stack.settings(nested_stack.shared(values))}


def as_param(setting: Setting) -> Param:
    """Describes an override as a parameter: named by its key, with the look's value as default."""
    param, value = setting.param, setting.value
    if isinstance(param, Choice):
        numbers = {option: index for index, option in enumerate(param.options)}
        common: dict[str, Any] = {"label": param.title, "options": param.options}
        numbers = dict(getattr(param, "numbers", numbers))
        return Menu(setting.key, value, param.description, numbers=numbers, **common)
    default = _typed(param, value)
    return replace(param, name=setting.key, default=default, label=param.title, shown=None)


def keys(group: Any) -> list[str]:
    return list(group.uniforms.keys())


def read(group: Any, values: Values) -> Values:
    """Returns `values` with the stored overrides. One whose effect has left the look is ignored."""
    held = keys(group)
    known = settings(values) if held else {}
    params = [as_param(known[key]) for key in held if key in known]
    overrides = id_properties.read(group, params)
    for x in params:
        if isinstance(x, AnimatedFloat):
            overrides[x.name] = with_keys(overrides[x.name], group.uniforms, f'["{x.name}"]', x)
    return Values(values, overrides=overrides)


def write(group: Any, values: Values) -> None:
    for key in keys(group):
        del group.uniforms[key]
    known = settings(values) if values.overrides else {}
    for key, value in values.overrides.items():
        set_override(group, known[key], value)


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
    for key in given:
        if key not in known:
            effect = str(key).rpartition(".")[0]
            near = [x for x in known if x.rpartition(".")[0] == effect]
            near = near or list(dict.fromkeys(x.rpartition(".")[0] + ".*" for x in known))
            raise PostFXError(f"the look has no {quote(key)}; it has: {', '.join(near) or 'none'}")
    params = {key: replace(known[key].param, name=key) for key in given}
    return {key: field_of(x).parse(x, given[key], Path()) for key, x in params.items()}


def _typed(param: Param, value: Any) -> Any:
    """Converts whole numbers to floats, since a custom property takes its type from its value."""
    if isinstance(param, Vector | Color):
        return tuple(map(float, value))
    return float(value) if isinstance(param, Float) else value
