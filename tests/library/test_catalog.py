"""The user's own looks, and the thumbnails of all."""

import os

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.library import catalog
from support import scenes
from support.pictures import effect, preset


def test_an_own_look_goes_to_the_user_folder_whatever_its_name(scene):
    api.load_preset(scene, preset(effect("bloom") | {"name": "Glød"}))
    bpy.ops.postfx.save_look(name="../Mine")
    (own,) = (look for look in catalog.all_looks() if look.is_own)
    assert own.path.is_relative_to(os.environ["BLENDER_USER_RESOURCES"])
    assert not own.path.is_relative_to(catalog.BUNDLED.parent)
    with pytest.raises(RuntimeError, match="already"):
        bpy.ops.postfx.save_look(name="../Mine")
    scene.postfx.effects.clear()
    bpy.ops.postfx.use_look(name=own.title)
    assert list(scene.postfx.effects[0].params.uniforms.keys()) == ["Glow"]
    bpy.ops.postfx.unpack_look(index=0)
    assert scene.postfx.effects[0].name == "Glød"
    bpy.ops.postfx.delete_look(name=own.title)
    assert not own.path.exists()


def test_an_own_look_gets_a_thumbnail_that_shows_it(scene):
    by_object = {"mask": {"type": "objects", "objects": ["Cube"]}}
    grey = effect("color_adjust", saturation=0)
    api.load_preset(scene, preset(effect("fog"), grey, effect("exposure", stops=-9) | by_object))
    bpy.ops.postfx.save_look(name="Grey")
    look = catalog.find("Grey")
    try:
        pixels = scenes.read(look.thumbnail)[..., :3]
    finally:
        bpy.ops.postfx.delete_look(name="Grey")
    assert np.ptp(pixels, axis=-1).max() < 0.02 and pixels.std() > 0.1
    assert not look.thumbnail.exists()


def test_every_bundled_look_has_a_thumbnail():
    assert all(look.thumbnail.stat().st_size > 1000 for look in catalog.all_looks())
