import bpy
import numpy as np
import PyOpenColorIO as ocio
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.color.log_spaces import LOG_SPACES
from bl_ext.user_default.postfx.files.luts import cube, lut_images
from bl_ext.user_default.postfx.files.luts.lut import identity_cube
from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from bl_ext.user_default.postfx.stack.snapshot import snapshot
from support.pictures import effect, flat, noise, preset, run, to_linear, to_srgb


@pytest.fixture
def saved(tmp_path):
    def save(content, name="look.cube"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save


def rows(entries):
    return "".join(f"{r:.7f} {g:.7f} {b:.7f}\n" for r, g, b in entries.reshape(-1, 3))


def through_ocio(pixels, *transforms):
    colors = np.ascontiguousarray(pixels[..., :3], dtype=np.float32)
    processor = ocio.Config.CreateRaw().getProcessor(ocio.GroupTransform(list(transforms)))
    processor.getOptimizedCPUProcessor(ocio.OPTIMIZATION_NONE).applyRGB(colors)
    return colors


@pytest.mark.parametrize("size", [2, 17, 33])
def test_an_identity_table_changes_nothing_and_black_stays_black(saved, size):
    source = noise(32, 32)
    source[0, :2, :3] = [[0], [1]]
    result = run(source, "lut", file=saved(cube.encode(identity_cube(size), "Identity")))
    np.testing.assert_allclose(result, source, atol=1e-5)
    assert not result[0, 0, :3].any()


@pytest.mark.parametrize(
    ("header", "count"),
    [
        ("LUT_3D_SIZE 5", 125),
        ("LUT_3D_SIZE 3\nDOMAIN_MIN -0.5 0 0.25\nDOMAIN_MAX 1 2 3", 27),
        ("LUT_1D_SIZE 7\nDOMAIN_MIN 0.1 0 0\nDOMAIN_MAX 1 2 3", 7),
        ("LUT_1D_SIZE 9\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 4\nLUT_3D_INPUT_RANGE -1 1", 73),
    ],
)
def test_random_tables_agree_with_opencolorio(saved, header, count):
    path = saved(f"{header}\n{rows(np.random.default_rng(count).random((count, 3)))}")
    source = noise(32, 32, peak=2.5)
    result = run(source, "lut", file=path, input_space="linear", output_space="same")
    expected = through_ocio(source, ocio.FileTransform(path, interpolation=ocio.INTERP_BEST))
    np.testing.assert_allclose(result[..., :3], expected, atol=1e-4)


def test_a_1d_table_longer_than_any_texture_is_wide(saved):
    squares = np.linspace(0, 1, 65536)[:, None] ** [1, 2, 3]
    source = noise(32, 32)
    result = run(source, "lut", file=saved(f"LUT_1D_SIZE 65536\n{rows(squares)}"))
    np.testing.assert_allclose(to_srgb(result), to_srgb(source) ** [1, 2, 3, 1], atol=1e-4)


def test_a_strip_grades_as_the_cube_does(saved):
    table = np.rint(identity_cube(16)[..., ::-1] ** 0.7 * 255) / 255
    source = noise(16, 16)
    result = run(source, "lut", file=saved(lut_images.encode(table), "look.png"))
    np.testing.assert_allclose(
        result, run(source, "lut", file=saved(cube.encode(table, ""))), atol=1e-5
    )


def test_under_agx_a_table_that_gives_yellow_shows_yellow(scene, saved):
    scene.view_settings.view_transform = "AgX"
    result = run(noise(4, 4, peak=9), "lut", file=saved("LUT_1D_SIZE 2\n1 1 0\n1.5 1 -1\n"))
    np.testing.assert_allclose(result, flat(4, 4, (1, 1, 0, 1)), atol=1e-6)


def test_the_spaces_decide_where_the_view_transform_goes(scene, saved):
    scene.view_settings.view_transform = "AgX"
    source, path = noise(8, 8), saved("LUT_1D_SIZE 2\n0 0 0\n.5 .5 .5\n")
    shown, plain = to_srgb(run(source, "lut")[..., :3]), source[..., :3]
    for spaces, expected, is_display_referred in [
        (("display", "same"), to_linear(shown / 2), True),
        (("gamma", "same"), to_linear(to_srgb(plain) / 2), False),
        (("linear", "same"), plain / 2, False),
        (("linear", "display"), to_linear(plain / 2), True),
    ]:
        params = {"file": path, "input_space": spaces[0], "output_space": spaces[1]}
        np.testing.assert_allclose(run(source, "lut", **params)[..., :3], expected, atol=1e-5)
        api.load_preset(scene, preset(effect("lut", **params)))
        assert snapshot(scene).is_display_referred == is_display_referred
        assert snapshot(scene) == snapshot(scene)


@pytest.mark.parametrize(
    ("space", "builtin"),
    [
        ("arri_logc3", "ARRI_ALEXA-LOGC-EI800-AWG_to_ACES2065-1"),
        ("sony_slog3", "SONY_SLOG3-SGAMUT3.CINE_to_ACES2065-1"),
        ("panasonic_vlog", "PANASONIC_VLOG-VGAMUT_to_ACES2065-1"),
        ("acescct", "ACEScct_to_ACES2065-1"),
    ],
)
def test_a_log_table_receives_what_the_camera_would_record(saved, space, builtin):
    source = noise(16, 16, peak=2) ** 3
    path = saved(cube.encode(identity_cube(2), ""))
    codes = to_srgb(run(source, "lut", file=path, input_space=space))
    to_xyz = ocio.BuiltinTransform("UTILITY - ACES-AP0_to_CIE-XYZ-D65_BFD")
    xyz = through_ocio(codes, ocio.BuiltinTransform(builtin), to_xyz)
    rec_709 = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
    expected = source[..., :3] @ np.transpose(rec_709)
    # The makers' own matrices to ACES adapt white by CAT02, and this way back is Bradford's.
    assert (abs(xyz - expected).max(axis=-1) < 0.015 * expected.max(axis=-1) + 1e-4).all()


@pytest.mark.parametrize("space", LOG_SPACES)
def test_a_log_space_there_and_back_is_the_picture(saved, space):
    source = noise(16, 16, peak=2) ** 4
    path = saved(cube.encode(identity_cube(2), ""))
    result = run(source, "lut", file=path, input_space=space, output_space="same")
    np.testing.assert_allclose(result, source, atol=1e-3)


def test_the_table_travels_in_the_blend(scene, saved, tmp_path):
    path, source = saved("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"), noise(8, 8)
    api.add_effect(scene, "lut").lut.file = path
    expected = run(source, "lut", file=path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    (tmp_path / "look.cube").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert np.array_equal(api.apply(source, api.dump_preset(bpy.context.scene)), expected)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("look.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1\n", "look.cube: line 3: a row needs 3"),
        ("look.vlt", "# panasonic\n0 0 0\n", r"look.vlt: not a kind of LUT .*\.clf.*a picture$"),
    ],
)
def test_a_broken_file_is_named(saved, name, content, cause):
    with pytest.raises(api.PostFXError, match=cause):
        run(noise(2, 2), "lut", file=saved(content, name))


