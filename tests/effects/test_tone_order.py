"""A grade keeps tones in order: more light of one color never comes out darker.

Which effects are grades, and with what values one may reverse tones, follows from its declaration.
"""

import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline import Bool, Choice, Color, Float, Int
from support.effect_checks import with_values
from support.pictures import LUMA, effect, flat, to_srgb
from support.pipelines import stack_of
from support.samples import at_work

HUES = [(1, 1, 1), (1, 0.6, 0.4), (0.4, 0.6, 1), (0.5, 1, 0.4)]
LIGHT = np.array([0, *np.geomspace(2**-12, 2**8, 400)])
TOLERANCE = 0.5 / 255
GRADES = sorted(x for x in EFFECTS if EFFECTS[x].color_only or EFFECTS[x].grain)


def reversal(entry, light=LIGHT):
    """The most that a ramp's luminance falls below an earlier one, as a share of sRGB white."""
    ramps = flat(len(light), len(HUES))
    ramps[..., :3] = np.array(HUES)[:, None] * light[:, None]
    shown = to_srgb(api.apply(ramps, {"effects": [entry]})[..., :3].clip(0) @ LUMA)
    return ((np.maximum.accumulate(shown, axis=1) - shown) / np.maximum(shown, 1)).max()


def ends(param):
    """Each option of a choice, and each end of a slider or a color wheel."""
    if isinstance(param, Float | Int):
        return [*param.limits, *(param.soft or ())]
    if isinstance(param, Color):
        mixed = [(0.25, 0.25, 0.25), (4, 4, 4), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
        return [*([x] * 3 for x in param.limits), *np.clip(mixed, *param.limits).tolist()]
    if isinstance(param, Choice) and not param.is_tab:
        return list(param.options)
    return [False, True] if isinstance(param, Bool) else []


def anywhere(param, random):
    if isinstance(param, Float):
        return random.uniform(*param.soft or param.limits)
    if isinstance(param, Color):
        return random.uniform(0, min(param.limits[1], 2), 3).tolist()
    return ends(param)[random.integers(len(ends(param)))]


def settings_to_try(declared):
    """Each setting at its ends, and all settings at once by chance."""
    params, random = [x for x in declared.params if ends(x)], np.random.default_rng(0)
    yield from ({x.name: value} for x in params for value in ends(x))
    yield from ({x.name: anywhere(x, random) for x in params} for _ in range(20))


@pytest.mark.parametrize("kind", GRADES)
def test_a_grade_keeps_tones_in_order(kind):
    """No declaration excuses the example or a preset."""
    declared = EFFECTS[kind]
    example = with_values(at_work(kind), {declared.grain: 0} if declared.grain else {})

    def varied(values):
        return with_values(example, {x: values[x] for x in values if x != declared.grain})

    def is_excused(entry):
        return declared.reverses_tones(stack_of(entry).layers[0].values)

    others = [x for x in map(varied, settings_to_try(declared)) if not is_excused(x)]
    for entry in (example, *map(varied, declared.presets.values()), *others):
        assert reversal(entry) <= TOLERANCE, entry["params"]


def test_the_check_sees_a_negative():
    assert reversal(effect("color_adjust", contrast=-1)) > 0.9


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("stops", [-2, -1, 1, 2])
def test_exposure_under_a_new_luminance_mask_keeps_tones_in_order(stops, invert):
    entry = effect("exposure", stops=stops) | {"mask": {"type": "luminance", "invert": invert}}
    assert reversal(entry, np.geomspace(2**-8, 2**16, 500)) == 0
