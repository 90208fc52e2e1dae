"""`postfx apply` on real footage: formats, color tags, windows, and videos."""

import math
import struct
import wave
import zlib

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest

from bl_ext.user_default.postfx import cli
from bl_ext.user_default.postfx.host import compat
from support import scenes
from support.clips import sound_of
from support.pictures import effect, flat, noise, preset, to_linear, to_srgb
from support.scenes import names, open_image, read, write
from support.situations import assert_same_tags

NEUTRAL = preset(effect("exposure"))
NEARLY_NEUTRAL = preset(effect("exposure", stops=1e-6))
BRIGHTER = preset(effect("exposure", stops=1))
ACESCG = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767)
# From the ACES documentation and from CSS Color 4.
ACESCG_TO_709 = [
    [1.70505, -0.62179, -0.08326],
    [-0.13026, 1.1408, -0.01055],
    [-0.024, -0.12897, 1.15297],
]
P3_TO_709 = [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]]


def with_chunk(path, kind, data):
    content = path.read_bytes()
    chunk = struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    path.write_bytes(content[:33] + chunk + content[33:])
    return chunk


def write_parts(path, *parts, **attributes):
    """Each is its channels, their value, and its window in a frame of 128×72."""
    specs = []
    for index, (channels, _, (x, y, width, height)) in enumerate(parts):
        spec = oiio.ImageSpec(width, height, len(channels), "float")
        spec.channelnames, spec.x, spec.y = tuple(channels), x, y
        spec.full_width, spec.full_height = 128, 72
        for name, value in (attributes | {"name": f"part{index}"}).items():
            spec.attribute(name, *(("float[8]", value) if isinstance(value, tuple) else (value,)))
        specs.append(spec)
    file = oiio.ImageOutput.create("exr")
    file.open(str(path), tuple(specs))
    for index, (spec, part) in enumerate(zip(specs, parts, strict=True)):
        assert not index or file.open(str(path), spec, "AppendSubimage")
        file.write_image(np.full((spec.height, spec.width, spec.nchannels), part[1], np.float32))
    file.close()
    return path


def window_of(path):
    spec = open_image(path).spec()
    return (spec.x, spec.y, spec.width, spec.height, spec.full_width, spec.full_height)


@pytest.mark.parametrize(
    ("name", "kind", "attributes", "step"),
    [
        ("a.dpx", "uint16", {"oiio:BitsPerSample": 10}, 1 / 1023),
        (
            "log.dpx",
            "uint16",
            {"oiio:BitsPerSample": 10, "dpx:Transfer": "Printing density"},
            1 / 1023,
        ),
        ("a.tif", "float", {"Artist": "Zoë"}, 1e-5),
        ("b.TIFF", "uint16", {"XResolution": 300.0, "YResolution": 300.0}, 0),
        ("a.exr", "half", {"PixelAspectRatio": 2.0, "compression": "piz", "lens": "35"}, 0),
        ("a.tga", "uint8", {}, 0),
        ("a.bmp", "uint8", {}, 0),
        ("a.hdr", "float", {}, 1 / 100),
    ],
)
def test_a_file_comes_back_as_it_was(apply, tmp_path, name, kind, attributes, step):
    source = write(tmp_path / name, noise(24, 16, peak=0.9)[..., :3], kind, **attributes)
    apply(NEUTRAL, source, "--output", tmp_path / "same")
    assert (tmp_path / "same" / name).read_bytes() == source.read_bytes()
    apply(NEARLY_NEUTRAL, source, "--output", tmp_path / "near")
    result = tmp_path / "near" / name
    assert open_image(result).format_name() == open_image(source).format_name()
    assert_same_tags(result, source)
    np.testing.assert_allclose(read(result), read(source), atol=step)


def test_a_float_tiff_is_scene_light(apply, tmp_path):
    write(tmp_path / "in.tif", flat(8, 8, (3, 2, 1, 1)), "float")
    apply(BRIGHTER, tmp_path / "in.tif", "--output", tmp_path / "out.tif")
    np.testing.assert_allclose(read(tmp_path / "out.tif")[0, 0], (6, 4, 2, 1))


