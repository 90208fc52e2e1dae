"""`blender -b shot.blend -a` with every kind of output.

Each case is rendered twice: with an Exposure effect of one stop, and by Blender alone with twice
the film exposure. The two must give the same files.
"""

import math
import wave

import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from support import scenes
from support.scenes import channels, names, open_image, set_format

TONE = (np.sin(np.arange(48000) * math.tau / 100) * 9000).astype("<i2")
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def formatted(name, file_format, **settings):
    CASES[name] = lambda scene: set_format(scene, file_format, **settings)


formatted("png_8", "PNG", color_depth="8")
formatted("png_16", "PNG", color_depth="16")
formatted("png_grey", "PNG", color_mode="BW")
formatted("jpeg", "JPEG", quality=100)
formatted("tiff", "TIFF", color_depth="16")
formatted("webp", "WEBP", quality=100)
formatted("exr_half", "OPEN_EXR", color_depth="16")
formatted("exr_full", "OPEN_EXR", color_depth="32")
formatted("exr_preview", "OPEN_EXR", use_preview=True, quality=100)


@case
def agx_with_a_look(scene):
    scene.view_settings.view_transform = "AgX"
    scene.view_settings.look = "AgX - Punchy"


@case
def exposure_gamma_and_curves(scene):
    view = scene.view_settings
    view.exposure, view.gamma, view.use_curve_mapping = 1, 1.2, True
    view.curve_mapping.curves[3].points.new(0.4, 0.2)
    view.curve_mapping.update()


@case
def animated_view_exposure(scene):
    for frame in (1, 3):
        scene.view_settings.exposure = frame - 2
        scene.keyframe_insert("view_settings.exposure", frame=frame)


@case
def output_override(scene):
    settings = scene.render.image_settings
    settings.color_management = "OVERRIDE"
    settings.view_settings.view_transform = "Filmic"


@case
def exr_in_another_space(scene):
    set_format(scene, "OPEN_EXR", color_depth="32", color_management="OVERRIDE")
    scene.render.image_settings.linear_colorspace_settings.name = "ACEScg"


@case
def agx_16(scene):
    scene.view_settings.view_transform = "AgX"
    set_format(scene, "PNG", color_depth="16")


@case
def dither(scene):
    scene.view_settings.view_transform = "AgX"
    scene.render.dither_intensity = 1


@case
def metadata(scene):
    scene.render.use_stamp_note, scene.render.stamp_note_text = True, "Tåke 3"


@case
def burnt_in_text(scene):
    render = scene.render
    render.resolution_x, render.resolution_y, render.use_stamp = 240, 120, True
    for field in ("date", "render_time", "time", "filename", "scene", "camera", "memory"):
        setattr(render, f"use_stamp_{field}", False)


@case
def hashes_and_step(scene):
    scene.render.filepath += "a##b###_x"
    scene.frame_step = 2


@case
def no_extension(scene):
    scene.render.use_file_extension = False


@case
def border(scene):
    render = scene.render
    render.use_border, render.border_min_x, render.border_max_y = True, 0.3, 0.8


@case
def cropped_border(scene):
    border(scene)
    scene.render.use_crop_to_border = True


@case
def transparent(scene):
    scene.render.film_transparent = True
    set_format(scene, "PNG", color_mode="RGBA")


@case
def transparent_without_alpha(scene):
    scene.render.film_transparent = True
    set_format(scene, "PNG", color_mode="RGB")


@case
def view_layers(scene):
    scene.view_layers.new("Another").material_override = scenes.glowing((0, 0, 1))


@case
def composited(scene):
    tree, source, result = scenes.compositor(scene)
    flip = tree.nodes.new("CompositorNodeFlip")
    tree.links.new(source.outputs[0], flip.inputs[0])
    tree.links.new(flip.outputs[0], result)


@case
def camera_markers(scene):
    other = scene.camera.copy()
    other.location.y = 1
    scene.collection.objects.link(other)
    scene.timeline_markers.new("A", frame=1).camera = scene.camera
    scene.timeline_markers.new("B", frame=3).camera = other


@case
def stereo(scene):
    scene.render.use_multiview = True
    scene.camera.data.stereo.interocular_distance = 0.5


@case
def stereo_side_by_side(scene):
    stereo(scene)
    scene.render.image_settings.views_format = "STEREO_3D"
    scene.render.image_settings.stereo_3d_format.display_mode = "SIDEBYSIDE"


@case
def stereo_exr(scene):
    stereo(scene)
    set_format(scene, "OPEN_EXR", color_depth="32", views_format="MULTIVIEW")


@case
def multilayer(scene):
    set_format(scene, "OPEN_EXR_MULTILAYER", color_depth="16")
    scene.view_layers[0].use_pass_normal = scene.view_layers[0].use_pass_mist = True
    # The mask asks for a depth pass that the file must not get.
    for item in scene.postfx.effects:
        item.mask.type, item.mask.far = "depth", 1e8
        item.mask.invert, item.mask.near = True, 1e7


@case
def multilayer_stereo(scene):
    stereo(scene)
    multilayer(scene)


@case
def multilayer_multiview(scene):
    multilayer_stereo(scene)
    scene.render.image_settings.views_format = "MULTIVIEW"


