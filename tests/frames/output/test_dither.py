"""Our dither beside Blender's own, on flat cards of every kind of color."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support import scenes

COLORS = [
    *((x, x, x) for x in (0.004, 0.18, 0.7)),
    *((0.15, 0.3, 0.7), (0.7, 0.02, 0.01), (0.02, 0.3, 0.01), (0.8, 0.5, 0.05), (6, 0.3, 0.1)),
]


def cards(scene, path, depth):
    scenes.set_format(scene, "PNG", color_depth=depth, color_mode="RGB")
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return 255 * scenes.read(path).reshape(64, len(COLORS), 32, 3)[:, :, 4:-4]


@pytest.mark.parametrize("view", ["Standard", "AgX", "Filmic"])
def test_dither_is_about_one_step_and_shifts_no_color(scene, tmp_path, view):
    scenes.stage(scene, (32 * len(COLORS), 64)).view_settings.view_transform = view
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", len(COLORS)
    for index, color in enumerate(COLORS):
        scenes.card(scene, "Card", index + 0.5 - len(COLORS) / 2, 0, 5, 0.5, color).scale.y = 9
    scene.render.dither_intensity = 1
    exact, blenders = cards(scene, tmp_path / "a.png", "16"), cards(scene, tmp_path / "b.png", "8")
    api.add_effect(scene, "exposure")
    ours = cards(scene, tmp_path / "c.png", "8")
    assert np.abs(ours - exact).max() < 2
    np.testing.assert_allclose(ours.mean((0, 2)), exact.mean((0, 2)), atol=0.25)
    is_mixed = (exact[0, :, 0] > 1) & (exact[0, :, 0] < 250)
    # Blender's own dither also shifts each color, which is no part of its noise.
    noise, expected = ((x - exact).std((0, 2))[is_mixed] for x in (ours, blenders))
    assert (noise / expected).min() > 0.5 and (noise / expected).max() < 1.6
