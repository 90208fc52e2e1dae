"""A border that goes into a file equals its part of the whole frame."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api, cli
from support import scenes
from support.pictures import effect, preset
from support.platforms import needs_linux
from support.scenes import card, channels, read, rendered

SPREADING = preset(effect("bloom", radius=12), effect("fog"), effect("gaussian_blur", radius=9))


@pytest.fixture
def shot(scene):
    """A lamp just left of the middle."""
    scenes.stage(scene, (320, 24)).cycles.samples = 1
    card(scene, "Lamp", -0.1, 0, 5, 0.06, (1, 0.5, 0.2), 30)
    api.load_preset(scene, SPREADING)
    return scene


def set_border(scene, left, right, crop):
    render = scene.render
    render.use_border, render.use_crop_to_border = True, crop
    render.border_min_x, render.border_max_x = left, right


@pytest.mark.parametrize("crop", [False, True])
def test_a_tile_has_no_seam_and_the_passes_of_a_plain_one(shot, tmp_path, crop):
    whole = rendered(shot, tmp_path)
    set_border(shot, 0.5, 0.6, crop)
    tile = rendered(shot, tmp_path)
    assert (shot.render.border_min_x, shot.render.use_crop_to_border) == (0.5, crop)
    assert whole[12, 160, 0] > 0.5
    if not crop:
        assert not tile[:, :160].any() and not tile[:, 192:].any()
    np.testing.assert_allclose(tile if crop else tile[:, 160:192], whole[:, 160:192], atol=1e-4)
    bpy.data.images["Render Result"].save_render(str(tmp_path / "shown.exr"), scene=shot)
    np.testing.assert_allclose(read(tmp_path / "shown.exr"), tile, atol=1e-6)

    shot.view_layers[0].use_pass_z = shot.view_layers[0].use_pass_vector = True
    scenes.set_format(shot, "OPEN_EXR_MULTILAYER")
    files = []
    for shot.postfx.enabled in (True, False):
        bpy.ops.render.render(write_still=True)
        files.append(channels(shot.render.filepath))
    assert files[0].keys() == files[1].keys()
    for name in (name for name in files[0] if "Combined" not in name):
        ours, plain = (np.minimum(x[name], 1e10) for x in files)  # no depth is 1e11 in Blender 4
        np.testing.assert_allclose(ours, plain, rtol=1e-4, err_msg=name)


def test_the_margin_is_wide_enough_on_narrow_pixels(shot, tmp_path):
    shot.render.pixel_aspect_y, shot.camera.data.sensor_fit = 4, "HORIZONTAL"
    api.load_preset(shot, preset(effect("gaussian_blur", radius=30)))
    whole = rendered(shot, tmp_path)
    set_border(shot, 0.75, 1, crop=True)
    assert whole[12, 240, 0] > 0.052
    np.testing.assert_allclose(rendered(shot, tmp_path), whole[:, 240:], atol=1e-4)


def test_the_margin_serves_every_frame_of_a_growing_blur(shot, tmp_path):
    api.load_preset(shot, preset(effect("gaussian_blur")))
    params = shot.postfx.effects[0].params
    for frame, params.radius in ((1, 1), (2, 200)):
        params.keyframe_insert("radius", frame=frame)
    shot.frame_set(2)
    whole = rendered(shot, tmp_path)
    shot.frame_set(1)
    set_border(shot, 0.75, 1, crop=True)
    shot.frame_end, shot.render.filepath = 2, f"{tmp_path}/"
    bpy.app.handlers.render_post.append(handler := lambda *_: None)
    bpy.ops.render.render(animation=True)
    bpy.app.handlers.render_post.remove(handler)
    np.testing.assert_allclose(read(tmp_path / "0002.exr"), whole[:, 240:], atol=1e-4)


def test_apply_joins_raw_tiles_and_names_one_that_is_missing(shot, tmp_path, capsys):
    whole = rendered(shot, tmp_path)
    for name, left, right in (("a", 0, 0.3), ("b", 0.3, 0.5), ("c", 0.5, 1)):
        set_border(shot, left, right, crop=name != "b")
        options = ["--raw", "--frames", "1", "--output", f"{tmp_path}/{name}/"]
        assert cli.main(["render", *options]) == 0
    assert read(tmp_path / "a" / "0001.exr").shape[1] == 96  # it has no margin

    def apply(names, output):
        options = ["--preset", str(scenes.write_preset(tmp_path, SPREADING))]
        return cli.main(
            ["apply", *(str(tmp_path / x) for x in names), *options, "--output", f"{output}/"]
        )

    assert apply("abc", tmp_path / "joined") == 0
    assert scenes.names(tmp_path / "joined") == ["0001.exr"]
    np.testing.assert_allclose(read(tmp_path / "joined" / "0001.exr"), whole, atol=1e-4)
    assert apply("ac", tmp_path / "holed") == 1
    assert "Frame 1 lacks a tile, within x 96-159" in capsys.readouterr().err
    assert apply("abc", tmp_path / "c") == 1
    assert "would overwrite the input" in capsys.readouterr().err
    (tmp_path / "joined" / "0001.exr").rename(tmp_path / "a" / "0002.exr")
    assert apply("abc", tmp_path / "mixed") == 1
    assert "0002.exr lies among raw tiles" in capsys.readouterr().err


@needs_linux
def test_a_frame_too_large_for_memory_is_refused_at_once_and_renders_in_tiles(shot, tmp_path):
    import resource

    shot.render.resolution_x = shot.render.resolution_y = 16000
    limits = resource.getrlimit(resource.RLIMIT_AS)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + 3 * 10**9, limits[1]))
    try:
        with pytest.raises((RuntimeError, api.PostFXError), match=r"16000×16000 pixels need about"):
            rendered(shot, tmp_path)
        assert scenes.names(tmp_path) == []
        set_border(shot, 0.4925, 0.4935, crop=True)  # the lamp's right edge is at 0.492
        shot.render.border_min_y, shot.render.border_max_y = 0.5, 0.501
        api.load_preset(shot, preset(effect("gaussian_blur", radius=30)))
        tile = rendered(shot, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
    assert tile.shape[:2] == (16, 16)
    assert tile[8, 0, 0] == pytest.approx(0.05 + 30 * 0.2, rel=0.15)  # 0.85 sigmas from that edge
