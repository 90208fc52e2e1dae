"""Gives a look that is made from a list of effects the usual controls, as far as they apply."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ..pipeline import Effect, Float
from ..pipeline.record import nested_stack
from ..pipeline.record.controls import Control
from ..pipeline.record.effect import Stack


class _Usual(NamedTuple):
    control: Control
    setting_of: Callable[[Effect], str]  # the name of the setting that it moves, or ""
    factors: tuple[float, float]  # of that setting, at the slider's ends


_USUAL = (
    _Usual(
        Control("Glow", "How much bright lights glow", 1.0, (0.0, 3.0), {}),
        lambda effect: "intensity" if effect.adds_light else "",
        (0, 3),
    ),
    _Usual(
        Control("Warmth", "Above 0 the picture turns warmer, below 0 cooler", 0.0, (-1.0, 1.0), {}),
        lambda effect: "temperature" if effect.type == "white_balance" else "",
        (0.7, 1.7),
    ),
    _Usual(
        Control("Vignette", "How dark the corners are", 1.0, (0.0, 2.0), {}),
        lambda effect: "intensity" if effect.type == "vignette" else "",
        (0, 2),
    ),
    _Usual(
        Control("Grain", "How much film grain shows", 1.0, (0.0, 3.0), {}),
        lambda effect: "intensity" if effect.type == "film_grain" else effect.grain,
        (0, 3),
    ),
)


def usual_controls(stack: Stack) -> tuple[Control, ...]:
    layers = [layer for layer in nested_stack.as_look(stack).layers if layer.enabled]
    controls = []
    for control, setting_of, factors in _USUAL:
        ends = {}
        for layer in layers:
            param = layer.effect.by_name.get(setting_of(layer.effect))
            if isinstance(param, Float) and (value := float(layer.values[param.name])):
                low, high = (min(max(value * x, param.limits[0]), param.limits[1]) for x in factors)
                ends[nested_stack.key_for([layer.name], param.name)] = (low, high)
        if ends:
            controls.append(replace(control, ends=ends))
    return tuple(controls)