@pytest.mark.parametrize("output", ["out.jpg", "out.png"])
def test_a_latin_1_copyright_in_a_jpeg_is_no_error(apply, tmp_path, output):
    source = write(tmp_path / "in.jpg", noise(16, 16)[..., :3], Copyright="@@ Studio")
    source.write_bytes(source.read_bytes().replace(b"@@ Studio", b"\xa9  Studio"))
    apply(BRIGHTER, source, "--output", tmp_path / output)
    assert b"  Studio" in (tmp_path / output).read_bytes()


def test_a_grey_file_becomes_color_only_if_it_has_to(apply, tmp_path):
    write(tmp_path / "in.png", flat(8, 8, (0.5, 0.5, 0.5, 1))[..., :1])
    apply(
        preset(effect("white_balance", temperature=3000)),
        tmp_path / "in.png",
        "--output",
        tmp_path / "a.png",
    )
    assert np.ptp(read(tmp_path / "a.png")[0, 0]) > 0.1


@pytest.mark.parametrize("is_tagged", [True, False])
def test_acescg_is_read_as_that_and_written_again(apply, tmp_path, is_tagged):
    tags = {"chromaticities": ACESCG} if is_tagged else {}
    source = write_parts(tmp_path / "in.exr", ("RGBA", (0.4, 0.2, 0.1, 1), (0, 0, 128, 72)), **tags)
    options = ("--input-space", "linear rec.2020" if is_tagged else "acescg")
    apply(NEUTRAL, source, "--output", tmp_path / "a.tif", "--view", "Standard", *options)
    expected = to_srgb(np.array(ACESCG_TO_709) @ (0.4, 0.2, 0.1))
    np.testing.assert_allclose(
        read(tmp_path / "a.tif")[..., :3].mean((0, 1)), expected, atol=1 / 255
    )
    apply(BRIGHTER, source, "--output", tmp_path / "a.exr", *options)
    assert_same_tags(tmp_path / "a.exr", source)
    np.testing.assert_allclose(read(tmp_path / "a.exr")[0, 0], (0.8, 0.4, 0.2, 1), rtol=1e-5)


def icc_profile(columns):
    """Three primaries under D50, and a curve of several points."""
    tags = {f"{x}XYZ".encode(): b"XYZ " + struct.pack(">4x3i", *(round(65536 * n) for n in column))
            for x, column in zip("rgb", columns, strict=True)}  # fmt: skip
    tags[b"rTRC"] = b"para" + struct.pack(">4xH2x5i", 3, 157286, 62119, 3417, 5072, 2651)
    places = np.cumsum([132 + 12 * len(tags), *map(len, tags.values())])
    table = b"".join(
        struct.pack(">4sII", x, at, len(tags[x])) for x, at in zip(tags, places, strict=False)
    )
    header = struct.pack(
        ">I4x4s4s4s4s12x4s", places[-1], b"\2\0\0\0", b"mntr", b"RGB ", b"XYZ ", b"acsp"
    )
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + b"".join(tags.values())


@pytest.mark.parametrize("how", ["cICP", "ICC"])
def test_display_p3_is_read_as_that_and_keeps_its_tag(apply, tmp_path, how):
    pixels = flat(16, 16, (0.6, 0.4, 0.2, 1))[..., :3]
    if how == "cICP":
        source = write(tmp_path / "in.png", pixels)
        tag = with_chunk(source, b"cICP", bytes((12, 13, 0, 1)))
    else:
        tag = icc_profile(
            [(0.5151, 0.2412, -0.0011), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]
        )
        source = write(tmp_path / "in.jpg", pixels, compression="jpeg:100")
        segment = b"ICC_PROFILE\0\1\1" + tag
        marker = b"\xff\xe2" + struct.pack(">H", len(segment) + 2)
        source.write_bytes(source.read_bytes()[:2] + marker + segment + source.read_bytes()[2:])
    light = to_linear(read(source)[0, 0])
    apply(NEUTRAL, source, "--output", tmp_path / "a.exr")
    np.testing.assert_allclose(read(tmp_path / "a.exr")[0, 0], P3_TO_709 @ light, atol=1e-3)
    apply(BRIGHTER, source, "--output", tmp_path / "out")
    assert tag in (tmp_path / "out" / source.name).read_bytes()
    np.testing.assert_allclose(
        read(tmp_path / "out" / source.name)[0, 0], to_srgb(2 * light), atol=2 / 255
    )


