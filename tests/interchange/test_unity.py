"""Unity can't run here, so its profiles are held against its formulas, in support/unity.py."""

import random
import re

import numpy as np
import OpenImageIO as oiio
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.files.luts import cube, lut_images
from bl_ext.user_default.postfx.files.luts.lut import identity_cube
from support import unity
from support.engines import errors, read, scene_light, shown, write
from support.pictures import effect, flat, noise, pixel_centers, preset, to_linear, to_srgb
from support.samples import at_work
from support.unity import Off, profile, rgb, spline, texture, xyzw

GUID = "0123456789abcdef0123456789abcdef"
MIXER = dict(
    zip(
        (f"{a}Out{b}In" for a in ("red", "green", "blue") for b in ("Red", "Green", "Blue")),
        (90, 15, -5, 5, 100, 0, 0, 10, 85),
        strict=True,
    )
)
KEYS = {
    "master": [(0, 0.01, 1, 0.7), (0.4, 0.42, 1.2, 1.2), (1, 0.97, 0.8, 1)],
    "red": [(0, 0, 1, 1.2), (1, 1, 0.8, 1)],
    "hueVsHue": [(0.1, 0.5, 0, 0), (0.35, 0.56, 0, 0), (0.8, 0.47, 0, 0)],
    "hueVsSat": [(0.2, 0.4, 0, 0), (0.6, 0.55, 0, 0)],
    "satVsSat": [(0, 0.55, 0, 0), (1, 0.45, 0, 0)],
    "lumVsSat": [(0.1, 0.4, 0, 0), (0.7, 0.5, 0, 0)],
}
GRADE = {
    "WhiteBalance": {"temperature": -18, "tint": 9},
    "ColorAdjustments": {
        "postExposure": 0.4,
        "contrast": 14,
        "colorFilter": rgb(1, 0.93, 0.85),
        "hueShift": -12,
        "saturation": -10,
    },
    "SplitToning": {
        "shadows": rgb(0.4, 0.5, 0.6),
        "highlights": rgb(0.6, 0.5, 0.42),
        "balance": 15,
    },
    "ChannelMixer": MIXER,
    "ShadowsMidtonesHighlights": {
        "shadows": xyzw(0.9, 1, 1, -0.1),
        "midtones": xyzw(1, 0.95, 0.9, 0.02),
        "highlights": xyzw(1, 1, 0.9, 0.05),
        "shadowsStart": 0.02,
        "shadowsEnd": 0.25,
        "highlightsStart": 0.5,
        "highlightsEnd": 1.2,
    },
    "LiftGammaGain": {
        "lift": xyzw(0.95, 0.97, 1, 0.02),
        "gamma": xyzw(1, 0.96, 0.93, 0.08),
        "gain": xyzw(0.95, 1, 0.97, -0.05),
    },
    "ColorCurves": {name: spline(*keys) for name, keys in KEYS.items()},
}
V2_GRADE = {
    **GRADE["WhiteBalance"],
    **GRADE["ColorAdjustments"],
    **GRADE["LiftGammaGain"],
    **{f"mixer{name[0].upper()}{name[1:]}": x for name, x in MIXER.items()},
    **{f"{name}Curve": spline(*keys, holder="curve") for name, keys in KEYS.items()},
    "brightness": -8,
}
LENS = {
    "Vignette": {
        "intensity": 0.35,
        "smoothness": 0.4,
        "rounded": 1,
        "center": xyzw(0.45, 0.55),
        "color": rgb(0.3, 0.1, 0.2),
    },
    "ChromaticAberration": {"intensity": 0.6},
    "LensDistortion": {
        "intensity": 0.4,
        "xMultiplier": 1,
        "yMultiplier": 0.7,
        "center": xyzw(0.52, 0.47),
        "scale": 1.1,
    },
}
HDRP_BILINEAR = {"quality": 3, "m_HighQualityFiltering": 0}
TONE_MAPPERS = (lambda x: x, unity.neutral, lambda x: unity.aces(x @ unity.TO_AP0))


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "Assets" / "Look.asset"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path)

    return load


def add_asset(tmp_path, name, content, guid=GUID):
    path = tmp_path / "Assets" / "Art" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.with_name(f"{name}.meta").write_text(f"fileFormatVersion: 2\r\nguid: {guid}\r\n")
    return path


