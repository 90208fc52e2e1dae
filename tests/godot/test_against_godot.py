"""PostFX beside what Godot itself rendered. `./run godot` runs Godot first, and then these."""

import json
import os
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.color.pixel_math import linear_to_srgb
from bl_ext.user_default.postfx.interchange.godot.settings import DEFAULTS
from support import godot_cases as cases
from support.pictures import effect, preset

PROJECT = Path(os.environ["POSTFX_GODOT_PROJECT"])
PICTURES = os.environ.get("POSTFX_GODOT_PICTURES")  # a folder for each pair and its difference


def rendered(name, size, kind=np.uint8):
    return np.fromfile(PROJECT / f"{name}.bin", kind).reshape(size[1], size[0], 3)


def errors(name, light, look, capsys, depth=None):
    """The mean and the 99.9th percentile, in steps of 1 / 255. Pictures have the top row first."""
    result = api.apply(light[::-1], look, depth=depth if depth is None else depth[::-1])
    ours = np.rint(255 * linear_to_srgb(result[::-1, :, :3].clip(0, 1))).astype(np.int16)
    godots = rendered(name, light.shape[1::-1])
    error = np.abs(ours - godots)
    counts = np.bincount(error.ravel()).cumsum()
    mean, high = error.mean(), np.searchsorted(counts, 0.999 * error.size)
    with capsys.disabled():
        print(f"\n{name}: mean {mean:.2f}, 99.9 % within {high}, most {error.max()}", end=" ")
    if PICTURES:
        sheet = np.hstack([godots, ours, (16 * error).clip(0, 255)]).astype(np.uint8)
        size = oiio.ROI(0, 1200, 0, 1200 * len(sheet) // sheet.shape[1])
        small = oiio.ImageBufAlgo.resize(oiio.ImageBuf(sheet), roi=size)
        small.specmod().attribute("compression", "jpeg:88")
        assert small.write(f"{PICTURES}/godot_{name}.jpg")
    return mean, high


def room_errors(name, look, scene, capsys):
    cases.aim(scene.camera)
    light, parts = (rendered(f"room_{x}", cases.ROOM_SIZE, np.float32) for x in ("light", "depth"))
    depth = np.where(parts[..., 0] > 0, parts[..., 0] + parts[..., 1], np.inf)
    look = look | {"reference_height": 0}  # Godot's sizes are in real pixels
    return errors(name, np.insert(light, 3, 1, axis=2), look, capsys, depth)


@pytest.mark.parametrize("kind", DEFAULTS)
def test_our_defaults_are_godots(kind):
    godots = json.loads((PROJECT / "defaults.json").read_text())[kind]
    for name, default in DEFAULTS[kind].items():
        assert godots[name] == pytest.approx(default, rel=1e-6), name


@pytest.mark.parametrize("name", cases.IMPORTS)
def test_an_environment_looks_as_in_godot(name, capsys):
    mean, high = errors(name, cases.picture(), api.read_preset(PROJECT / f"{name}.tres"), capsys)
    assert mean < 1 and high <= 6


@pytest.mark.parametrize("name", cases.EXPORTS)
def test_an_export_looks_the_same_in_godot(name, scene, capsys):
    scene.view_settings.view_transform, effects = cases.EXPORTS[name]
    look = preset(*effects, effect("lut"), reference_height=1080)  # a LUT calls for the view
    mean, high = errors(name, cases.picture(), look, capsys)
    assert mean < 1 and high <= 6


@pytest.mark.parametrize("name", ["fog", "depth_fog", "auto_exposure"])
def test_fog_and_auto_exposure_look_as_in_godot(name, scene, capsys):
    mean, high = room_errors(name, api.read_preset(PROJECT / f"{name}.tscn"), scene, capsys)
    assert mean < 1 and high <= 6


@pytest.mark.parametrize("name", ["occlusion", "blur"])
def test_other_methods_come_nearer_to_godot_than_no_effect_does(name, scene, capsys):
    without, _ = room_errors(name, preset(), scene, capsys)
    mean, _ = room_errors(name, api.read_preset(PROJECT / f"{name}.tscn"), scene, capsys)
    assert mean < 0.7 * without


@pytest.mark.parametrize("name", cases.ROOM_EXPORTS)
def test_an_exported_scene_looks_the_same_in_godot(name, scene, capsys):
    mean, high = room_errors(name, preset(*cases.ROOM_EXPORTS[name]), scene, capsys)
    assert mean < 1 and high <= 6
