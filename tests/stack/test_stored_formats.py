"""Files as the first release saved them, from Blender 4.3. Never write these files again."""

import json
from pathlib import Path

import bpy
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.stack import volumes

DATA = Path(__file__).parent.parent / "data"


def assert_holds_all_of(scene, stored):
    found = api.dump_preset(scene)
    assert found["reference_height"] == stored["reference_height"]
    for entry, expected in zip(found["effects"], stored["effects"], strict=True):
        for key, value in expected.pop("params").items():
            if key == "file":  # how it is compressed is up to zlib
                assert entry["params"][key]["path"] == value["path"]
            else:
                assert entry["params"][key] == value, (entry["type"], key)
        assert {key: entry[key] for key in expected} == expected


@pytest.fixture
def stored():
    return json.loads((DATA / "format-1.json").read_text())


def test_a_preset_of_format_1_loads_whole(scene, stored):
    api.load_preset(scene, stored)
    assert_holds_all_of(scene, stored)


def test_a_blend_of_format_1_opens_whole(scene, stored):
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "format-1.blend"), use_scripts=True)
    opened = bpy.data.scenes["Scene"]
    assert_holds_all_of(opened, stored)
    opened.frame_set(5)
    assert opened.postfx.effects["Bloom"].params.intensity == 2
    (volume,) = volumes.find_volumes(opened)
    assert (volume.postfx.shape, volume.postfx.effects[0].params.threshold) == ("sphere", 3)