def set_grading_mode(tmp_path, mode):
    add_asset(
        tmp_path, "URP.asset", f"MonoBehaviour:\n  m_ColorGradingMode: {mode}\n".encode(), "a" * 32
    )
    (tmp_path / "ProjectSettings").mkdir()
    levels = "  - customRenderPipeline: {fileID: 0}\n"
    levels += f"  - customRenderPipeline: {{fileID: 11400000, guid: {'a' * 32}, type: 2}}\n"
    (tmp_path / "ProjectSettings" / "QualitySettings.asset").write_text(
        f"  m_CurrentQuality: 1\n{levels}"
    )


def assert_shows(look, source, light, within=1.0):
    assert np.abs(shown(source, look) - 255 * to_srgb(light.clip(0, 1))).max() < within


@pytest.mark.parametrize("mode", range(3))
@pytest.mark.parametrize("is_hdr", [True, False])
def test_urp_grades_in_the_order_of_its_projects_mode(load, tmp_path, mode, is_hdr):
    set_grading_mode(tmp_path, int(is_hdr))
    look, report = load(profile(**GRADE, Tonemapping={"mode": mode}))
    light = scene_light()[..., :3] * 2**0.4
    if not is_hdr:
        light = unity.urp_grade(TONE_MAPPERS[mode](light).clip(0, 1), GRADE, False, False)
    elif mode == 2:
        light = unity.aces(unity.urp_grade(light, GRADE, True, True) @ np.linalg.inv(unity.TO_AP1))
    else:
        light = TONE_MAPPERS[mode](unity.urp_grade(light, GRADE, True, False))
    assert_shows(look, scene_light(), light)
    assert report == ""


@pytest.mark.parametrize(("order", "mapper"), [(1, 1), (1, 2), (0, 0)])
def test_post_processing_v2_has_an_order_of_its_own(load, order, mapper):
    look, report = load(
        profile("v2", ColorGrading=V2_GRADE | {"gradingMode": order, "tonemapper": mapper})
    )
    light = scene_light()[..., :3] * 2 ** (0.4 * order)
    light = unity.v2_grade(light, V2_GRADE, order == 1, mapper == 2)
    if mapper:
        light = (
            unity.aces(light @ np.linalg.inv(unity.TO_AP1), True)
            if mapper == 2
            else unity.neutral(light)
        )
    assert_shows(look, scene_light(), light)
    assert ("brightness" if order else "postExposure") in report


def test_hdrps_custom_curve_takes_the_view_transforms_place(load, scene):
    scene.view_settings.view_transform = "AgX"
    names = (
        "toeStrength",
        "toeLength",
        "shoulderStrength",
        "shoulderLength",
        "shoulderAngle",
        "gamma",
    )
    shape = (0.4, 0.6, 0.5, 2.5, 0.3, 1.2)
    look, _ = load(profile("hdrp", Tonemapping={"mode": 3, **dict(zip(names, shape, strict=True))}))
    assert_shows(
        look, scene_light(), unity.custom(scene_light()[..., :3].astype(float), *shape), 0.1
    )


@pytest.mark.parametrize("pipeline", ["urp", "hdrp"])
def test_bloom_and_its_dirt_match_unitys_formulas(load, tmp_path, pipeline):
    dirt = add_asset(tmp_path, "Dirt.png", b"")
    oiio.ImageBuf(np.full((4, 4, 3), (128, 64, 255), np.uint8)).write(str(dirt))
    bloom = {"intensity": 0.6, "threshold": 0.8, "scatter": 0.6, "tint": rgb(1, 0.8, 0.6)}
    bloom |= {"dirtTexture": texture(GUID), "dirtIntensity": 2}
    bloom |= HDRP_BILINEAR if pipeline == "hdrp" else {"maxIterations": 4}
    look, report = load(profile(pipeline, Bloom=bloom))
    source = flat(160, 90, (0.05, 0.04, 0.02, 1))
    source[40:46, 50:57, :3], source[70:, 120:140, :3] = (9, 5, 2), 0.7
    light, is_hdrp = source[..., :3].astype(float), pipeline == "hdrp"
    glow = unity.bloom(light, to_linear(0.8), 0.6, 5 if is_hdrp else 4, is_hdrp)
    tint, gain = to_linear([1, 0.8, 0.6]), 2**0.6 - 1 if is_hdrp else 0.6
    glow *= tint / (tint @ unity.LUMA) + 2 * to_linear(np.array([128, 64, 255]) / 255)
    light += gain * (glow - is_hdrp * unity.above(light, to_linear(0.8)))
    assert_shows(look | {"reference_height": 90}, source, light, 2.5)
    assert report == ""


