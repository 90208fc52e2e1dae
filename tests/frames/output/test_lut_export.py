import bpy
import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.operators.export_lut import POSTFX_OT_export_lut
from support.pictures import effect, noise, preset, run, to_srgb
from support.samples import at_work

GRADE = [at_work(kind) for kind in ("white_balance", "split_toning", "curves")]


@pytest.fixture
def export(scene, tmp_path):
    is_registered = POSTFX_OT_export_lut.is_registered
    if not is_registered:
        bpy.utils.register_class(POSTFX_OT_export_lut)

    def save(*effects, name="look.cube", **options):
        api.load_preset(scene, preset(*effects))
        assert bpy.ops.postfx.export_lut(filepath=str(tmp_path / name), **options) == {"FINISHED"}
        return tmp_path / name

    yield save
    if not is_registered:
        bpy.utils.unregister_class(POSTFX_OT_export_lut)


def errors(source, effects, path, **params):
    """Between the stack and the LUT, as the screen shows them, in steps of 1 / 255."""
    look = api.apply(source, preset(*effects, effect("lut")))
    return 255 * abs(to_srgb(run(source, "lut", file=str(path), **params)) - to_srgb(look))[..., :3]


def header(path):
    return "\n".join(line for line in path.read_text().splitlines() if line.startswith("#"))


def scene_light():
    """Colors of all hues, from deep shadow to lamps."""
    pixels = noise(64, 64)
    pixels[..., :3] = (0.05 + pixels[..., :3]) * np.geomspace(0.003, 16, 64)[:, None]
    return pixels


@pytest.mark.parametrize(
    ("mapper", "name"), [([], "AgX"), ([effect("tone_map", method="aces")], "Tone Map")]
)
def test_effects_on_scene_light_go_into_a_log_table_that_gives_the_same_look(
    scene, export, mapper, name
):
    scene.view_settings.view_transform, scene.view_settings.exposure = "AgX", 0.5
    path = export(*GRADE, *mapper, size=65)
    assert f"# Input: Log (scene light)\n# Output: Display, with {name} in it" in header(path)
    error = errors(scene_light(), [*GRADE, *mapper], path, input_space="log")
    assert error.mean() < 0.5
    assert np.percentile(error, 99) < 3


def test_a_film_stock_goes_in_without_its_grain(export):
    path = export(effect("film_stock"), size=65)
    assert "Left out: Film Stock (only its grain)" in header(path)
    error = errors(scene_light(), [effect("film_stock", grain=0)], path, input_space="log")
    assert error.mean() < 0.5


def test_a_cameras_log_space_gives_the_same_look(scene, export):
    scene.view_settings.view_transform = "AgX"
    path = export(*GRADE, input_space="acescct", size=65)
    assert errors(scene_light(), GRADE, path, input_space="acescct").mean() < 1


def test_effects_after_the_view_transform_go_into_a_display_table(scene, export):
    scene.view_settings.view_transform = "AgX"
    effects = [at_work("lut"), at_work("split_toning") | {"mix": 0.5}]
    path = export(*effects)
    assert "Input: Display" in header(path)
    assert errors(scene_light(), effects, path).max() < 1


@pytest.mark.parametrize("options", [{}, {"file_format": "strip_up"}])
def test_a_strip_gives_the_same_look(export, options):
    path = export(*GRADE, name="look.png", size=32, **options)
    error = errors(noise(64, 64) ** 2, GRADE, path)
    assert error.mean() < 0.5
    assert np.percentile(error, 99) < 3


@pytest.mark.parametrize("layout", ["grid", "hald"])
def test_a_square_gives_the_same_look(export, layout):
    path = export(*GRADE, name="look.png", file_format=layout)
    assert errors(noise(64, 64) ** 2, GRADE, path).mean() < 0.5


def test_an_atlas_grows_by_a_row(export):
    other = [at_work("channel_mixer")]
    export(*GRADE, name="atlas.png", file_format="atlas")
    path = export(*other, name="atlas.png", file_format="atlas")
    for row, effects in enumerate((GRADE, other), 1):
        assert errors(noise(64, 64) ** 2, effects, path, row=row).mean() < 0.5
    with pytest.raises(RuntimeError, match="no strips of the size 16"):
        export(*GRADE, name="atlas.png", file_format="atlas", size=16)


def test_the_summary_says_what_is_held_left_out_and_approximate(export):
    masked = at_work("curves") | {"mask": {"type": "ellipse"}}
    off = at_work("hue_vibrance") | {"enabled": False}
    effects = [at_work("exposure"), effect("gaussian_blur"), masked, off, effect("tone_map")]
    assert header(export(*effects, input_space="display", size=2)).splitlines()[3:] == [
        "# Holds: Exposure",
        "# Left out: Gaussian Blur (depends on more than a pixel's color), Curves (has a mask), "
        "Tone Map (the input is tone-mapped already)",
        "# Approximate: Exposure (made for scene light)",
    ]


def test_an_effect_that_is_left_out_still_places_the_view_transform(scene, export):
    scene.view_settings.view_transform = "AgX"
    path = export(effect("crt"), effect("exposure", stops=-1), input_space="log")
    same = [effect("lut"), effect("exposure", stops=-1)]
    assert errors(scene_light(), same, path, input_space="log").mean() < 1


def test_the_suffix_follows_the_format(export, tmp_path):
    export(*GRADE, name="v1.2", size=2)
    export(*GRADE, name="look.cube", file_format="strip_down", size=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["look.png", "v1.2.cube"]


def test_a_failure_names_its_cause_and_leaves_no_file(export, tmp_path):
    with pytest.raises(RuntimeError, match=r"no color effect.*Gaussian Blur"):
        export(effect("gaussian_blur"))
    with pytest.raises(RuntimeError, match=r"Can't write .*No such file"):
        export(*GRADE, name="missing/look.cube", size=2)
    (tmp_path / "folder.cube").mkdir()
    with pytest.raises(RuntimeError, match="Can't write"):
        export(*GRADE, name="folder.cube", size=2)
    assert [path.name for path in tmp_path.iterdir()] == ["folder.cube"]
