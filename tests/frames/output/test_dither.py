"""Our dither beside Blender's own, on flat cards of every kind of color."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api, cli
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.render.playblast import Playblast, saved_view
from bl_ext.user_default.postfx.render.result.regrade import regrader
from support import scenes
from support.pictures import effect, noise, preset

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


@pytest.fixture
def shot(scene, tmp_path):
    """Three equal frames of a card on transparent film, under AgX."""
    scenes.stage(scene, (48, 32)).view_settings.view_transform = "AgX"
    scenes.card(scene, "Card", 0, 0, 5, 1, (0.5, 0.3, 0.1))
    scene.render.dither_intensity, scene.render.film_transparent = 1, True
    scene.render.filepath = f"{tmp_path}/"
    return scene


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "BW"])
@pytest.mark.parametrize("kinds", [["vignette"], ["bloom", "tone_map"], ["posterize", "vignette"]])
def test_the_stacks_dither_equals_that_of_a_frame_that_is_also_shown(shot, tmp_path, mode, kinds):
    scenes.set_format(shot, "PNG", color_mode=mode)
    api.load_preset(shot, preset(*map(effect, kinds)))
    shot.frame_end = 2
    bpy.ops.render.render(animation=True)
    fused, shown = (scenes.read(tmp_path / f"000{x}.png") for x in (1, 2))
    np.testing.assert_array_equal(fused, shown)
    assert not regrader.last_frame.picture.is_dithered


def test_a_dithered_frame_takes_one_upload_and_one_pass(shot, tmp_path):
    scenes.write(tmp_path / "in.exr", noise(16, 16), "float")
    look = scenes.write_preset(tmp_path, preset(effect("exposure", stops=1)))
    arguments = (tmp_path / "in.exr", "--preset", look, "--output", tmp_path / "out.png")
    for _ in range(2):  # the first uploads the dither's table
        uploaded, drawn = counters.uploaded, counters.drawn
        assert cli.main(["apply", *map(str, arguments)]) == 0
    assert (counters.uploaded - uploaded, counters.drawn - drawn) == (1, 1)


def test_an_animation_that_is_stopped_shows_its_frame_without_dither(shot):
    shot.render.film_transparent = False
    api.load_preset(shot, preset(effect("exposure", stops=1)))
    playblast = Playblast(shot, *saved_view())
    frames = playblast.animation(1, 3, 1)
    next(frames)
    frames.close()
    assert playblast.last.picture.is_dithered
    regrader.show_playblast(shot, playblast.last)
    shown = regrader.last_frame
    np.testing.assert_array_equal(shown.picture.views[""], shown.raw.views[""].color * (2, 2, 2, 1))