def test_hdrps_quality_level_overrules_a_components_own_values(load):
    def bloom(**fields):
        look, _ = load(profile("hdrp", Bloom={"intensity": 1} | fields))
        return [look["effects"][0]["params"][x] for x in ("quarter_size", "high_quality")]

    assert bloom(quality=0) == bloom(**HDRP_BILINEAR, m_Resolution=4) == [True, False]
    assert bloom(m_Resolution=4) == [False, True]


def test_a_damaged_dirt_texture_is_left_out_and_the_bloom_stays(load, tmp_path):
    add_asset(tmp_path, "Dirt.png", b"version https://git-lfs.github.com/spec/v1")
    look, report = load(
        profile(Bloom={"intensity": 1, "dirtTexture": texture(GUID), "dirtIntensity": 2})
    )
    assert "dirt" not in look["effects"][0]["params"] and "Dirt.png is damaged" in report


def test_the_bloom_of_v2_adds_each_level_in_full(load):
    look, _ = load(profile("v2", Bloom={"intensity": 1, "threshold": 0, "diffusion": 7}))
    lit = api.apply(flat(64, 36, (0.1, 0.1, 0.1, 1)), look)[..., :3]
    np.testing.assert_allclose(lit, 0.1 + 0.1 * 6 * (2**0.1 - 1), rtol=1e-3)  # log2(960) - 3 levels


@pytest.mark.parametrize("intensity", [0.4, -0.5])
def test_vignette_aberration_and_distortion_match_unitys_formulas(load, intensity):
    lens = LENS | {"LensDistortion": LENS["LensDistortion"] | {"intensity": intensity}}
    x, y = pixel_centers(96, 54)
    source = flat(96, 54)
    source[..., :3] = (0.5 + 0.4 * np.sin(x / 5) * np.cos(y / 4))[..., None]
    assert_shows(load(profile(**lens))[0], source, unity.lens(source[..., :3], *lens.values()))


def test_a_lookup_texture_is_found_by_its_guid_and_fades_in_srgb(load, tmp_path):
    text = profile(ColorLookup={"texture": texture(GUID), "contribution": 0.25})
    assert f"no picture with the GUID {GUID}" in load(text)[1]
    add_asset(tmp_path, "Other.png", b"", "b" * 32)
    add_asset(tmp_path, "Negative.png", lut_images.encode(1 - identity_cube(16), "strip_up"))
    source = noise(8, 8)
    assert_shows(load(text)[0], source, to_linear(0.25 + 0.5 * to_srgb(source[..., :3])))


def test_an_external_lut_takes_log_and_gives_light(load, tmp_path):
    add_asset(tmp_path, "Film.cube", cube.encode(identity_cube(2), ""))
    look, _ = load(profile("hdrp", Tonemapping={"mode": 4, "lutTexture": texture(GUID)}))
    assert_shows(look, scene_light(), unity.to_log_c(scene_light()[..., :3]), 0.1)


def test_only_what_is_listed_active_and_overridden_counts(load):
    text = profile(
        unlisted=["Vignette"],
        inactive=["Bloom"],
        Vignette=LENS["Vignette"],
        Bloom={"intensity": 3},
        ColorAdjustments={"postExposure": -1, "saturation": Off(-100)},
        PaniniProjection={"distance": 0.5},
        ScreenSpaceLensFlare={"intensity": 0, "samples": 2},
        ChromaticAberration={"intensity": 0.1, "newInUnity7": 1},
    )
    look, report = load(text)
    assert [x["type"] for x in look["effects"]] == ["unity_lens", "exposure", "tone_map"]
    assert report.splitlines() == [
        "Left out: Bloom (it is not active)",
        "Left out: PaniniProjection (PostFX does not import it)",
        "Left out: ChromaticAberration: newInUnity7 (PostFX has no such setting)",
    ]
    assert load(text.replace("\n", "\r\n").encode("utf-8-sig"))[0] == look
    off, _ = load(profile("v2", Vignette={"enabled": 0, "intensity": 1}))
    assert [x["type"] for x in off["effects"]] == ["tone_map"]