def test_a_stop_more_doubles_the_nits_of_a_pq_png(apply, tmp_path):
    nits_100, nits_200, nits_1000, nits_2000 = 0.50808, 0.57913, 0.75183, 0.82742  # SMPTE ST 2084
    source = write(tmp_path / "in.png", np.float32([[[nits_100] * 3, [nits_1000] * 3]]), "uint16")
    tag = with_chunk(source, b"cICP", bytes((9, 16, 0, 1)))
    apply(BRIGHTER, source, "--output", tmp_path / "out.png")
    assert tag in (tmp_path / "out.png").read_bytes()
    np.testing.assert_allclose(
        read(tmp_path / "out.png")[0, :, 1], (nits_200, nits_2000), atol=1e-4
    )


@pytest.mark.parametrize("channels", ["RGBA", "RGBAZ"])
def test_windows_stay_until_light_spreads_past_them(apply, tmp_path, channels):
    source = write_parts(tmp_path / "in.exr", (channels, 1, (40, 20, 31, 17)))
    apply(BRIGHTER, source, "--output", tmp_path / "a.png", "--view", "Standard")
    rows, columns = np.nonzero(read(tmp_path / "a.png")[::-1, :, 3])
    assert window_of(tmp_path / "a.png") == (0, 0, 128, 72, 128, 72)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (40, 20, 70, 36)
    apply(BRIGHTER, source, "--output", tmp_path / "a.exr")
    assert window_of(tmp_path / "a.exr") == window_of(source)
    apply(preset(effect("gaussian_blur", radius=6)), source, "--output", tmp_path / "b.exr")
    assert read(tmp_path / "b.exr")[..., 0].sum() == pytest.approx(31 * 17, rel=0.01)


def test_overscan_is_graded_and_kept(apply, tmp_path):
    source = write_parts(tmp_path / "in.exr", ("RGBA", 1, (-8, -4, 144, 80)))
    apply(preset(effect("vignette")), source, "--output", tmp_path / "a.exr")
    apply(
        preset(effect("vignette")),
        write(tmp_path / "b.exr", flat(128, 72, (1, 1, 1, 1)), "float"),
        "--output",
        tmp_path / "c.exr",
    )
    assert window_of(tmp_path / "a.exr") == window_of(source)
    np.testing.assert_allclose(
        read(tmp_path / "a.exr")[4:-4, 8:-8], read(tmp_path / "c.exr"), atol=1e-5
    )


def test_parts_with_windows_of_their_own_line_up(apply, tmp_path):
    parts = (("RGBA", (0.5, 0.5, 0.5, 1), (20, 20, 40, 20)), ("Z", 50, (30, 25, 10, 10)))
    source = write_parts(tmp_path / "in.exr", *parts)
    near = {"type": "depth", "near": 40, "far": 60, "falloff": 0}
    apply(
        preset(effect("exposure", stops=1) | {"mask": near}), source, "--output", tmp_path / "a.exr"
    )
    rows, columns = np.nonzero(read(tmp_path / "a.exr")[::-1, :, 0] > 0.75)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (10, 5, 19, 14)
    assert scenes.channels(tmp_path / "a.exr")["Z"].shape == (10, 10)


@pytest.mark.parametrize("pattern", ["f_{}.png", "f{}.png", "{}.png"])
def test_negative_frames_come_first(apply, tmp_path, pattern):
    (tmp_path / "in").mkdir()
    for number in range(-2, 3):
        digits = "-" * (number < 0) + f"{abs(number):04}"
        write(
            tmp_path / "in" / pattern.format(digits), flat(32, 32, (0.5 + number / 8,) * 3 + (1,))
        )
    apply(
        NEUTRAL, tmp_path / "in" / pattern.format("####"), "--output", tmp_path / "o" / "g####.png"
    )
    assert names(tmp_path / "o") == [
        "g-0001.png",
        "g-0002.png",
        "g0000.png",
        "g0001.png",
        "g0002.png",
    ]
    if pattern == "f_{}.png":
        apply(NEUTRAL, tmp_path / "in", "--output", tmp_path / "clip.mp4")
        greys = scenes.video_frames(tmp_path / "clip.mp4").mean(axis=(1, 2, 3))
        np.testing.assert_allclose(greys, 0.5 + np.arange(-2, 3) / 8, atol=0.01)


