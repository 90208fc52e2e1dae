"""Brings a plan up to date while only its numbers change, as under a slider or a keyframe.

A changed effect records again, alone. If it makes the same calls as before, their new numbers go
into the passes that are already fused and compiled.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from .compose import Stage
from .effect import Stack
from .graph import Call
from .plan import Plan
from .recorder import Recording
from .uniforms import is_uniform, pack

_COMPARABLE = (float, int, tuple)


def update(plan: Plan, stack: Stack, recording: Recording) -> bool:
    """False if it takes a new plan; this one is then spoiled."""
    layers, frame = stack.layers_at_work, recording.frame
    if len(layers) != len(plan.stages) or not plan.notes.hold_for(frame):
        return False
    twins: dict[Call, Call] = {}
    for index, (stage, layer) in enumerate(zip(plan.stages, layers, strict=True)):
        if (stage.layer is layer or stage.layer == layer) and stage.notes.hold_for(frame):
            continue
        if stage.layer.effect is not layer.effect or stage.layer.uid != layer.uid:
            return False
        fresh = stage.again(layer, replace(recording, derived=plan.derived))
        if not _adopt_stage(stage, fresh, twins):
            return False
        plan.stages[index] = replace(
            stage, layer=layer, notes=replace(stage.notes, facts=fresh.notes.facts)
        )
    changed = {call for call in twins if call.numbers is None}
    for step in plan.steps if changed else ():
        if not changed.isdisjoint(step.draw.calls):
            step.uniforms = pack(step.draw, step.precise)
            plan.revision += 1
    return True


def _adopt_stage(stage: Stage, fresh: Stage, twins: dict[Call, Call]) -> bool:
    """Give each call of `stage` the numbers of its twin in `fresh`, if each has one."""
    pending: list[tuple[Any, Any]] = list(zip_longest(stage.outputs(), fresh.outputs()))
    while pending:
        old, new = pending.pop()
        if old is new or (type(old) is type(new) and old == new):
            continue
        if not _are_twins(old, new, stage.layer.uid) or twins.get(old, new) is not new:
            return False
        if old in twins:
            continue
        twins[old] = new
        for index, (was, now) in enumerate(zip(old.arguments, new.arguments, strict=True)):
            if was is now or _are_equal_numbers(was, now):
                continue
            kind = old.function.arguments[index]
            if is_uniform(kind, was) and is_uniform(kind, now):
                old.arguments = (*old.arguments[:index], now, *old.arguments[index + 1 :])
                old.numbers = None
            else:
                pending.append((was, now))
    return True


def _are_equal_numbers(was: Any, now: Any) -> bool:
    try:
        return type(was) in _COMPARABLE and type(was) is type(now) and bool(was == now)
    except ValueError:  # a matrix as a tuple of NumPy's rows
        return False


def _are_twins(old: Any, new: Any, uid: str) -> bool:
    return (
        isinstance(old, Call)
        and isinstance(new, Call)
        and old.owner == new.owner == uid
        and (old.function, old.size, old.precise) == (new.function, new.size, new.precise)
    )
