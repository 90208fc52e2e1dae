"""`postfx apply`. One test starts a Blender for it; the others call the same `main` in this one."""

import random

import numpy as np
import pytest

from bl_ext.user_default.postfx.cli import sequence
from bl_ext.user_default.postfx.host.errors import PostFXError
from support import scenes
from support.pictures import effect, flat, noise, preset, to_linear, to_srgb
from support.scenes import names, open_image, read, write

NEUTRAL = preset(effect("exposure"))
# A neutral preset only copies the file. This one takes it through the writer.
NEARLY_NEUTRAL = preset(effect("exposure", stops=1e-6))
BRIGHTER = preset(effect("exposure", stops=1))


def test_a_folder_on_the_real_command_line_runs_in_frame_order(tmp_path):
    (tmp_path / "in").mkdir()
    for number, value in ((9, 1.0), (10, 0.0), (11, 0.0)):
        write(tmp_path / "in" / f"f{number}.exr", flat(16, 16, (value, value, value, 1)), "float")
    file = scenes.write_preset(tmp_path, preset(effect("trails", persistence=0.5)))
    options = ("--preset", file, "--output", tmp_path / "out" / "g_###.exr")
    done = scenes.blender("--command", "postfx", "apply", tmp_path / "in", *options)
    assert names(tmp_path / "out") == ["g_009.exr", "g_010.exr", "g_011.exr"]
    found = [read(tmp_path / "out" / name)[0, 0, 0] for name in names(tmp_path / "out")]
    assert found == pytest.approx([1, 0.5, 0.25])
    assert "3/3" in done.stdout