def test_depth_of_field_blurs_by_urps_radius(load):
    dof = {"mode": 2, "focusDistance": 2, "focalLength": 80, "aperture": 5.6}
    look, report = load(profile(DepthOfField=dof))
    source = flat(96, 54)
    source[27, 48, :3] = 1
    look["effects"][0]["params"]["f_stop"] *= 96 / 1920  # as if these were pixels of 1080p
    disc = api.apply(source, look | {"reference_height": 0}, depth=np.full((54, 96), 8))[..., 0]
    x, y = pixel_centers(96, 54)
    radius = np.sqrt(2 * np.average((x - 48.5) ** 2 + (y - 27.5) ** 2, weights=disc))
    assert radius == pytest.approx(14 * (80 / 5.6) * 0.08 / (2 - 0.08) * (1 - 2 / 8), rel=0.1)
    assert "Approximate: DepthOfField" in report


EVERYTHING = (
    GRADE
    | LENS
    | {
        "Tonemapping": {"mode": 2},
        "Bloom": {"intensity": 0.7, "threshold": 1.1, "scatter": 0.4, "tint": rgb(1, 0.7, 0.5)},
        "FilmGrain": {"intensity": 0.3, "type": 2, "response": 0.5},
        "MotionBlur": {"intensity": 0.4, "clamp": 0.1},
        "DepthOfField": {"mode": 2, "focusDistance": 3, "aperture": 2, "bladeCurvature": 0},
    }
)


@pytest.mark.parametrize("mode", [0, 1])
def test_a_round_trip_keeps_every_number(load, tmp_path, mode):
    set_grading_mode(tmp_path, mode)
    look, _ = load(profile(**EVERYTHING))
    assert "Left out" not in write(tmp_path / "Assets" / "Again.asset", look)
    again, _ = read(tmp_path / "Assets" / "Again.asset")
    for before, after in zip(look["effects"], again["effects"], strict=True):
        for name, value in before["params"].items():
            if not isinstance(value, dict):
                assert after["params"][name] == pytest.approx(value, abs=1e-5), name
    grades = (
        preset(*(x for x in each["effects"] if x["type"] in ("unity_grade", "tone_map")))
        for each in (look, again)
    )
    assert errors(scene_light(), *grades).max() < 1.5


@pytest.mark.parametrize(
    ("view", "effects"),
    [
        ("AgX", [effect("exposure", stops=0.5), at_work("white_balance")]),
        ("Standard", [at_work("color_adjust"), effect("tone_map")]),
        (
            "Standard",
            [effect("tone_map", method="unity_neutral", exposure=1), at_work("split_toning")],
        ),
    ],
)
def test_a_grade_that_urp_lacks_goes_along_as_a_lookup_texture(scene, tmp_path, view, effects):
    scene.view_settings.view_transform = view
    assert "baked into a LUT" in write(tmp_path / "Look.asset", preset(*effects))
    error = errors(scene_light(), preset(*effects, effect("lut")), read(tmp_path / "Look.asset")[0])
    assert error.mean() < 1 and np.percentile(error, 99) < 6
    meta = (tmp_path / "Look_LUT.png.meta").read_text()
    write(tmp_path / "Look.asset", preset(*effects))
    assert "sRGBTexture: 0" in meta and (tmp_path / "Look_LUT.png.meta").read_text() == meta


@pytest.mark.parametrize("kind", ["bloom", "glow", "vignette", "lens_distortion"])
def test_effects_that_unity_lacks_are_fitted_to_its_own(tmp_path, kind):
    x, y = pixel_centers(192, 108)
    source = flat(192, 108)
    source[..., :3] = (0.2 + 0.15 * np.sin(x / 6) * np.cos(y / 5))[..., None]
    source[50:56, 70:76, :3] = 8
    look = preset(at_work(kind), reference_height=1080)
    assert "Approximate" in write(tmp_path / "Look.asset", look)
    error = errors(source, look, read(tmp_path / "Look.asset")[0]).mean()
    assert error < 0.4 * errors(source, look, preset()).mean()