def test_a_cube_under_another_suffix_is_read(saved):
    path = saved("LUT_1D_SIZE 2\n1 1 0\n1 1 0\n", "look.cube.txt")
    np.testing.assert_allclose(run(noise(2, 2), "lut", file=path), flat(2, 2, (1, 1, 0, 1)), 1e-6)


def test_a_dropped_file_joins_the_list_and_a_broken_one_does_not(scene, saved):
    path = saved(cube.encode(identity_cube(2), ""), "Teal.cube")
    assert bpy.ops.postfx.add_lut(filepath=path) == {"FINISHED"}
    with pytest.raises(RuntimeError, match=r"Broken\.clf: not a valid \.clf file"):
        bpy.ops.postfx.add_lut(filepath=saved("<", "Broken.clf"))
    (entry,) = api.dump_preset(scene)["effects"]
    assert (entry["type"], entry["name"], entry["params"]["file"]) == ("lut", "Teal", path)


def test_the_layout_and_the_row_choose_the_table(saved, scene):
    source, plain = noise(8, 8), identity_cube(4)
    atlas = saved(lut_images.add_to_atlas(lut_images.encode(plain), plain[..., ::-1]), "a.png")
    np.testing.assert_allclose(run(source, "lut", file=atlas), source, atol=1e-4)
    swapped = run(source, "lut", file=atlas, row=2)
    np.testing.assert_allclose(swapped[..., :3], source[..., 2::-1], atol=1e-4)
    with pytest.raises(api.PostFXError, match='16×8 does not fit the layout "hald"'):
        api.load_preset(scene, preset(effect("lut", file=atlas, layout="hald")))
    with pytest.raises(api.PostFXError, match="2 rows, so no row 3"):
        run(source, "lut", file=atlas, row=3)


def test_all_the_color_effects_make_one_pass(saved):
    kinds = (
        "white_balance lift_gamma_gain shadows_midtones_highlights split_toning channel_mixer "
        "hue_vibrance curves tone_map"
    )
    table = effect("lut", file=saved(cube.encode(identity_cube(2), "")))
    drawn = counters.drawn
    api.apply(noise(4, 4), preset(*map(effect, kinds.split()), table))
    assert counters.drawn == drawn + 1
