"""Masks that need no scene. Each is read off an exposure of one stop on a flat picture."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support.pictures import effect, flat, pixel_centers, preset

GREY = flat(80, 40, (0.25, 0.25, 0.25, 1))
X, Y = pixel_centers(80, 40)


def weight(source=GREY, depth=None, reference_height=0, **mask):
    stack = preset(effect("exposure", stops=1) | {"mask": mask}, reference_height=reference_height)
    return api.apply(source, stack, depth=depth)[..., 0] / source[..., 0] - 1


def test_a_rectangle_covers_its_inside_and_inverted_its_outside():
    inside = (abs(X - 20) < 10) & (abs(Y - 20) < 5)
    shape = {"type": "rectangle", "center": [0.25, 0.5], "size": [0.25, 0.25]}
    np.testing.assert_allclose(weight(**shape), inside, atol=1e-4)
    np.testing.assert_allclose(weight(**shape, invert=True), ~inside, atol=1e-4)
    turned = (abs(X - 20) < 5) & (abs(Y - 20) < 10)
    np.testing.assert_allclose(weight(**shape, rotation=np.pi / 2), turned, atol=1e-4)


def test_an_ellipse_has_its_area_and_a_smooth_edge():
    found = weight(type="ellipse", size=[0.75, 0.5])
    assert found.sum() == pytest.approx(np.pi * 30 * 10, rel=0.01)
    assert 50 < ((found > 0.05) & (found < 0.95)).sum() < 200


@pytest.mark.parametrize("kind", ["rectangle", "foreground"])
def test_feather_is_the_width_of_the_edge_in_reference_pixels(kind):
    shape = {"center": [0, 0.5], "size": [1, 9]} if kind == "rectangle" else {}
    depth = np.where(X < 40, 5, np.inf)
    row = weight(depth=depth, reference_height=80, type=kind, feather=40, **shape)[20]
    assert row[39] + row[40] == pytest.approx(1, abs=0.01)
    assert 15 <= ((row > 0.025) & (row < 0.975)).sum() <= 21


def test_depth_background_and_foreground_masks_follow_the_depth():
    depth = np.where(X < 70, X, np.inf)
    assert np.array_equal(weight(depth=depth, type="background"), X > 70)
    assert np.array_equal(weight(depth=depth, type="foreground"), X < 70)
    row = weight(depth=depth, type="depth", near=20, far=30, falloff=9)[0]
    np.testing.assert_allclose(row[[5, 15, 25, 34, 45, 75]], [0, 0.5, 1, 0.5, 0, 0], atol=1e-4)


def test_a_luminance_range_weighs_green_most():
    source = flat(3, 1, (0.01, 0.01, 0.01, 1))
    source[0, :, :3] += np.eye(3, dtype=np.float32)
    assert weight(source, type="luminance", low=0.5, softness=0)[0].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("unit", "softness", "lights"),
    [("stops", 2, [0.25, 0.5, 1, 2, 4, 8]), ("luminance", 0.5, [0.5, 0.75, 1, 2, 2.25, 2.5])],
)
def test_a_luminance_range_fades_out_in_its_unit(unit, softness, lights):
    source = flat(6, 1)
    source[0, :, :3] = np.array(lights)[:, None]
    found = weight(source, type="luminance", low=1, high=2, softness=softness, softness_unit=unit)
    np.testing.assert_allclose(found[0], [0, 0.5, 1, 1, 0.5, 0], atol=1e-4)


def test_an_image_is_stretched_over_the_frame(scene):
    image = bpy.data.images.new("Matte", 8, 8, float_buffer=True)
    pixels = flat(8, 8)
    pixels[4:, :4, :3] = 1
    image.pixels.foreach_set(pixels.ravel())
    found = weight(type="image", image="Matte")
    assert found[24:, :34].min() > 0.99 and found[:16].max() == found[:, 46:].max() == 0


def test_a_mask_without_its_input_says_so():
    with pytest.raises(api.PostFXError, match="Exposure needs depth"):
        weight(type="background")
