import numpy as np
import OpenImageIO as oiio
import pytest

from bl_ext.user_default.postfx.files.luts import lut_images
from bl_ext.user_default.postfx.files.luts.lut import identity_cube
from bl_ext.user_default.postfx.host.errors import PostFXError


@pytest.fixture
def png(tmp_path):
    def encode(pixels, depth="uint8"):
        height, width, channels = pixels.shape
        spec = oiio.ImageSpec(width, height, channels, depth)
        spec.attribute("oiio:UnassociatedAlpha", 1)
        picture = oiio.ImageBuf(spec)
        picture.set_pixels(picture.roi, np.ascontiguousarray(pixels, dtype=np.float32))
        assert picture.write(str(tmp_path / "strip.png"))
        return (tmp_path / "strip.png").read_bytes()

    return encode


def unreal_strip(size):
    y, x = np.indices((size, size * size))
    return np.stack([x % size, y, x // size], axis=-1) / (size - 1)


GRADES = {
    "neutral": lambda color: color,
    "negative": lambda color: 1 - color,
    "swapped": lambda color: color[..., [1, 2, 0]] ** 2,
    "green_filter": lambda color: color[..., [1, 1, 1]],
}


@pytest.mark.parametrize("grade", GRADES.values(), ids=GRADES)
@pytest.mark.parametrize("layout", ["unreal", "unity", "column"])
def test_each_layout_gives_the_same_cube(png, layout, grade):
    pixels = unreal_strip(8)
    layouts = {"unreal": pixels, "unity": pixels[::-1], "column": np.vstack(np.hsplit(pixels, 8))}
    (stage,) = lut_images.parse(png(grade(layouts[layout]), "uint16"))
    np.testing.assert_allclose(stage.entries, grade(identity_cube(8)), atol=2e-5)


def test_alpha_is_ignored_and_grey_is_all_three_channels(png):
    pixels = unreal_strip(4)
    (stage,) = lut_images.parse(png(np.insert(pixels, 3, 0.5, axis=-1)))
    np.testing.assert_allclose(stage.entries, identity_cube(4), atol=1e-6)
    (stage,) = lut_images.parse(png(pixels[..., :1]))
    np.testing.assert_allclose(stage.entries, identity_cube(4)[..., [0, 0, 0]], atol=1e-6)


def obs_grid(level):
    size = level**2
    y, x = np.indices((level**3, level**3))
    return np.dstack([x % size, y % size, y // size * level + x // size]) / (size - 1)


def hald(level):
    size = level**2
    index = np.arange(size**3).reshape(level**3, level**3)
    return np.dstack([index % size, index // size % size, index // size**2]) / (size - 1)


@pytest.mark.parametrize("grade", [*GRADES.values(), lambda color: np.round(color * 3) / 3])
@pytest.mark.parametrize("layout", [obs_grid, hald])
@pytest.mark.parametrize("level", [2, 4])
def test_a_square_is_told_by_its_content(png, layout, level, grade):
    (stage,) = lut_images.parse(png(grade(layout(level)), "uint16"))
    np.testing.assert_allclose(stage.entries, grade(identity_cube(level**2)), atol=2e-5)


def test_the_layout_overrules_the_content(png):
    (stage,) = lut_images.parse(png(obs_grid(4)), "hald")
    np.testing.assert_allclose(stage.entries.reshape(64, 64, 3), obs_grid(4), atol=1e-6)


@pytest.mark.parametrize("rows", [3, 4, 8])  # the last two have the shape of a grid too
def test_an_atlas_gives_the_row_that_is_asked_for(png, rows):
    size = 4 if rows == 4 else 16
    atlas = png(np.vstack([unreal_strip(size) ** (1 + row / 4) for row in range(rows)]), "uint16")
    (stage,) = lut_images.parse(atlas, row=3)
    np.testing.assert_allclose(stage.entries, identity_cube(size) ** 1.5, atol=2e-5)


def test_a_very_large_table_is_downsampled(png):
    (stage,) = lut_images.parse(png(hald(13)))
    assert np.abs(stage.entries - identity_cube(129)).max() < 0.51 / 255


@pytest.mark.parametrize(("name", "layout"), [("grid", obs_grid), ("hald", hald)])
def test_grid_and_hald_images_are_written_right(name, layout):
    written = lut_images.decode(lut_images.encode(identity_cube(16), name))
    np.testing.assert_allclose(written, layout(4), atol=1e-6)
    with pytest.raises(PostFXError, match="not 17"):
        lut_images.encode(identity_cube(17), name)


@pytest.mark.parametrize("green_up", [False, True])
def test_strips_are_written_in_the_engines_layouts(tmp_path, green_up):
    path = tmp_path / f"{green_up}.png"
    path.write_bytes(lut_images.encode(identity_cube(16), "strip_up" if green_up else "strip_down"))
    expected = unreal_strip(16)[:: -1 if green_up else 1]
    np.testing.assert_allclose(oiio.ImageBuf(str(path)).get_pixels(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("shape", "message"),
    [((60, 50), "50×60 is no LUT's shape"), ((1, 1), "no LUT's"), ((4097, 4096), "limit of 4096")],
)
def test_another_shape_is_refused(png, shape, message):
    with pytest.raises(PostFXError, match=message):
        lut_images.parse(png(np.zeros((*shape, 1), dtype=np.float32)))


@pytest.mark.parametrize("kept", [0.02, 0.6])
def test_a_cut_off_file_is_refused(png, kept):
    content = png(np.random.default_rng(0).random((8, 64, 3)))
    with pytest.raises(PostFXError, match="damaged"):
        lut_images.parse(content[: int(kept * len(content))])


def test_an_atlas_of_16_bits_keeps_its_depth(tmp_path):
    strip = np.random.default_rng(1).integers(2**16, size=(4, 16, 3), dtype=np.uint16)
    assert oiio.ImageBuf(strip).write(str(tmp_path / "atlas.png"))
    longer = lut_images.add_to_atlas((tmp_path / "atlas.png").read_bytes(), identity_cube(4))
    np.testing.assert_array_equal(np.rint(65535 * lut_images.decode(longer)[:4]), strip)