@case
def video(scene):
    set_format(scene, "FFMPEG")
    codec = scene.render.ffmpeg
    codec.format, codec.codec, codec.audio_codec = "MKV", "FFV1", "PCM"
    agx_with_a_look(scene)
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    if bpy.app.build_options.audaspace:
        strips.new_sound("Tone", scene["tone"], 1, 1)


@case
def stereo_video(scene):
    stereo(scene)
    set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MKV", "FFV1"


@case
def side_by_side_video(scene):
    stereo_video(scene)
    stereo_side_by_side(scene)
    scene.render.image_settings.stereo_3d_format.use_squeezed_frame = True


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    with wave.open(str(folder / "tone.wav"), "wb") as tone:
        tone.setparams((2, 2, 48000, 0, "NONE", ""))
        tone.writeframes(np.repeat(TONE, 2).tobytes())
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    flags = []
    for name, set_up in CASES.items():
        for side in ("ours", "blenders"):
            scene = scenes.stage(bpy.data.scenes.new(f"{name} {side}"))
            scenes.with_moving_card(scene)
            scene.render.filepath, scene["tone"] = f"//{side}/{name}/", str(folder / "tone.wav")
            if side == "ours":
                api.add_effect(scene, "exposure").params.stops = 1
            else:
                scene.cycles.film_exposure = 2
            set_up(scene)
            flags += ["-S", scene.name, "-a"]
    scenes.blender(scenes.save(folder), *flags)
    return folder


def pairs(outputs, name):
    ours, blenders = outputs / "ours" / name, outputs / "blenders" / name
    assert names(ours) == names(blenders) != []
    return [(ours / file, blenders / file) for file in names(ours)]


@pytest.mark.parametrize("name", [x for x in CASES if "video" not in x and x != "burnt_in_text"])
def test_the_files_are_those_that_blender_would_write(outputs, name):
    for ours, blenders in pairs(outputs, name):
        found, expected = channels(ours), channels(blenders)
        assert found.keys() == expected.keys()
        spec, expected_spec = open_image(ours).spec(), open_image(blenders).spec()
        assert (spec.format, spec.channelformats) == (
            expected_spec.format, expected_spec.channelformats,
        )  # fmt: skip
        steps = 2 if name in ("dither", "jpeg") or ours.suffix == ".jpg" else 1
        tolerance = steps * 1.001 / 255 if spec.format.size() == 1 else 2e-4
        for channel, values in expected.items():
            if "Combined" in channel or "." not in channel or name == "stereo_exr":
                np.testing.assert_allclose(found[channel], values, atol=tolerance, err_msg=channel)
            else:
                assert np.array_equal(found[channel], values), channel


def test_dither_is_as_strong_as_blenders_and_absent_at_zero(outputs):
    def flat_corner(side, name):
        return scenes.read(outputs / side / name / "0001.png")[:14, :, 1] * 255

    ours, blenders = flat_corner("ours", "dither"), flat_corner("blenders", "dither")
    assert ours.std() == pytest.approx(blenders.std(), rel=0.25)
    assert ours.mean() == pytest.approx(flat_corner("blenders", "agx_16").mean(), abs=0.1)
    assert np.ptp(flat_corner("ours", "png_8")) == 0


@pytest.mark.parametrize("name", ["metadata", "jpeg", "exr_full", "multilayer"])
def test_metadata_is_kept(outputs, name):
    ours, blenders = (open_image(path).spec() for path in pairs(outputs, name)[1])
    fields = {x.name: x.value for x in ours.extra_attribs}
    stored = [x.name for x in blenders.extra_attribs if not x.name.startswith("oiio:")]
    assert [name for name in stored if name not in fields] == []
    for key in ("Frame", "Note", "Time", "compression"):
        assert fields.get(key) == blenders.getattribute(key)


def test_burnt_in_text_stands_where_blenders_does_and_gets_no_effect(outputs):
    ours, blenders = (scenes.read(path) for path in pairs(outputs, "burnt_in_text")[0])
    np.testing.assert_allclose(ours[24:], blenders[24:], atol=1.001 / 255)
    for picture in (ours, blenders):
        rows, columns = np.nonzero(picture[:24, :, 2] > 0.5)
        assert columns.min() < 6 and 40 < columns.max() < 65 and rows.max() < 18
    assert ours[:24, :, 2].max() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("name", [name for name in CASES if "video" in name])
def test_a_video_has_the_same_frames(outputs, name, scene):
    for ours, blenders in pairs(outputs, name):
        found, expected = scenes.video_frames(ours), scenes.video_frames(blenders)
        assert found.shape == expected.shape and len(found) >= 3  # sound can add to the length
        np.testing.assert_allclose(found, expected, atol=2.001 / 255)
        assert b"FFV1" in ours.read_bytes()


@pytest.mark.sound
def test_a_video_has_the_scenes_sound(outputs):
    # PCM lies in the file as it is: a stretch of the tone, on both channels.
    stretch = np.repeat(TONE[:200], 2).tobytes()
    ours, blenders = (
        (outputs / side / "video" / "0001-0003.mkv").read_bytes().count(stretch)
        for side in ("ours", "blenders")
    )
    assert ours == blenders > 5