def test_a_dash_before_every_number_is_no_minus(apply, tmp_path):
    for number in (1, 2):
        write(tmp_path / f"shot-{number}.png", flat(4, 4, (0.5, 0.5, 0.5, 1)))
    apply(NEUTRAL, tmp_path / "shot-#.png", "--output", tmp_path / "o" / "#.png")
    assert names(tmp_path / "o") == ["1.png", "2.png"]


def test_a_preset_may_be_the_name_of_a_look(scene, tmp_path, capsys):
    write(tmp_path / "in.png", flat(16, 16, (0.8, 0.2, 0.1, 1)))
    arguments = ["apply", str(tmp_path / "in.png"), "--output", str(tmp_path / "a.png"), "--preset"]
    assert cli.main([*arguments, "Noir"]) == 0
    assert np.ptp(read(tmp_path / "a.png")[8, 8, :3]) < 0.05
    assert cli.main([*arguments, "nior"]) == 1 and 'no look "nior"' in capsys.readouterr().err


def phone_clip(scene, folder):
    """Twelve frames at 30000/1001, with a tone, and a bright square at the upright top left."""
    tone = (np.sin(np.arange(48000) * math.tau / 100) * 9000).astype("<i2")
    with wave.open(str(folder / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes(tone.tobytes())
    edit = scenes.stage(bpy.data.scenes.new("Edit"))
    strips = compat.strips(edit)
    strips.new_sound("Tone", str(folder / "tone.wav"), 2, 1)
    for number in range(1, 13):
        pixels = flat(64, 48, (number / 24,) * 3 + (1,))
        pixels[:16, :16, :3] = 0.7
        strips.new_image("Frame", str(write(folder / f"{number}.png", pixels)), 1, number)
    scenes.set_format(edit, "FFMPEG")
    render = edit.render
    render.ffmpeg.format, render.ffmpeg.codec, render.ffmpeg.audio_codec = "MPEG4", "H264", "AAC"
    render.ffmpeg.audio_channels = "MONO"
    render.fps, render.fps_base, edit.frame_end, render.filepath = (
        30,
        1.001,
        12,
        str(folder / "in.mp4"),
    )
    bpy.ops.render.render(animation=True, scene=edit.name)
    content = (folder / "in.mp4").read_bytes()
    size = struct.pack(">2I", 64 << 16, 48 << 16)
    level, turned = (1 << 16, 0, 0, 0, 1 << 16, 0), (0, 1 << 16, 0, -1 << 16, 0, 0)
    level, turned = (struct.pack(">9i", *x, 0, 0, 1 << 30) + size for x in (level, turned))
    assert content.count(level) == 1
    (folder / "in.mp4").write_bytes(content.replace(level, turned))
    return folder / "in.mp4"


@pytest.mark.sound
def test_a_clip_keeps_every_frame_its_rate_its_sound_and_which_way_is_up(apply, scene, tmp_path):
    apply(BRIGHTER, phone_clip(scene, tmp_path), "--output", tmp_path / "out")
    result = tmp_path / "out" / "in.mp4"
    frames = scenes.video_frames(result)
    assert frames.shape == (12, 64, 48, 3)
    np.testing.assert_allclose(
        frames[:, 20, 30, 0], to_srgb(2 * to_linear(np.arange(1, 13) / 24)), atol=0.015
    )
    np.testing.assert_allclose(frames[:, -8, 8, 0], to_srgb(2 * to_linear(0.7)), atol=0.015)
    assert bpy.data.movieclips.load(str(result)).fps == pytest.approx(30000 / 1001, abs=1e-5)
    assert struct.pack(">II", 12, 1001) in result.read_bytes(), "twelve frames of 1001 ticks"
    assert not (tmp_path / "BL_proxy").exists()
    samples = sound_of(result)
    assert np.sqrt(np.mean(samples[4000:16000] ** 2)) == pytest.approx(
        9000 / 32768 / 2**0.5, rel=0.35
    )
    assert bpy.data.sounds.load(str(result)).channels == "MONO"

    apply(NEUTRAL, tmp_path / "in.mp4", "--output", tmp_path / "frames" / "##.png")
    assert len(names(tmp_path / "frames")) == 12


def test_a_file_that_is_no_video_is_refused(apply, tmp_path):
    (tmp_path / "in.mp4").write_bytes(b"not a video at all" * 9)
    assert "no video" in apply(
        NEUTRAL, tmp_path / "in.mp4", "--output", tmp_path / "a.mp4", status=1
    )
    assert not (tmp_path / "a.mp4").exists()


def test_the_scenes_own_kind_of_video_may_be_the_output(apply, scene, tmp_path):
    scenes.set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "OGG", "THEORA"
    frames = [write(tmp_path / f"{number}.png", flat(64, 48, (0.5,) * 4)) for number in (1, 2, 3)]
    apply(NEUTRAL, *frames, "--output", tmp_path / "out" / "a.ogv")
    assert names(tmp_path / "out") == ["a.ogv"]
    assert (tmp_path / "out" / "a.ogv").read_bytes()[:4] == b"OggS"


def test_deep_footage_makes_a_deep_video_where_blender_can(apply, tmp_path):
    source = write(tmp_path / "in.png", flat(64, 48, (0.5, 0.5, 0.5, 1)), "uint16")
    apply(NEUTRAL, source, "--output", tmp_path / "a.mp4")
    apply(BRIGHTER, tmp_path / "a.mp4", "--output", tmp_path / "b.mp4")
    apply(NEUTRAL, tmp_path / "b.mp4", "--output", tmp_path / "c.png")
    is_deep = bpy.app.version >= (4, 4)
    assert str(open_image(tmp_path / "c.png").spec().format) == ("uint16" if is_deep else "uint8")
    found = read(tmp_path / "c.png")[9, 9, 0]
    assert found == pytest.approx(to_srgb(2 * to_linear(0.5)), abs=0.01)


def test_a_clip_keeps_its_alpha_its_wide_pixels_and_its_silence(apply, tmp_path):
    edit = scenes.stage(bpy.data.scenes.new("Edit"))
    scenes.set_format(edit, "FFMPEG")
    render, edit.frame_end = edit.render, 2
    render.ffmpeg.format, render.ffmpeg.codec = "QUICKTIME", "PNG"
    render.image_settings.color_mode, render.film_transparent = "RGBA", True
    render.pixel_aspect_x, render.filepath = 2, str(tmp_path / "in.mov")
    bpy.ops.render.render(animation=True, scene=edit.name)
    result = tmp_path / "out.mov"
    apply(BRIGHTER, tmp_path / "in.mov", "--output", result)
    assert bpy.data.images.load(str(result)).pixels[3] == 0
    assert b"soun" not in result.read_bytes()
    assert b"pasp" + struct.pack(">II", 2, 1) in result.read_bytes()


def test_every_byte_of_a_lossless_clip_is_graded_to_the_nearest_step(apply, scene, tmp_path):
    scenes.set_format(scene, "FFMPEG", color_mode="RGB")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MKV", "FFV1"
    levels = np.random.default_rng(1).integers(0, 256, (4, 48, 64, 3), np.uint8)
    stills = [write(tmp_path / f"{n}.png", x / np.float32(255)) for n, x in enumerate(levels, 1)]
    apply(NEUTRAL, *stills, "--output", tmp_path / "in.mkv")
    source = scenes.video_frames(tmp_path / "in.mkv")[..., :3]
    assert len(np.unique(source)) == 256 and np.ptp(source, axis=0).mean() > 0.3
    apply(
        preset(effect("exposure", stops=0.5)), tmp_path / "in.mkv", "--output", tmp_path / "a.mkv"
    )
    expected = to_srgb(2**0.5 * to_linear(source)).clip(0, 1)
    found = scenes.video_frames(tmp_path / "a.mkv")[..., :3]
    np.testing.assert_allclose(found, expected, atol=0.54 / 255)
