"""The bundled looks, as they are installed."""

import json
import re
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.library import preset_files
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import LUMA, effect, flat, preset, to_srgb

LOOKS = {path.stem: path for path in sorted(Path(api.__file__).with_name("looks").glob("*.json"))}
every_look = pytest.mark.parametrize("name", LOOKS)


def still_life():
    """Colored cards and a lamp before a wall that is lit from the right, with their depth."""
    pixels, depth = flat(192, 108), np.full((108, 192), 12, dtype=np.float32)
    pixels[..., :3] = np.geomspace(0.02, 0.9, 192)[:, None]
    cards = [(0.6, 0.05, 0.04), (0.1, 0.4, 0.06), (0.05, 0.15, 0.7), (0.6, 0.35, 0.25)]
    for index, color in enumerate(cards):
        card = np.s_[30:70, 20 + 40 * index : 50 + 40 * index]
        pixels[card][..., :3], depth[card] = color, 5
    pixels[85:88, 95:98, :3] = 30
    return pixels, depth


@cache
def shown(name):
    pixels, depth = still_life()
    return to_srgb(api.apply(pixels, json.loads(LOOKS[name].read_text()), depth=depth)[..., :3])


def test_the_zip_holds_the_looks_under_names_that_make_titles():
    wanted = {"cinematic", "neon", "toon", "ink", "retro_console", "vhs", "miniature", "pause_menu"}
    assert wanted <= LOOKS.keys()
    assert all(re.fullmatch(r"[a-z]+(_[a-z]+)*", name) for name in LOOKS)


def test_each_look_loads_into_a_scene_and_has_no_idle_effect_but_for_its_controls(scene):
    for name, path in LOOKS.items():
        look = json.loads(path.read_text())
        api.load_preset(scene, look)
        layers = snapshot(scene).layers
        assert [x.effect.type for x in layers] == [x["type"] for x in look["effects"]], name
        moved = {key.rpartition(".")[0] for x in look.get("controls", ()) for key in x["settings"]}
        assert {layer.name for layer in layers if layer.is_neutral} <= moved, name


@every_look
def test_a_look_tone_maps_once_whatever_the_scenes_view_transform(name):
    effects = [layer.effect for layer in preset_files.read(LOOKS[name]).stack.layers]
    first = next(effect for effect in effects if effect.is_display_referred)
    assert [effect for effect in effects if effect.tone_maps] == [first]


@every_look
def test_the_picture_can_still_be_read(name):
    brightness = shown(name) @ LUMA
    assert 0.15 < brightness.mean() < 0.75
    wall = brightness[8:24]
    assert wall[:, 140:170].mean() > wall[:, 20:50].mean() + 0.15


def test_no_two_look_alike():
    for one, other in combinations(LOOKS, 2):
        assert abs(shown(one) - shown(other)).mean() > 0.03, (one, other)


@every_look
def test_a_sun_does_not_wash_a_look_out(name):
    pixels, depth = still_life()
    pixels[85:88, 95:98, :3] = 50000
    sunny = to_srgb(api.apply(pixels, json.loads(LOOKS[name].read_text()), depth=depth)[..., :3])
    assert np.abs(sunny - shown(name))[:60].mean() < 0.03


@every_look
def test_each_control_changes_the_picture_at_each_end_of_its_slider(name):
    pixels, depth = still_life()
    for control in preset_files.read(LOOKS[name]).stack.controls:
        for position in set(control.limits) - {control.default}:
            entry = effect("look", file=str(LOOKS[name]), overrides={control.name: position})
            moved = api.apply(pixels, preset(entry, reference_height=1080), depth=depth)
            assert abs(to_srgb(moved[..., :3]) - shown(name)).max() > 1 / 255, control.name