@pytest.mark.parametrize("kind", ["uint8", "uint16"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_png_comes_back_the_same(apply, tmp_path, kind, channels):
    pixels = np.random.default_rng(1).uniform(0.05, 1, (20, 30, channels)).astype(np.float32)
    source = read(write(tmp_path / "in.png", pixels, kind))
    apply(NEARLY_NEUTRAL, tmp_path / "in.png", "--output", tmp_path / "out.png")
    np.testing.assert_array_equal(read(tmp_path / "out.png"), source)
    assert str(open_image(tmp_path / "out.png").spec().format) == kind


def test_a_turned_photo_is_graded_upright_and_keeps_its_orientation(apply, tmp_path):
    write(tmp_path / "in.JPG", flat(48, 32, (0.3, 0.3, 0.3, 1))[..., :3], Orientation=6)
    top = {"type": "rectangle", "center": [0.5, 1], "size": [2, 0.5]}
    stack = preset(effect("exposure", stops=2) | {"mask": top})
    apply(stack, tmp_path / "in.JPG", "--output", tmp_path / "out")
    apply(stack, tmp_path / "in.JPG", "--output", tmp_path / "upright.png")
    assert open_image(tmp_path / "out" / "in.JPG").spec().getattribute("Orientation") == 6
    upright = read(tmp_path / "upright.png")
    assert upright.shape[:2] == (48, 32) and upright[-1, 0, 0] > 0.55 > upright[0, 0, 0]
    clockwise = np.rot90(read(tmp_path / "out" / "in.JPG")[::-1], -1)[::-1]
    np.testing.assert_allclose(clockwise, upright, atol=4 / 255)


def test_effects_on_a_png_work_in_linear_light(apply, tmp_path):
    source = read(write(tmp_path / "in.png", noise(16, 16, peak=0.7)[..., :3]))
    apply(BRIGHTER, tmp_path / "in.png", "--output", tmp_path / "out.png")
    expected = to_srgb(2 * to_linear(source))
    np.testing.assert_allclose(read(tmp_path / "out.png"), expected, atol=0.51 / 255)


def test_an_exr_keeps_its_precision_and_gets_the_chosen_view(apply, tmp_path):
    source = noise(16, 16, peak=100)
    write(tmp_path / "in.exr", source, "float")
    apply(NEUTRAL, tmp_path / "in.exr", "--output", tmp_path / "out.exr")
    assert np.array_equal(read(tmp_path / "out.exr"), source)
    write(tmp_path / "white.exr", flat(16, 16, (1, 1, 1, 1)), "float")
    apply(NEUTRAL, tmp_path / "white.exr", "--output", tmp_path / "agx.png")
    apply(NEUTRAL, tmp_path / "white.exr", "--output", tmp_path / "plain.png", "--view", "standard")
    assert read(tmp_path / "agx.png")[..., 0].max() < 0.85
    assert read(tmp_path / "plain.png").min() == 1


def test_a_multilayer_exr_gives_its_depth_and_keeps_its_other_passes(apply, scene, tmp_path):
    scenes.with_moving_card(scenes.stage(scene))
    scene.view_layers[0].use_pass_z = True
    scenes.set_format(scene, "OPEN_EXR_MULTILAYER", color_depth="32")
    scene.render.filepath = str(tmp_path / "in.exr")
    scenes.bpy.ops.render.render(write_still=True)
    stack = preset(effect("exposure", stops=1) | {"mask": {"type": "foreground"}})
    apply(stack, tmp_path / "in.exr", "--output", tmp_path / "out.exr")
    before, after = scenes.channels(tmp_path / "in.exr"), scenes.channels(tmp_path / "out.exr")
    gain = np.where(before["ViewLayer.Depth.Z"] < 100, 2, 1)
    assert 0 < (gain == 2).mean() < 1
    found = after["ViewLayer.Combined.R"] / before["ViewLayer.Combined.R"]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(gain, 1, "edge"), (3, 3))
    is_outline = np.ptp(around, axis=(2, 3)) > 0  # where the mask is anti-aliased
    np.testing.assert_allclose(found[~is_outline], gain[~is_outline])
    assert found.min() >= 1 and found.max() <= 2
    assert np.array_equal(after["ViewLayer.Depth.Z"], before["ViewLayer.Depth.Z"])


def test_a_sequence_becomes_a_video(apply, tmp_path):
    for number in (1, 2, 3):
        write(tmp_path / f"f_{number:04}.png", flat(64, 48, (number / 4,) * 3 + (1,)))
    apply(NEUTRAL, tmp_path / "f_####.png", "--output", tmp_path / "clip.mp4")
    greys = scenes.video_frames(tmp_path / "clip.mp4").mean(axis=(1, 2, 3))
    np.testing.assert_allclose(greys, [0.25, 0.5, 0.75], atol=0.01)


@pytest.mark.parametrize("output", ["in.png", ".", "link.png"])
def test_apply_never_overwrites_its_input(apply, tmp_path, output):
    before = write(tmp_path / "in.png", noise(8, 8)).read_bytes()
    (tmp_path / "link.png").symlink_to("in.png")
    line = apply(BRIGHTER, tmp_path / "in.png", "--output", tmp_path / output, status=1)
    assert "overwrite the input" in line and (tmp_path / "in.png").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "stack", "cause"),
    [
        ("absent.png", NEUTRAL, "No such file"),
        ("cut.png", NEUTRAL, "Can't read"),
        ("in.png", preset(effect("depth_of_field")), "Depth of Field needs depth"),
    ],
)
def test_a_bad_input_gets_one_line_and_no_file(apply, tmp_path, name, stack, cause):
    whole = write(tmp_path / "in.png", noise(64, 64)).read_bytes()
    (tmp_path / "cut.png").write_bytes(whole[: len(whole) // 2])
    line = apply(stack, tmp_path / name, "--output", tmp_path / "out" / "a.png", status=1)
    assert cause in line and line.count("\n") == 1 and names(tmp_path / "out") == []


def test_frame_ranges_are_parsed_or_refused():
    chance = random.Random(3)
    for _ in range(2000):
        text = "".join(chance.choices("0123456789-,. x²", k=chance.randint(0, 8)))
        try:
            ranges = sequence.parse_frames(text)
        except PostFXError:
            continue
        assert sequence.parse_frames(",".join(f"{a}-{b}" for a, b in ranges)) == ranges
        assert all(0 <= first <= last for first, last in ranges)
    assert sequence.parse_frames("7, 1-3,10..12") == [(7, 7), (1, 3), (10, 12)]