def test_an_export_reports_the_rest_and_keeps_the_profiles_other_components(load, tmp_path):
    load(profile(PaniniProjection={"distance": 0.5}, Vignette={"intensity": 1}))
    path = tmp_path / "Assets" / "Look.asset"
    masked = at_work("exposure") | {"mask": {"type": "ellipse"}}
    report = write(path, preset(effect("kuwahara"), masked, effect("fog") | {"enabled": False}))
    assert re.findall(r"Left out: (\w+)", report) == ["Fog", "Exposure", "Kuwahara"]
    assert read(path)[1].splitlines()[:2] == [
        "Left out: Vignette (it is not active)",
        "Left out: PaniniProjection (PostFX does not import it)",
    ]
    load(text := profile("hdrp"))
    with pytest.raises(api.PostFXError, match=r"would be lost: .*not a profile of URP"):
        write(path, preset())
    assert path.read_text() == text


def test_saving_over_a_profile_changes_only_what_the_user_has_changed(load, scene, tmp_path):
    rest = {
        "Bloom": {"intensity": 0.7, "scatter": Off(0.2), "dirtTexture": texture(GUID), "filter": 1},
        "Tonemapping": {"mode": 1, "paperWhite": 250},
        "ColorLookup": {"texture": texture(GUID), "contribution": 1},  # which is missing
        "Vignette": {"intensity": 0.4, "smoothness": 0.9},
        "ColorAdjustments": {"saturation": -100},
    }
    text = profile(inactive=["Vignette", "ColorAdjustments"], **rest)
    path = tmp_path / "Assets" / "Look.asset"
    api.load_preset(scene, load(text)[0])
    write(path, api.dump_preset(scene))
    assert path.read_text() == text
    scene.postfx.effects[0].params.intensity = 2
    write(path, api.dump_preset(scene))
    assert path.read_text() == text.replace("m_Value: 0.7", "m_Value: 2")

    write(path, preset(effect("exposure", stops=1), effect("tone_map", method="unity_neutral")))
    kinds = [x["type"] for x in read(path)[0]["effects"]]
    assert (
        kinds
        == [
            "exposure",
            "tone_map",
        ]
        and "m_Value: -100" in path.read_text()
    )


def test_an_export_writes_over_no_texture_that_is_the_users_or_in_use(tmp_path):
    own = add_asset(tmp_path, "Look_LUT.png", lut_images.encode(identity_cube(4), "strip_up"))
    content, path = own.read_bytes(), own.with_name("Look.asset")
    look = preset(effect("tone_map", method="unity_neutral"), at_work("split_toning"))
    for _ in range(2):
        write(path, look)
    again = read(path)[0]
    before = shown(scene_light(), again)
    write(path, again | {"effects": [*again["effects"], at_work("split_toning")]})
    assert own.read_bytes() == content and (shown(scene_light(), again) == before).all()
    assert sorted(x.stem for x in own.parent.glob("*.png")) == [
        "Look_LUT",
        "Look_LUT_2",
        "Look_LUT_3",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\0\0\0\x9c\xff2021.3", "binary asset.*Force Text"),
        ("{}", "not a Unity asset"),
        ("--- !u!21 &2100000\nMaterial:\n  m_Name: Wood\n", "not a Volume profile"),
        (profile(Bloom={"intensity": "{a"}), r"line \d\d: not valid YAML"),
        (profile(Bloom={"intensity": "NaN"}), "Bloom.intensity must be a number"),
        (profile(Bloom={"intensity": "!!python/object/apply:os.getcwd []"}), "must be a number"),
        (profile(Bloom={"intensity": "[" * 100 + "]" * 100}), "limit of 32"),
        (profile(Tonemapping={"mode": 7}), "from 0 to 2"),
        (profile() + "#" * 2**20, "limit of 1 MiB"),
    ],
    ids=lambda given: given[:20] if isinstance(given, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(load, content, cause):
    with pytest.raises(api.PostFXError, match=f"Look.asset: .*{cause}"):
        load(content)


def test_any_damage_is_accepted_or_refused_clearly(load):
    chance, accepted = random.Random(2), 0
    junk = [
        "",
        "-1",
        "1e29",
        "-1e29",
        "0",
        "x",
        "[]",
        "{}",
        "*a",
        "&a [*a]",
        "{[a]: b}",
        "Infinity",
    ]
    for _ in range(150):
        name = chance.choice(list(EVERYTHING))
        text = profile(chance.choice(["urp", "hdrp", "v2"]), **{name: EVERYTHING[name]})
        place = chance.choice(list(re.finditer(r"(?<=: )[\w.-]+", text)))
        try:
            load(text[: place.start()] + chance.choice(junk) + text[place.end() :])
            accepted += 1
        except api.PostFXError as error:
            assert "\n" not in str(error)
    assert 0 < accepted < 150
